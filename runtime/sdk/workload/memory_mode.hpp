#pragma once

#include <cstdint>
#include <string>

#include "sdk/workload/device_facts.hpp"

namespace gpusweep {
namespace sdk {

enum class memory_mode : std::uint8_t {
  device,
  pageable,
  pinned,
  registered,
  zero_copy,
  managed,
  managed_prefetch,
  managed_attached,
  pool
};

memory_mode memory_mode_named(const std::string& name);

// The host has no view of the data.
bool is_resident(memory_mode mode);

// The host and the device each have a buffer, with explicit copies between them.
bool is_copied(memory_mode mode);

bool is_managed(memory_mode mode);

// These throw `unsupported`.
void require_mode(memory_mode mode, const device_facts& device);
void require_room(memory_mode mode, double bytes, const device_facts& device,
                  double free_device_bytes, double free_host_bytes);
void require_host_room(double bytes, double free_host_bytes);

// What this process can take without swapping.
double free_host_bytes();

}  // namespace sdk
}  // namespace gpusweep
