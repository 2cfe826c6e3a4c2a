#pragma once

#include "exchange/importer.hpp"
#include "store/merge.hpp"

namespace gpusweep {

struct import_request {
  std::vector<std::filesystem::path> files;  // or folders
  import_settings settings;                  // all but `deliver`
  bool replace = false;                      // stored runs that the files correct
  bool as_rounds = false;                    // the files are the rounds of one run
};

struct imported_file {
  std::string name;
  std::map<merge_outcome, std::int64_t> runs;
};

// Stores all of the files or none, and warns of what would split or mix a history.
std::vector<imported_file> import_into(const std::filesystem::path& database,
                                       const import_request& asked);

}  // namespace gpusweep
