#include "sdk/plugin.hpp"

namespace gpusweep {
namespace sdk {

// Alone in its file, so that the linker takes it only for a plugin that has none of its own.
void trace(const cell& /*cell*/, recorder& /*out*/) {}

}  // namespace sdk
}  // namespace gpusweep
