#include "sdk/plugin.hpp"

namespace gpusweep {
namespace sdk {

void measure(const cell& /*cell*/, recorder& out) {
  const std::vector<double> frames = {60, 62, 61, 900, 64, 60, 75, 61, 63, 60};
  out.record("response_time", frames);
  out.series("response_time", frames);
  out.record("allowed_time", 500);
}

}  // namespace sdk
}  // namespace gpusweep
