#pragma once

#include <string>

#include "sdk/program/execution.hpp"

namespace gpusweep {
namespace sdk {

// After a private copy's path, the directory with its files as they were built.
const char* const originals_suffix = ".originals";

// Keeps apart what cells write into a private copy that they share. A build may have put the copy's
// path into its products, so the copy stays in its place, and it is the cells' files that move.
class cell_files {
 public:
  cell_files(const program_job& job, const settings& options);

  // Call it when the copy has been built.
  void note_build() const;

  bool is_last_user() const;

  // Moves the last user's files into a new directory under `shelf`, whose path it gives, and leaves
  // the copy as it was built. It gives nothing if there are none.
  std::string put_away(const std::string& shelf) const;

  // False if that couldn't be done, so that the copy must be built again. Its originals are kept
  // from then on.
  bool is_as_built() const;

  // Where this cell's files are while another cell has the copy.
  std::string place_under(const std::string& shelf) const { return shelf + '/' + name_; }

  // Makes this cell the user of the copy. `place` has its files, or is empty.
  void take_copy(const std::string& place) const;

 private:
  void copy_whole(const std::string& from, const std::string& to) const;

  const settings* options_;
  std::string root_;
  std::string name_;
};

}  // namespace sdk
}  // namespace gpusweep
