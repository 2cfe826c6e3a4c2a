#include <fmt/format.h>
#include <iostream>

#include "analysis/judge/claims.hpp"
#include "cli/experiment_options.hpp"
#include "engine/run/trial_build.hpp"
#include "experiment/selection.hpp"
#include "report/parameter_columns.hpp"
#include "report/row_stream.hpp"

namespace gpusweep {
namespace {

std::string describe_space(const experiment& planned) {
  const tuning& asked = *planned.tune;
  return fmt::format("{}: a space of {:.0f} cells of {}{}", planned.info.name, asked.size,
                     planned.plugin->name,
                     planned.axes.rules().empty() ? "" : ", before `require`");
}

void print_search(const experiment& planned, format style) {
  const tuning_goal& goal = planned.tune->goal;
  print_heading(std::cout, describe_space(planned), style);
  std::string aim = fmt::format(
      "{} {}", goal.objective.better == direction::lower ? "least" : "most", goal.objective.name);
  for (const claim& each : goal.bounds)
    aim += fmt::format(", with {} {}", each.text, bound_text(each));
  print_note(std::cout, fmt::format("`tune` searches {} for the {}", join(goal.over, ", "), aim),
             style);
  print_note(std::cout,
             fmt::format("{}, each with a budget of {}", counted(planned.cells.size(), "winner"),
                         goal.budget.text()),
             style);
  for (const cell& each : planned.cells)
    print_note(std::cout, values_named(parse_settings(each.settings_text()), planned.tune->sizes),
               style);
}

void print_for_people(const experiment& planned, format style) {
  if (planned.tune) {
    print_search(planned, style);
    return;
  }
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

void compile_kernels(const std::vector<experiment>& experiments, std::optional<int> architecture) {
  std::vector<std::string> errors;
  for (const experiment& planned : experiments) {
    const trial_build built = build_own_kernels(planned, architecture);
    for (const std::string& each : built.notes)
      inform(fmt::format("{}: {}", planned.info.name, each));
    for (const std::string& each : built.errors)
      errors.push_back(fmt::format("{}: {}", planned.where, each));
    if (built.programs == 0) continue;
    inform(fmt::format("{}: compiled {} for sm_{}", planned.info.name,
                       counted(built.programs, "variant"), built.architecture));
  }
  if (!errors.empty()) throw input_error(join(errors, "\n"));
}

exit_status plan(workspace& here, const arguments& given) {
  std::vector<experiment> experiments = experiments_as_set(here, given);
  apply_only(experiments, given.all("--only"));
  const std::optional<int> architecture = given.integer("--arch", 30, 999);
  if (architecture && !given.has("--compile"))
    throw input_error("--arch has no use without --compile");
  if (given.has("--compile")) compile_kernels(experiments, architecture);
  if (!is_for_people(given.style())) print_for_programs(experiments, given.style());
  for (const experiment& planned : experiments) {
    if (is_for_people(given.style())) print_for_people(planned, given.style());
    if (!is_for_people(given.style()) && planned.tune) inform(describe_space(planned));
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
  std::vector<option> options = experiment_options();
  options.push_back({"--compile", arity::flag, "",
                     "Also build the files' own kernels, and check their arguments"});
  options.push_back({"--arch", arity::one, "SM",
                     "The device to build for, such as 87 for an Orin (default: 90)"});
  return {"plan",
          "Check experiment files and list their cells; needs no GPU or database",
          {"plan sweep.yaml", "plan experiments/ --only memory=managed --format json"},
          options,
          plan};
}

}  // namespace gpusweep
