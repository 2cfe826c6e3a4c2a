#pragma once

#include "engine/blind_spots.hpp"
#include "engine/dependency_list.hpp"
#include "engine/generators.hpp"
#include "engine/program_reads.hpp"

namespace gpusweep {

// Tells whether a side of a comparison has used a file that isn't its own version's. Each call
// gives the note for such a cell, or nothing.
class shared_reads {
 public:
  // Without `seeks_generators`, data that git ignores never counts.
  shared_reads(const versions& sources, const version& a, const version& b, bool seeks_generators);

  // Whether anything has changed that a cell might use in that way.
  [[nodiscard]] bool may_matter() const { return !changed_files_.empty() || !untracked_.empty(); }

  std::string of_program(const experiment& side, const experiment& today,
                         const program_reads& reads);

  // For an experiment that reads only its inputs.
  std::string of_inputs(const experiment& today);

 private:
  using path_set = std::set<std::string>;

  const generators& all_generators();
  std::string in_copy_elsewhere(const std::string& path, const path_set& own);
  std::string among_others(const path_set& others, const path_set& own, path_set& in_tree);
  std::string among_packages(const experiment& side, const experiment& today,
                             const program_reads& reads);
  [[nodiscard]] std::string built_by_hand(const ignored_files& products,
                                          const std::map<std::string, const kernel_file*>& carried,
                                          const path_set& own) const;
  std::string generated(const ignored_files& products, const path_set& own);

  const versions* sources_;
  blind_spots described_;
  bool seeks_generators_;
  path_set changed_files_;
  path_set changed_sources_;                             // less documentation
  path_set untracked_;                                   // code that only the working tree has
  std::map<std::string, dependency_list> dependencies_;  // those that have changed
  std::optional<generators> generators_;
  std::map<std::pair<ignored_files, path_set>, std::string> generated_;
};

}  // namespace gpusweep
