#include "engine/compare/against_job.hpp"

#include "engine/compare/accepted_slowdowns.hpp"
#include "engine/compare/change_base.hpp"
#include "engine/inputs/passing_cells.hpp"
#include "experiment/made_from.hpp"

namespace gpusweep {
namespace {

// A kernel that does other work has no time to hold against the base's.
diff_section without_times_of_changed(diff_section section) {
  std::set<cell_name> changed;
  for (const diff_row& row : section.rows) {
    if (row.outcome == verdict::output_changed) changed.emplace(row.experiment, row.cell);
  }
  std::erase_if(section.rows, [&](const diff_row& row) {
    return row.outcome > verdict::output_changed && changed.contains({row.experiment, row.cell});
  });
  return section;
}

void compare_with(workspace& here, asked_experiments& asked, const std::string& revision,
                  const std::vector<target>& targets, comparison_settings settings,
                  against_result& into) {
  versions& sources = *asked.sources;
  settings.targets = targets;
  // A fault in it is told before anything is measured.
  const made_from checked(here.settings().directory);
  const version base =
      sources.at(base_of_change(sources, revision, into.notes), side::a, &asked.listing);
  const version now = sources.working_tree();
  const version_comparison sides(sources, base, now, settings);
  std::ranges::copy(sides.notes(), std::back_inserter(into.notes));
  for (const std::string& note : into.notes) inform("note: " + note);
  shared_database store(here.database_path());
  for (const comparison_outcome& each : sides.measure(here, store, targets)) {
    if (!each.trouble.empty()) into.troubles.push_back({each.target, each.trouble});
    into.sections.push_back(without_times_of_changed(sides.judge(each)));
  }
  check_passing_cells(here, sources, base, now, settings, into.sections, into.troubles);
  for (diff_section& section : into.sections) {
    accept_slowdowns(here, store, sources,
                     *std::ranges::find(targets, section.target, &target::name), settings,
                     base.commit->hash, "", section.rows);
    for (const auto& [name, note] : base.lost)
      section.rows.push_back(row_of_cell(name, nullptr, verdict::removed, note));
  }
}

}  // namespace

exit_status against_result::status() const {
  if (!troubles.empty()) return exit_status::environment;
  const auto has_finding = [](const diff_section& each) {
    return std::ranges::any_of(each.rows, is_finding);
  };
  return std::ranges::any_of(sections, has_finding) ? exit_status::finding : exit_status::ok;
}

against_result judge_against(workspace& here, asked_experiments& asked, const std::string& revision,
                             const std::vector<target>& targets,
                             const comparison_settings& settings) {
  against_result made;
  if (asked.sources) {
    compare_with(here, asked, revision, targets, settings, made);
  } else {
    for (const target& each : targets)
      made.sections.push_back({each.name, revision, "the working tree", {}, {}});
  }
  for (diff_section& section : made.sections) {
    std::ranges::move(rows_of_gaps(asked.gaps, section.target), std::back_inserter(section.rows));
    sort_worst_first(section.rows);
  }
  return made;
}

std::vector<diff_row> rows_of_gaps(const std::vector<gap>& gaps, const std::string& target_name) {
  std::vector<diff_row> rows;
  for (const gap& each : gaps) {
    if (each.target != target_name) continue;
    rows.push_back(
        row_of_cell({each.experiment, each.cell}, nullptr, verdict::not_compared, each.cause));
  }
  return rows;
}

}  // namespace gpusweep
