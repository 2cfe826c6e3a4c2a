#pragma once

#include <array>
#include <map>
#include <set>

#include "base/git_repository.hpp"
#include "engine/workspace.hpp"
#include "experiment/experiment_file.hpp"

namespace gpusweep {

enum class side : std::uint8_t { a, b };

// Some experiments as one commit has them, or as the working tree does.
struct version {
  std::optional<git_commit> commit;
  std::vector<experiment> experiments;
  std::vector<std::string> notes;

  // The plugins that the repository holds, each with a digest of its sources.
  std::map<std::string, std::string> own_plugins;

  // The files and directories that they read, relative to the repository.
  std::set<std::string> paths;

  [[nodiscard]] std::string title() const { return commit ? commit->title() : "the working tree"; }

  // A digest of all that a cell's figures depend on. None for a program without `files`, or for a
  // plugin that comes from elsewhere.
  [[nodiscard]] std::optional<std::string> inputs_of(const experiment& of, const cell& which) const;

  // Drops the other cells.
  void keep(const std::set<cell_name>& cells);
};

// Reads the experiments of the working tree as any commit has them. Its calls throw input_error.
class versions {
 public:
  // `set` and `only` are the command line's, which `current` already obeys.
  versions(workspace& here, std::vector<experiment> current, std::vector<std::string> set = {},
           std::vector<std::string> only = {});

  [[nodiscard]] const git_repository& repository() const { return repository_; }

  version working_tree();

  // Its plugins' sources are there until the next version is read for that side.
  version at(const git_commit& commit, side which);

 private:
  [[nodiscard]] std::string in_repository(const std::filesystem::path& file) const;
  void refuse_absent_inputs(const git_checkout& tree) const;
  version read(const std::filesystem::path& root, std::optional<git_commit> commit);
  void read_experiments(const std::filesystem::path& root, const plugin_catalog& plugins,
                        version& into) const;

  workspace* here_;
  std::vector<experiment> current_;
  std::vector<std::string> set_;
  std::vector<std::string> only_;
  git_repository repository_;
  std::map<std::string, std::filesystem::path> plugin_sources_;  // relative to the repository
  std::array<std::optional<git_checkout>, 2> checkouts_;
};

}  // namespace gpusweep
