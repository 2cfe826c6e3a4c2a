#include "engine/against_job.hpp"

#include <fmt/format.h>

#include "engine/blind_spots.hpp"
#include "engine/passing_cells.hpp"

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

// The two sides can't differ in an input that git ignores, although the revision might have made
// another. So the same inputs show nothing once any code has changed.
void note_shared_inputs(diff_section& section, const versions& sources, blind_spots& blind) {
  std::map<std::string, std::string> doubts;
  const std::set<std::string> changed = blind.changed_sources();
  for (const experiment& each : sources.current()) {
    const std::vector<std::string> paths = blind.shared_inputs(each);
    if (paths.empty()) continue;
    section.shared_inputs[each.info.name] = paths;
    if (!changed.empty()) {
      doubts[each.info.name] = fmt::format(
          "both sides get the working tree's {}, which git ignores and which may be made from {}",
          paths.front(), *changed.begin());
    }
  }
  for (diff_row& row : section.rows) {
    if (row.outcome != verdict::unchanged || !doubts.contains(row.experiment)) continue;
    row.outcome = verdict::inconclusive;
    row.note = doubts.at(row.experiment);
  }
}

void compare_with(workspace& here, asked_experiments& asked, const std::string& revision,
                  const std::vector<target>& targets, comparison_settings settings,
                  against_result& into) {
  versions& sources = *asked.sources;
  settings.targets = targets;
  const version base =
      sources.at(sources.repository().commit_named(revision), side::a, &asked.listing);
  const version now = sources.working_tree();
  const version_comparison sides(sources, base, now, settings);
  into.notes = sides.notes();
  for (const std::string& note : into.notes) inform("note: " + note);
  if (sides.digest()) {
    shared_database store(here.database_path());
    for (const comparison_outcome& each : sides.measure(here, store, targets)) {
      if (!each.trouble.empty()) into.troubles.push_back({each.target, each.trouble});
      into.sections.push_back(without_times_of_changed(sides.judge(each)));
    }
  } else {
    for (const target& each : targets) into.sections.push_back(sides.judge({each.name, {}, ""}));
  }
  check_passing_cells(here, sources, base, now, settings, into.sections, into.troubles);
  blind_spots blind(sources, base, now);
  for (diff_section& section : into.sections) {
    note_shared_inputs(section, sources, blind);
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
