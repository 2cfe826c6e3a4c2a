#pragma once

#include "engine/versions/versions.hpp"

namespace gpusweep {

// Finds the cells whose two sides would run the same code, although the commits may differ in it,
// as far as their description shows that. What they really read is left to check_passing_cells().
class blind_spots {
 public:
  blind_spots(const versions& sources, const version& a, const version& b)
      : sources_(&sources), a_(&a), b_(&b) {}

  // Why a change might not show in one of today's cells. Empty if it would.
  std::string of(const experiment& today, const cell& which);

  // The inputs of today's experiment that both sides get from the working tree.
  [[nodiscard]] std::vector<std::string> shared_inputs(const experiment& today) const;

  // The tracked files that differ between the two versions.
  const std::vector<std::string>& changed_paths();

  // Those less git's settings, the experiments' own files and gpusweep itself.
  std::set<std::string> changed_files();

  // Those less what is documentation by its ending. It counts only where it is seen to be used.
  std::set<std::string> changed_sources();

  // A tracked file in each version. A version that lacks it has an empty text.
  [[nodiscard]] std::array<std::string, 2> texts_of(const std::string& path) const;

  // A file that an experiment names, relative to the repository.
  [[nodiscard]] std::string path_of(const experiment& of, const std::string& name) const;

 private:
  std::string reached_from_outside(const subject_spec& subject, const cell& which);

  const versions* sources_;
  const version* a_;
  const version* b_;
  std::optional<std::vector<std::string>> changed_paths_;
  std::map<std::string, std::string> by_reached_path_;
};

}  // namespace gpusweep
