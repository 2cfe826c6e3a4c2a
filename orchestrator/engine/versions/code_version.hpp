#pragma once

#include <map>
#include <set>

#include "base/git/git_repository.hpp"
#include "experiment/experiment_file.hpp"

namespace gpusweep {

// A cell as one version of the repository has it.
struct cell_version {
  std::shared_ptr<const experiment> of;  // null if that version can't have the cell
  cell which;
  std::string obstacle;       // why it can't
  bool is_borrowed = false;   // `of` is today's file, with that version's sources
  bool is_added = false;      // that version's own matrix doesn't have it
  bool is_candidate = false;  // it might have won, had that version been tuned
};

// Where a command sought today's experiments, and all that it found there.
struct experiment_listing {
  std::vector<std::filesystem::path> paths;  // none where gpusweep.yaml's were taken
  std::set<std::string> names;
};

// Today's cells as one commit has them, or as the working tree does. Experiments go by today's
// names.
struct version {
  std::optional<git_commit> commit;
  std::map<cell_name, cell_version> cells;
  std::map<cell_name, cell_version> dropped;  // its own cells that today's file doesn't have
  std::vector<std::string> notes;

  // Its own version of each experiment, where it has one. Where it may have had one of several,
  // `doubts` says so.
  std::map<std::string, std::shared_ptr<const experiment>> predecessors;
  std::map<std::string, std::string> doubts;

  // Those of the dropped cells that `tune` had chosen for it, or might have.
  struct former_winner {
    std::set<std::string> targets;
    std::set<std::string> heirs;  // the keys of today's cells that have taken its place
  };
  std::map<cell_name, former_winner> former_winners;

  // Today's cells in whose place it has no known winner and too many candidates, with the targets.
  std::map<cell_name, std::set<std::string>> untuned;

  // The cells of its own experiments that are gone altogether, each with a note. They are sought
  // only with an experiment_listing.
  std::map<cell_name, std::string> lost;

  // The plugins that the repository holds, each with a digest of its sources.
  std::map<std::string, std::string> own_plugins;

  // The files and directories that the cells read, relative to the repository.
  std::set<std::string> paths;

  [[nodiscard]] std::string title() const { return commit ? commit->title() : "the working tree"; }

  // A digest of all that a cell's figures depend on. None where that can't be known, as for a
  // plugin that comes from elsewhere.
  [[nodiscard]] std::optional<std::string> inputs_of(const cell_version& one) const;
};

// Among the targets of a winner, this stands for all.
inline constexpr const char* every_target = "";

inline bool is_for(const std::set<std::string>& targets, const std::string& name) {
  return targets.contains(name) || targets.contains(every_target);
}

}  // namespace gpusweep
