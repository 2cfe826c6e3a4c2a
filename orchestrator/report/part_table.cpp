#include "report/part_table.hpp"

#include <fmt/format.h>
#include <set>

#include "analysis/parts.hpp"
#include "model/results/part.hpp"

namespace gpusweep {
namespace {

// A framework launches a hundred kinds of kernel, and nvbench has twenty figures for a benchmark.
constexpr std::size_t most_kernels_shown = 12;
constexpr std::size_t most_metrics_shown = 4;

void add_once(std::vector<std::string_view>& all, std::set<std::string_view>& seen,
              std::string_view name) {
  if (seen.insert(name).second) all.push_back(name);
}

// Those that decide first, and those without a direction last.
std::vector<std::string_view> metrics_of_parts(std::span<const cell_record* const> cells) {
  std::vector<std::string_view> all;
  std::set<std::string_view> seen;
  for (const int rank : {0, 1, 2}) {
    for (const cell_record* cell : cells) {
      for (const auto& [measured, total, rounds] : cell->results) {
        const int own = measured.decides ? 0 : 1 + (measured.better == direction::neither ? 1 : 0);
        if (own == rank && !part_of(measured.name).empty())
          add_once(all, seen, whole_of(measured.name));
      }
    }
  }
  return all;
}

// In the order of their first measurement. Counts the short ones that it leaves out.
std::vector<std::string_view> parts_to_show(const cell_record& cell, std::size_t& left_out) {
  const std::vector<part_time> by_time = part_times_of(cell);
  std::set<std::string_view> seen;
  for (std::size_t i = most_kernels_shown; i < by_time.size(); ++i) seen.insert(by_time[i].part);
  left_out += seen.size();
  std::vector<std::string_view> all;
  for (const result& each : cell.results) {
    if (const std::string_view part = part_of(each.measured.name); !part.empty())
      add_once(all, seen, part);
  }
  // Without their sums, a program's kernels are still stored from the longest to the shortest.
  if (by_time.empty() && all.size() > most_kernels_shown &&
      cell.find(metric_of_part(launch_count_metric, all.front())) != nullptr) {
    left_out += all.size() - most_kernels_shown;
    all.resize(most_kernels_shown);
  }
  return all;
}

}  // namespace

void print_parts(std::ostream& out, std::span<const cell_record* const> cells, const table& left,
                 const figure_text& text_of, format style) {
  std::vector<std::string_view> metrics = metrics_of_parts(cells);
  const std::size_t metrics_left_out =
      metrics.size() - std::min(metrics.size(), most_metrics_shown);
  metrics.resize(metrics.size() - metrics_left_out);
  table rows{left.columns, {}};
  rows.columns.emplace_back("part");
  rows.columns.insert(rows.columns.end(), metrics.begin(), metrics.end());
  std::size_t parts_left_out = 0;
  for (std::size_t i = 0; i < cells.size(); ++i) {
    for (const std::string_view part : parts_to_show(*cells[i], parts_left_out)) {
      const std::vector<std::string> figures = transformed(metrics, [&](std::string_view whole) {
        const result* found = cells[i]->find(metric_of_part(whole, part));
        return found != nullptr ? text_of(*cells[i], *found) : "";
      });
      if (std::ranges::all_of(figures, &std::string::empty)) continue;
      std::vector<field>& row = rows.rows.emplace_back(left.rows[i]);
      row.emplace_back(std::string(part));
      row.insert(row.end(), figures.begin(), figures.end());
    }
  }
  if (rows.rows.empty()) return;
  if (style == format::table) out << '\n';
  print_table(out, rows, style);
  std::vector<std::string> more;
  if (parts_left_out > 0) more.push_back(counted(parts_left_out, "shorter part"));
  if (metrics_left_out > 0) more.push_back(counted(metrics_left_out, "further metric"));
  if (!more.empty())
    print_note(out, fmt::format("--format csv also has {}", join(more, " and ")), style);
}

}  // namespace gpusweep
