#include <fmt/format.h>
#include <iostream>

#include "cli/experiment_options.hpp"
#include "report/parameter_columns.hpp"
#include "report/row_stream.hpp"

namespace gpusweep {
namespace {

void print_for_people(const experiment& planned, format style) {
  print_heading(
      std::cout,
      fmt::format("{}: {} of {}, {}", planned.info.name, counted(planned.cells.size(), "cell"),
                  planned.plugin->name,
                  counted(static_cast<std::size_t>(planned.info.measure.rounds), "round")),
      style);
  parameter_columns parameters;
  for (const cell& each : planned.cells) parameters.add(each, *planned.plugin);
  const table rows = parameters.varying();
  const bool only_default = planned.cells.size() == 1 && planned.cells.front().key == "default";
  print_note(std::cout, only_default ? "cell: default" : parameters.shared(), style);
  if (!rows.columns.empty()) print_table(std::cout, rows, style);
}

void print_for_programs(const std::vector<experiment>& experiments, format style) {
  row_stream rows(std::cout, {"experiment", "plugin", "cell", "params"}, style);
  for (const experiment& planned : experiments) {
    std::vector<field> row{planned.info.name, planned.plugin->name, {}, {}};
    for (const cell& each : planned.cells) {
      row[2] = each.key;
      row[3] = raw_json{each.params_json()};
      rows.write(row);
    }
  }
  rows.finish();
}

exit_status plan(workspace& here, const arguments& given) {
  const std::vector<experiment> experiments = chosen_experiments(here, given);
  if (!is_for_people(given.style())) print_for_programs(experiments, given.style());
  for (const experiment& planned : experiments) {
    if (is_for_people(given.style())) print_for_people(planned, given.style());
    if (planned.collapsed > 0) {
      inform(fmt::format(
          "{}: {} collapsed, since a parameter doesn't apply or two spellings are one value",
          planned.info.name, counted(planned.collapsed, "duplicate cell")));
    }
  }
  return exit_status::ok;
}

}  // namespace

command plan_command() {
  return {"plan",
          "Check experiment files and list their cells; needs no GPU or database",
          {"plan sweep.yaml", "plan experiments/ --only memory=managed --format json"},
          experiment_options(),
          plan};
}

}  // namespace gpusweep
