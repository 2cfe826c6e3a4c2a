#include "engine/run/run_origin.hpp"

#include <fmt/format.h>
#include <random>

#include "base/git/git.hpp"
#include "base/git/git_command.hpp"
#include "base/system/paths.hpp"
#include "report/progress_bar.hpp"
#include "store/branches.hpp"
#include "store/database.hpp"
#include "store/reading/run_reader.hpp"

namespace gpusweep {
namespace {

namespace fs = std::filesystem;

git_inputs inputs_for_git(const std::vector<experiment>& experiments) {
  git_inputs all;
  for (const experiment& each : experiments) {
    const fs::path home = fs::weakly_canonical(fs::absolute(each.info.path).parent_path());
    // By the name that is written, and by where any links lead.
    const auto add = [&](std::set<fs::path>& to, const fs::path& name) {
      const fs::path path = normal_path(home / name);
      to.insert({path, fs::weakly_canonical(path)});
    };
    all.experiments.insert(home / fs::path(each.info.path).filename());
    add(all.files, fs::path(each.info.path).filename());
    for (const kernel_file& file : each.info.files) add(all.files, file.path);
    const subject_spec& subject = *each.plugin->subject;
    for (const std::string& name : subject.directories()) add(all.directories, name);
    if (!is_shipped(*each.plugin) || !subject.lack_of_inputs().empty()) all.is_whole = false;
  }
  return all;
}

// Where git doesn't settle it, the first branch to be measured is the main line. So is the one that
// `nightly` watches, unless it has watched another.
bool is_side_branch(workspace& here, const git_position& at,
                    const std::vector<experiment>& experiments, run_purpose purpose) {
  const bool is_nightly = purpose == run_purpose::nightly;
  if (at.role == branch_role::main) return false;
  if (at.role == branch_role::side && !is_nightly) return true;
  if (!fs::exists(here.database_path())) return false;
  connection db = open_for_writing(here.database_path());
  return std::ranges::any_of(experiments, [&](const experiment& each) {
    const std::string main = main_branch_of(db, each.info.name, is_nightly);
    return !main.empty() && main != at.branch;
  });
}

}  // namespace

run_info new_run(workspace& here, const std::vector<experiment>& experiments, run_purpose purpose) {
  run_info run;
  run.seed = std::random_device()();
  const fs::path home = fs::absolute(experiments.at(0).info.path).parent_path();
  const std::optional<git_position> at = read_git_position(home);
  if (!at) return run;
  run.git_commit = at->commit;
  run.git_branch = at->branch;
  run.is_on_side_branch = is_side_branch(here, *at, experiments, purpose);
  if (at->is_distrusted) {
    inform("warning: the run won't record whether its files were committed: " +
           distrust_of(repository_of(fs::weakly_canonical(home)).value_or(home)));
    return run;
  }
  run.git_dirty = differs_from_commit(home, inputs_for_git(experiments));
  return run;
}

std::optional<std::string> branch_in_view(connection& db) {
  if (side_branches(db).empty() || !has_commit(fs::current_path(), newest_commit(db)))
    return std::nullopt;
  const std::optional<git_position> at = read_git_position(fs::current_path());
  return at ? std::optional(at->branch) : std::nullopt;
}

std::string line_to_show(connection& db, const std::string& given) {
  std::vector<std::string> others = side_branches(db);
  const std::string branch = given.empty() ? branch_in_view(db).value_or("") : given;
  const bool is_side = std::erase(others, branch) > 0;
  if (given.empty() && !others.empty()) {
    inform(fmt::format("note: this follows {}; --branch shows another, such as {}",
                       is_side ? "the branch " + branch : "the main line", others.front()));
  }
  if (!given.empty() && !is_side) {
    const std::vector<run_info> runs = list_runs(db);
    if (std::ranges::count(runs, given, &run_info::git_branch) == 0) {
      throw input_error("--branch: no run was made on " + json_quote(given) +
                        (others.empty() ? "" : suggest(given, others)));
    }
  }
  return is_side ? branch : "";
}

}  // namespace gpusweep
