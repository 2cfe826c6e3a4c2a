#pragma once

#include "analysis/trace/interval_set.hpp"
#include "model/diagnosis.hpp"
#include "model/trace.hpp"

namespace gpusweep {

// When any device is busy.
class device_activity {
 public:
  explicit device_activity(const trace& recorded);

  // Kernels and copies count wherever they are. The rest is `idle` inside `main_part`, and start-up
  // or exit outside it.
  [[nodiscard]] time_shares shares(time_span whole, time_span main_part) const;

 private:
  interval_set kernels_;
  interval_set any_;
};

std::vector<kernel_total> kernel_totals(const trace& recorded);

}  // namespace gpusweep
