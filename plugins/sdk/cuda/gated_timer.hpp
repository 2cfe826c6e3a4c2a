#pragma once

#include <vector>

#include "sdk/cuda/gate.hpp"
#include "sdk/cuda/workload.hpp"

namespace gpusweep {
namespace sdk {

// Times a workload's kernels with events, all queued behind a gate so that the host's launch
// latency isn't counted. With several streams, the time runs until the last kernel ends.
class gated_timer {
 public:
  explicit gated_timer(workload& work);

  double time_kernels_us();

 private:
  workload* work_;
  gate gate_;
  event start_;
  std::vector<event> stops_;
};

}  // namespace sdk
}  // namespace gpusweep
