#pragma once

#include <array>

#include "base/git/git_checkout.hpp"
#include "engine/run/cell_choice.hpp"
#include "engine/versions/code_version.hpp"
#include "engine/versions/former_winners.hpp"
#include "engine/workspace.hpp"

namespace gpusweep {

enum class side : std::uint8_t { a, b };

// Reads the experiments of the working tree as any commit has them. Its calls throw input_error.
class versions {
 public:
  // `current` already obeys the choice.
  versions(workspace& here, std::vector<experiment> current, cell_choice chosen = {});

  [[nodiscard]] const git_repository& repository() const { return repository_; }
  [[nodiscard]] const std::vector<experiment>& current() const { return current_; }
  [[nodiscard]] const cell_choice& choice() const { return choice_; }

  // Today's inputs that git ignores, relative to the repository. Every version gets these copies.
  [[nodiscard]] const ignored_files& shared_files() const { return shared_files_; }

  // The `env` of each target.
  [[nodiscard]] std::vector<std::map<std::string, std::string>> environments() const;

  [[nodiscard]] std::string in_repository(const std::filesystem::path& file) const;

  version working_tree();

  // Its plugins' sources are there until the next version is read for that side.
  version at(const git_commit& commit, side which, const experiment_listing* listing = nullptr);

 private:
  void find_own_plugins();
  void refuse_absent_inputs(const git_checkout& tree) const;
  plugin_catalog read_plugins(const std::filesystem::path& root, version& into) const;
  std::set<std::string> listed_places(git_checkout& tree, const experiment_listing& listing) const;
  version read(git_checkout* tree, const std::optional<git_commit>& commit,
               const experiment_listing* listing) const;

  workspace* here_;
  std::vector<experiment> current_;
  cell_choice choice_;
  git_repository repository_;
  former_winners former_winners_;
  std::set<std::string> paths_;  // that today's cells read
  ignored_files shared_files_;
  std::set<std::string> empty_directories_;                      // among `files`; git keeps none
  std::map<std::string, std::filesystem::path> plugin_sources_;  // relative to the repository
  std::array<std::optional<git_checkout>, 2> checkouts_;
};

}  // namespace gpusweep
