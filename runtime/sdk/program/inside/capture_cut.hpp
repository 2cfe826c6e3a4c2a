#pragma once

#include <functional>
#include <string>

#include "protocol/capture.hpp"

namespace gpusweep {
namespace sdk {

// Reads a piece of the data of that name.
using data_reader =
    std::function<std::string(const std::string& name, std::uint64_t offset, std::uint64_t bytes)>;
using data_taker = std::function<void(const std::string& name, const std::string& bytes)>;

// A caching allocator puts many arrays into one allocation, and nothing says where each ends. So
// of such an allocation, this keeps a region for each address that the launch can reach: `window`
// bytes, or up to the next one. With 0 it keeps all whole. A region that the kernel has left as it
// was has no data for afterwards. Throws std::runtime_error beyond most_captured_bytes.
protocol::captured_launch cut_down(const protocol::captured_launch& whole, std::uint64_t window,
                                   const data_reader& read, const data_taker& take);

}  // namespace sdk
}  // namespace gpusweep
