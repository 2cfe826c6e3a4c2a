#include "engine/against_job.hpp"

#include "store/run_reader.hpp"

namespace gpusweep {

exit_status against_result::status() const {
  if (!troubles.empty()) return exit_status::environment;
  const auto has_finding = [](const diff_section& each) {
    return std::ranges::any_of(each.rows, is_finding);
  };
  return std::ranges::any_of(sections, has_finding) ? exit_status::finding : exit_status::ok;
}

against_result judge_against(workspace& here, versions& sources, const std::string& revision,
                             const std::vector<target>& targets,
                             const comparison_settings& settings) {
  const version base = sources.at(sources.repository().commit_named(revision), side::a);
  const version_comparison sides(base, sources.working_tree(), settings);
  for (const std::string& note : sides.notes()) inform("note: " + note);
  against_result made{base.title(), {}, {}};
  if (!sides.needs_measuring()) {
    for (const target& each : targets) made.sections.push_back(sides.judge(each.name, nullptr));
    return made;
  }
  shared_database store(here.database_path());
  for (const run_outcome& each : sides.measure(here, store, targets)) {
    if (!each.trouble.empty()) made.troubles.push_back({each.target, each.trouble});
    if (!each.complete) continue;
    const run_record run =
        store.with([&](connection& db) { return load_run(db, each.id, run_detail::rounds); });
    made.sections.push_back(sides.judge(each.target, &run));
  }
  return made;
}

}  // namespace gpusweep
