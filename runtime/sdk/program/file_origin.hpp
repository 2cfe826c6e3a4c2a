#pragma once

#include "protocol/worker.hpp"

namespace gpusweep {
namespace sdk {

// What a file shows of where it comes from, as a message of the pass `reads`.
// Empty if it is neither compiled code, a zip archive nor a text.
protocol::message origin_of(const std::string& path);

}  // namespace sdk
}  // namespace gpusweep
