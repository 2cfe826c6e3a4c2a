#include "analysis/history/history_line.hpp"

#include <map>
#include <set>

namespace gpusweep {
namespace {

bool is_whole_run(const run_info& run) {
  return run.status == run_status::complete && run.kind == run_kind::full;
}

using branch_by_target = std::map<std::string, std::string>;

void keep_lines(std::vector<run_info>& runs, branch_by_target branches) {
  std::set<std::string> has_forked;
  std::erase_if(runs, [&](const run_info& run) {
    const std::string& branch = branches[run.target];
    if (branch.empty() || run.git_branch != branch)
      return run.is_on_side_branch || has_forked.contains(run.target);
    if (is_whole_run(run)) has_forked.insert(run.target);
    return false;
  });
}

// An old commit that was measured again is no step in the line.
void drop_steps_back(std::vector<run_info>& runs, const git_ancestry& ancestry) {
  std::size_t nearest = SIZE_MAX;
  std::erase_if(runs, [&](const run_info& run) {
    const auto steps = ancestry.steps_back.find(run.git_commit);
    if (steps == ancestry.steps_back.end()) return false;
    if (steps->second > nearest) return true;
    nearest = steps->second;
    return false;
  });
}

}  // namespace

std::string line_of(const run_info& run) {
  return run.is_on_side_branch ? run.git_branch : "";
}

std::vector<run_info> runs_on_line(std::vector<run_info> runs, const std::string& branch) {
  branch_by_target branches;
  for (const run_info& run : runs) branches[run.target] = line_of(run);
  for (const run_info& run : runs) {
    if (is_whole_run(run) && (!run.is_on_side_branch || run.git_branch == branch))
      branches[run.target] = branch;
  }
  keep_lines(runs, std::move(branches));
  return runs;
}

std::vector<run_info> line_up_to_last(std::vector<run_info> runs, const git_ancestry& ancestry) {
  const run_info last = runs.back();
  const auto is_stranger = [&](const run_info& run) {
    return ancestry.strangers.contains(run.git_commit);
  };
  std::vector<run_info> line = runs;
  std::erase_if(line, is_stranger);
  keep_lines(line, {{last.target, line_of(last)}});
  drop_steps_back(line, ancestry);
  if (line.size() > 1) return line;
  // The branch has been rewritten from its start, and only its name is left to go by.
  std::erase_if(runs, [&](const run_info& run) { return run.git_branch != last.git_branch; });
  return runs;
}

}  // namespace gpusweep
