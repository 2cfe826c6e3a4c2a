#include "analysis/judge/moved_counters.hpp"

#include <fmt/format.h>
#include <cmath>

#include "model/instruments.hpp"
#include "model/readable.hpp"
#include "model/results/part.hpp"

namespace gpusweep {
namespace {

constexpr std::size_t most_named = 3;

// From 0, to 1 for a figure that came from nothing or went to it.
double extent_of_change(const diff_row& row) {
  return std::abs(*row.b - *row.a) / std::max({std::abs(*row.a), std::abs(*row.b), 1e-300});
}

}  // namespace

void judge_counters(std::vector<diff_row>& rows) {
  for (diff_row& row : rows) {
    const auto counter = find_counter(whole_of(row.measured.name));
    if (!counter || !row.a || !row.b || row.figures.p || row.measured.better != direction::neither)
      continue;
    const bool has_moved =
        extent_of_change(row) > 0.1 && std::abs(*row.b - *row.a) > counter->least_change;
    row.outcome = has_moved ? verdict::changed : verdict::equivalent;
    row.note.clear();
  }
}

void name_moved_counters(std::vector<diff_row>& rows) {
  std::map<std::pair<std::string_view, std::string_view>, std::vector<const diff_row*>> by_cell;
  for (const diff_row& row : rows) {
    if (row.outcome == verdict::changed && part_of(row.measured.name).empty())
      by_cell[{row.experiment, row.cell}].push_back(&row);
  }
  for (auto& [cell, moved] : by_cell) {
    std::ranges::sort(
        moved, {}, [](const diff_row* each) { return std::pair(-extent_of_change(*each), each); });
    moved.resize(std::min(moved.size(), most_named));
  }
  for (diff_row& row : rows) {
    const auto moved = by_cell.find({row.experiment, row.cell});
    if (moved == by_cell.end() || row.outcome != verdict::regressed || !row.measured.decides)
      continue;
    const auto texts = transformed(moved->second, [](const diff_row* each) {
      return fmt::format("{} {} to {}", each->measured.name,
                         readable(*each->a, each->measured.unit),
                         readable(*each->b, each->measured.unit));
    });
    row.note += fmt::format("{}with it: {}", row.note.empty() ? "" : "; ", join(texts, ", "));
  }
}

}  // namespace gpusweep
