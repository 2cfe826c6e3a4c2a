#include "sdk/api/observer.hpp"
#include "sdk/api/plugin.hpp"
#include "sdk/cupti/observers.hpp"

namespace gpusweep {
namespace sdk {

// The worker reports the host's facts, and on this backend the host is the device.
void open_device(const cell& /*process*/, recorder& out) {
  out.fact("compiler", __VERSION__);
  add_observer("trace", observe_trace);
  add_observer("timeline", [](const cell& /*cell*/, recorder& /*out*/) {
    throw unsupported("a CPU has no streams or blocks to show");
  });
}

}  // namespace sdk
}  // namespace gpusweep
