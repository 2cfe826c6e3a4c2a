#include "engine/compare/commit_comparer.hpp"

#include <fmt/format.h>

#include "base/system/paths.hpp"
#include "engine/inputs/passing_cells.hpp"
#include "store/bisect_steps.hpp"

namespace gpusweep {

commit_comparer::commit_comparer(workspace& here, shared_database& store, versions& sources,
                                 target where, comparison_settings settings, std::string search)
    : here_(&here),
      store_(&store),
      sources_(&sources),
      target_(std::move(where)),
      settings_(std::move(settings)),
      search_(std::move(search)),
      stored_(store.with([&](connection& db) { return bisect_steps(db, search_); })) {
  settings_.targets = {target_};
  if (!stored_.empty())
    inform(fmt::format("going on after the {} of before", counted(stored_.size(), "comparison")));
}

version commit_comparer::read(const git_commit& commit, side which) {
  version made = sources_->at(commit, which);
  paths_.insert(made.paths.begin(), made.paths.end());
  return made;
}

std::vector<diff_row> commit_comparer::compare(const git_commit& a, const git_commit& b) {
  const version before = read(a, side::a);
  return judge(before, read(b, side::b)).rows;
}

std::vector<diff_row> commit_comparer::compare_ends(const git_commit& a, const git_commit& b) {
  const version before = read(a, side::a);
  const version after = read(b, side::b);
  std::array judged{judge(before, after)};
  std::vector<trouble> troubles;
  check_passing_cells(*here_, *sources_, before, after, settings_, judged, troubles);
  if (!troubles.empty()) throw environment_error("the search has stopped: " + troubles[0].cause);
  return judged[0].rows;
}

diff_section commit_comparer::judge(const version& before, const version& after) {
  const version_comparison sides(*sources_, before, after, settings_);
  for (const std::string& note : sides.notes()) {
    if (notes_.insert(note).second) inform("note: " + note);
  }
  const std::optional<std::string>& step = sides.digest();
  if (!step) return sides.judge({target_.name, {}, ""});
  if (const auto stored = stored_.extract(*step)) {
    measured_[*step] = {target_.name, {store_->load(stored.mapped())}, ""};
  }
  if (!measured_.contains(*step)) {
    inform(fmt::format("{} against {:.7}", after.title(), before.commit->hash));
    measured_.emplace(*step, measure(sides, *step));
  }
  return sides.judge(measured_.at(*step));
}

// A failure may pass, so a search that goes on later tries that step again.
comparison_outcome commit_comparer::measure(const version_comparison& sides,
                                            const std::string& step) {
  comparison_outcome outcome = sides.measure(*here_, *store_, {target_}).at(0);
  if (outcome.failed_to_build) throw input_error("a plugin doesn't build");
  if (outcome.runs.empty()) throw environment_error("the search has stopped: " + outcome.trouble);
  const run_record& run = outcome.runs.front();
  if (std::ranges::none_of(run.cells, is_failure, &cell_record::status))
    store_->with([&](connection& db) { add_bisect_step(db, search_, step, run.info.id); });
  return outcome;
}

bool commit_comparer::is_touched_by(const git_step& step) const {
  return std::ranges::any_of(step.paths, [&](const std::string& path) {
    // A submodule changes as a whole.
    return path.empty() || is_within_any(path, paths_) || holds_below(path, paths_);
  });
}

void commit_comparer::end() {
  store_->with([&](connection& db) { end_bisect(db, search_); });
}

}  // namespace gpusweep
