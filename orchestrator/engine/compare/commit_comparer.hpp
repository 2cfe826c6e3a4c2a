#pragma once

#include "engine/compare/version_comparison.hpp"

namespace gpusweep {

// Compares commits on one target. It measures no two versions twice, whichever commits have them.
class commit_comparer {
 public:
  // What it measures is listed under the name `search` until end(), and taken up again from there.
  commit_comparer(workspace& here, shared_database& store, versions& sources, target where,
                  comparison_settings settings, std::string search);

  // From here on, only these cells are compared.
  void keep(std::set<cell_name> cells) { settings_.cells = std::move(cells); }

  // Throws input_error if either commit can't be read or built, and environment_error if the target
  // can't be used.
  std::vector<diff_row> compare(const git_commit& a, const git_commit& b);

  // The same for the ends of a search, where a cell that isn't worse passes.
  std::vector<diff_row> compare_ends(const git_commit& a, const git_commit& b);

  // Whether the step changes something that any version so far has read.
  [[nodiscard]] bool is_touched_by(const git_step& step) const;

  void end();

 private:
  version read(const git_commit& commit, side which);
  diff_section judge(const version& before, const version& after);
  comparison_outcome measure(const version_comparison& sides, const std::string& step);

  workspace* here_;
  shared_database* store_;
  versions* sources_;
  target target_;
  comparison_settings settings_;
  std::string search_;
  std::map<std::string, std::int64_t> stored_;  // runs of before, by the digest of both versions
  std::map<std::string, comparison_outcome> measured_;  // likewise
  std::set<std::string> paths_;
  std::set<std::string> notes_;
};

}  // namespace gpusweep
