#include "sdk/plugin.hpp"

namespace gpusweep {
namespace sdk {

// The worker reports the host's facts, and on this backend the host is the device.
void open_device(const cell& /*process*/, recorder& out) {
  out.fact("compiler", __VERSION__);
}

}  // namespace sdk
}  // namespace gpusweep
