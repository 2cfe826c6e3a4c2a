#pragma once

#include <unordered_map>

#include "exchange/traces/foreign_database.hpp"
#include "model/trace.hpp"

namespace gpusweep::traces {

// The texts that an export of Nsight Systems refers to by number.
class nsight_names {
 public:
  explicit nsight_names(foreign_database& database) : database_(&database) {}

  // Empty if there is none.
  const std::string& text(std::int64_t id);

  // "step in app": the innermost frame of a backtrace that isn't CUDA's own. It may be empty.
  interned_text place_of(std::int64_t backtrace);

 private:
  foreign_database* database_;
  std::unordered_map<std::int64_t, std::string> texts_;
  std::map<std::pair<std::int64_t, std::int64_t>, interned_text> frames_;  // by symbol and module
  std::unordered_map<std::int64_t, interned_text> backtraces_;
};

// Without what PyTorch's emit_nvtx() adds to make each range's name unique.
std::string nvtx_range_name(const std::string& text);

}  // namespace gpusweep::traces
