#include "report/commands/compare_report.hpp"

#include "base/units.hpp"
#include "model/readable.hpp"
#include "report/parameter_columns.hpp"

namespace gpusweep {
namespace {

// One cell and metric, across the targets.
struct line {
  const series_info* series;
  std::vector<const latest_result*> results;
  std::vector<std::string> statuses;

  [[nodiscard]] std::optional<double> value(std::size_t i) const {
    return results[i] != nullptr && results[i]->total ? std::optional(results[i]->total->value)
                                                      : std::nullopt;
  }
  [[nodiscard]] std::optional<double> value_in(std::size_t i, const std::string& unit) const {
    const auto factor =
        value(i) ? unit_factor(results[i]->series.measured.unit, unit) : std::nullopt;
    return factor ? std::optional(*value(i) * *factor) : std::nullopt;
  }

  [[nodiscard]] std::optional<double> ratio(std::size_t i) const {
    if (!value(i) || !value(0)) return std::nullopt;
    const auto converted = value_in(i, results[0]->series.measured.unit);
    return converted ? ratio_between(*value(0), *converted) : std::nullopt;
  }
};

// By experiment and metric.
using line_groups = std::map<std::pair<std::string, std::string>, std::vector<line>>;

std::string gap_reason(const cell_status* status) {
  if (status == nullptr) return "never run";
  if (*status == cell_status::ok) return "not measured";
  return is_failure(*status) ? "failed: " + name_of(*status) : name_of(*status);
}

line_groups align(const std::vector<target_results>& targets) {
  line_groups groups;
  std::map<std::array<std::string_view, 4>, std::size_t> positions;
  std::map<std::array<std::string_view, 4>, cell_status> statuses;
  for (std::size_t i = 0; i < targets.size(); ++i) {
    for (const latest_result& each : targets[i].results) {
      const cell_identity& cell = each.series.cell;
      const std::string& name = each.series.measured.name;
      statuses[{cell.experiment, cell.plugin, cell.key, targets[i].target}] = each.status;
      if (!targets[i].shown.contains(each.series.id)) continue;
      auto& lines = groups[{cell.experiment, name}];
      const auto [position, is_new] =
          positions.try_emplace({cell.experiment, cell.plugin, cell.key, name}, lines.size());
      if (is_new)
        lines.push_back({&each.series, std::vector<const latest_result*>(targets.size()), {}});
      lines[position->second].results[i] = &each;
    }
  }
  for (auto& group : groups) {
    for (line& each : group.second) {
      const cell_identity& cell = each.series->cell;
      for (std::size_t i = 0; i < targets.size(); ++i) {
        const auto status =
            statuses.find({cell.experiment, cell.plugin, cell.key, targets[i].target});
        each.statuses.push_back(
            each.value(i) ? "ok"
                          : gap_reason(status == statuses.end() ? nullptr : &status->second));
      }
    }
  }
  return groups;
}

table exact_rows(const std::vector<target_results>& targets, const line_groups& groups) {
  table rows{{"experiment", "cell", "metric", "unit"}, {}};
  for (const target_results& each : targets) {
    for (const char* suffix : {"", "_ratio", "_status", "_started_at", "_power_mode"})
      rows.columns.push_back(each.target + suffix);
  }
  for (const auto& group : groups) {
    for (const line& each : group.second) {
      const series_info& series = *each.series;
      std::vector<field> row{series.cell.experiment, series.cell.key, series.measured.name,
                             series.measured.unit};
      for (std::size_t i = 0; i < targets.size(); ++i) {
        const run_info run =
            each.results[i] != nullptr ? targets[i].runs.at(each.results[i]->run_id) : run_info();
        const auto value = each.value_in(i, series.measured.unit);
        row.insert(row.end(), {maybe(value), maybe(each.ratio(i)),
                               each.value(i) && !value ? "in another unit" : each.statuses[i],
                               maybe(run.started_at), maybe(run.power_mode)});
      }
      rows.rows.push_back(std::move(row));
    }
  }
  return rows;
}

void print_sources(std::ostream& out, const target_results& target, std::size_t i,
                   const std::vector<line>& lines, format style) {
  std::set<std::int64_t> ids;
  for (const line& each : lines) {
    if (each.results[i] != nullptr) ids.insert(each.results[i]->run_id);
  }
  for (const std::int64_t id : ids) print_note(out, describe_run(target.runs.at(id)), style);
}

void print_group(std::ostream& out, const std::vector<target_results>& targets,
                 const std::vector<line>& lines, format style) {
  parameter_columns parameters;
  for (const line& each : lines) parameters.add(each.series->cell);
  table rows = parameters.varying();
  for (std::size_t i = 0; i < targets.size(); ++i) {
    print_sources(out, targets[i], i, lines, style);
    rows.columns.push_back(targets[i].target);
    for (std::size_t k = 0; k < lines.size(); ++k) {
      const line& each = lines[k];
      const auto value = each.value(i);
      const auto ratio = i > 0 ? each.ratio(i) : std::nullopt;
      rows.rows[k].emplace_back(
          (value ? readable(*value, each.results[i]->series.measured.unit) : each.statuses[i]) +
          (ratio ? " (" + readable(*ratio, "ratio") + ")" : ""));
    }
  }
  print_note(out, parameters.shared(), style);
  print_table(out, rows, style);
}

}  // namespace

void print_comparison(std::ostream& out, const std::vector<target_results>& targets, format style) {
  const line_groups groups = align(targets);
  if (!is_for_people(style)) {
    print_table(out, exact_rows(targets, groups), style);
    return;
  }
  for (const auto& [name, lines] : groups) {
    print_heading(out, name.first + ": " + name.second, style);
    print_group(out, targets, lines, style);
  }
}

}  // namespace gpusweep
