#pragma once

#include "engine/inputs/blind_spots.hpp"
#include "engine/inputs/generators.hpp"
#include "engine/inputs/program_reads.hpp"

namespace gpusweep {

// Recognises the files outside the working tree that were built or copied from it.
class installed_files {
 public:
  installed_files(std::filesystem::path root, blind_spots& described, generators& tracked);

  // A changed file that has gone into it, or nothing. The sources that are the cell's `own` count
  // only where it names them.
  std::string changed_behind(const std::string& path, const program_reads::origin& shown,
                             const std::set<std::string>& own);

  // From here on only these changed files count, and a compiled one doesn't for a file that lists
  // its sources without it. An incremental build leaves such a file as it is.
  void narrow_to(std::set<std::string> changed);

 private:
  std::string behind_linked(const std::string& path, const std::vector<std::string>& names,
                            const std::set<std::string>& own);
  [[nodiscard]] std::string behind_zip(const std::vector<std::string>& members) const;
  std::string behind_text(const std::string& path, const program_reads::origin& shown);

  std::filesystem::path root_;
  blind_spots* described_;
  generators* tracked_;
  std::set<std::string> changed_;
  bool is_narrowed_ = false;
  std::map<std::string, std::set<std::string>> lines_;  // of a changed file, in both versions
};

// Whether a file outside the working tree is neither code nor part of the system or of a package.
bool is_outside_data(const std::string& path, const program_reads& reads);

// What the options of an experiment's kernels name outside the repository, as if a program had been
// seen to read it. Copies of `changed` headers are found only where this machine has the folders.
program_reads named_outside(const experiment& today, const std::set<std::string>& changed);

}  // namespace gpusweep
