#pragma once

#include <array>
#include <string_view>

namespace gpusweep {

// A further look at a cell whose round was ok. It follows all of a worker's timed rounds, because
// an instrument may slow its process for good. The SDK's observer of the same name takes it.
struct pass {
  std::string_view name;         // also its switch under `measure:`
  std::string_view description;  // of that switch
  std::string_view gives;        // for warnings

  // A pass that nobody asked for is given up after it fails, or it would cost a worker for each
  // cell.
  bool by_default;

  // It records the metrics that name it, in every round. Otherwise it leaves one attachment of its
  // own name, in the first round.
  bool has_metrics;
};

inline constexpr std::array all_passes{
    pass{"trace", "Whether to measure the metrics that need CUPTI.", "traced metrics", true, true},
    pass{"timeline", "Record what `gpusweep timeline` shows.", "timeline", false, false}};

}  // namespace gpusweep
