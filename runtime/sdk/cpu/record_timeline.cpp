#include "sdk/plugin.hpp"

namespace gpusweep {
namespace sdk {

void record_timeline(const cell& /*cell*/, recorder& /*out*/) {
  throw unsupported("a CPU has no streams or blocks to show");
}

}  // namespace sdk
}  // namespace gpusweep
