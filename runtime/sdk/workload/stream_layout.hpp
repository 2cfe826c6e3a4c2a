#pragma once

#include <cstdint>
#include <vector>

#include "sdk/api/cell.hpp"
#include "sdk/workload/device_facts.hpp"

namespace gpusweep {
namespace sdk {

enum class stream_kind : std::uint8_t { legacy, non_blocking, blocking, per_thread };

struct stream_spec {
  stream_kind kind;
  int priority;
};

// The streams of one host thread, or throws `unsupported`.
std::vector<stream_spec> resolve_streams(const cell& cell, const device_facts& device);

}  // namespace sdk
}  // namespace gpusweep
