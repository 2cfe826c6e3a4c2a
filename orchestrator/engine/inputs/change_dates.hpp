#pragma once

#include <map>
#include <set>
#include <string>

#include "base/git/git_repository.hpp"
#include "engine/inputs/program_reads.hpp"
#include "model/results/run.hpp"

namespace gpusweep {

// When the working tree's files got the contents that an earlier night didn't have. What is older
// than that can't have been made from them.
class change_dates {
 public:
  // The paths are relative to the repository.
  change_dates(const git_repository& repository, const run_info& night,
               const std::set<std::string>& changed);

  // `shared` is the absolute path of a file that the cell has read, or names something else that it
  // has used, such as a server. That may be older unless its age is known.
  [[nodiscard]] bool is_older(const program_reads& reads, const std::string& shared,
                              const std::string& source) const;

 private:
  std::map<std::string, double> dates_;  // in seconds since 1970
};

}  // namespace gpusweep
