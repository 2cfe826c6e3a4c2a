#include "engine/commit_comparer.hpp"

#include <fmt/format.h>

#include "base/uuid.hpp"
#include "store/bisect_steps.hpp"
#include "store/run_reader.hpp"

namespace gpusweep {
namespace {

std::string digest_of(const version& of) {
  std::string all;
  for (const experiment& each : of.experiments) {
    for (const cell& one : each.cells)
      all += json_quote(each.info.name) + of.inputs_of(each, one).value_or(of.title() + one.key);
  }
  return uuid_of(all);
}

}  // namespace

commit_comparer::commit_comparer(workspace& here, shared_database& store, versions& sources,
                                 target where, comparison_settings settings, std::string search)
    : here_(&here),
      store_(&store),
      sources_(&sources),
      target_(std::move(where)),
      settings_(std::move(settings)),
      search_(std::move(search)),
      runs_(store.with([&](connection& db) { return bisect_steps(db, search_); })) {
  if (!runs_.empty())
    inform(fmt::format("going on after the {} of before", counted(runs_.size(), "comparison")));
}

version commit_comparer::read(const git_commit& commit, side which) {
  version made = sources_->at(commit, which);
  if (kept_) made.keep(*kept_);
  paths_.insert(made.paths.begin(), made.paths.end());
  return made;
}

std::vector<diff_row> commit_comparer::compare(const git_commit& a, const git_commit& b) {
  const version before = read(a, side::a);
  const version after = read(b, side::b);
  const version_comparison sides(before, after, settings_);
  for (const std::string& note : sides.notes()) {
    if (notes_.insert(note).second) inform("note: " + note);
  }
  if (!sides.needs_measuring()) return sides.judge(target_.name, nullptr).rows;
  const std::string step = digest_of(before) + digest_of(after);
  if (!runs_.contains(step)) {
    inform(fmt::format("{} against {:.7}", b.title(), a.hash));
    runs_.emplace(step, measure(sides, step));
  }
  const run_record run = store_->with(
      [&](connection& db) { return load_run(db, runs_.at(step), run_detail::rounds); });
  return sides.judge(target_.name, &run).rows;
}

std::int64_t commit_comparer::measure(const version_comparison& sides, const std::string& step) {
  const run_outcome outcome = sides.measure(*here_, *store_, {target_}).at(0);
  if (outcome.failed_to_build) throw input_error("a plugin doesn't build");
  if (!outcome.complete) throw environment_error("the search has stopped: " + outcome.trouble);
  store_->with([&](connection& db) { add_bisect_step(db, search_, step, outcome.id); });
  return outcome.id;
}

bool commit_comparer::is_touched_by(const git_step& step) const {
  return std::ranges::any_of(step.paths, [&](const std::string& path) {
    if (path.empty() || paths_.contains(".")) return true;
    // A submodule changes as a whole.
    const auto below = paths_.lower_bound(path + '/');
    if (below != paths_.end() && below->starts_with(path + '/')) return true;
    for (std::filesystem::path at = path; !at.empty(); at = at.parent_path()) {
      if (paths_.contains(at.native())) return true;
    }
    return false;
  });
}

void commit_comparer::end() {
  store_->with([&](connection& db) { end_bisect(db, search_); });
}

}  // namespace gpusweep
