#include "report/commands/winners_report.hpp"

#include <fmt/format.h>
#include <sstream>

#include "model/readable.hpp"
#include "model/results/run.hpp"

namespace gpusweep {
namespace {

using searches_on_targets = std::span<const std::pair<std::string, search_record>>;

table rows_for_programs(searches_on_targets searches) {
  table rows{{"experiment", "target", "cell", "metric", "unit", "value", "ci_low", "ci_high",
              "tried", "is_winner", "note"},
             {}};
  for (const auto& [target, each] : searches) {
    if (each.cell.empty()) continue;
    rows.rows.push_back({each.experiment, target, each.cell, each.metric, each.unit,
                         maybe(each.value), maybe(each.ci_low), maybe(each.ci_high), each.tried,
                         raw_json{each.stage == search_stage::won ? "true" : "false"},
                         maybe(each.note)});
  }
  return rows;
}

void print_for_people(std::ostream& out, searches_on_targets searches, format style) {
  table rows{{"experiment", "target", "cell", "metric", "value", "tried"}, {}};
  for (const auto& [target, each] : searches) {
    if (each.cell.empty()) continue;
    const summary figure{*each.value, each.ci_low, each.ci_high, {}};
    rows.rows.push_back(
        {each.experiment, target, each.cell, each.metric, readable(figure, each.unit), each.tried});
  }
  if (!rows.rows.empty()) print_table(out, rows, style);
  for (const auto& [target, each] : searches) {
    if (each.cell.empty() || each.note.empty()) continue;
    print_note(out, fmt::format("{} on {}: {}.", each.title(), target, each.note), style);
  }
}

raw_json object_of(const value_map& values, const std::string& names) {
  cell chosen;
  for (const std::string& name : split(names, ',')) {
    if (const auto own = values.find(name); own != values.end())
      chosen.settings.push_back(untyped_setting(name, own->second));
  }
  return {chosen.params_json()};
}

}  // namespace

void print_winners(std::ostream& out, searches_on_targets searches, format style) {
  if (is_for_people(style)) {
    print_for_people(out, searches, style);
  } else {
    print_table(out, rows_for_programs(searches), style);
  }
}

std::string winners_json(const std::vector<winner>& all) {
  table rows{{"experiment", "target", "device", "cell", "sizes", "settings", "metric", "unit",
              "value", "ci_low", "ci_high", "tried", "verified"},
             {}};
  for (const auto& [target, device, each, settings, verified, run] : all) {
    const value_map values = parse_settings(settings);
    rows.rows.push_back({each.experiment, target, device, each.cell, object_of(values, each.sizes),
                         object_of(values, each.over), each.metric, each.unit, maybe(each.value),
                         maybe(each.ci_low), maybe(each.ci_high), each.tried,
                         raw_json{verified ? "true" : "false"}});
  }
  std::ostringstream text;
  print_table(text, rows, format::json);
  return text.str();
}

}  // namespace gpusweep
