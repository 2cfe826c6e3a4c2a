#pragma once

#include <string>

namespace gpusweep {
namespace sdk {

// Whether a kernel makes a bulk store from shared memory after writing there, and has no
// `fence.proxy.async` after any such write. The store may then take older contents, but no pause
// brings that out. Without an entry, it looks at all kernels.
bool lacks_proxy_fence(const std::string& ptx, const std::string& entry);

}  // namespace sdk
}  // namespace gpusweep
