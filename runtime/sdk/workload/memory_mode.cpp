#include "sdk/workload/memory_mode.hpp"

#include <algorithm>
#include <cmath>
#include <fstream>
#include <limits>
#include <map>

#include "support/failure.hpp"

namespace gpusweep {
namespace sdk {
namespace {

// The rest of the system needs room too, and on a Jetson the GPU's memory is the system's.
const double usable_share = 0.85;

void require_free(double bytes, double free, const char* where) {
  if (bytes <= free) return;
  const double mebibyte = 1024.0 * 1024.0;
  throw unsupported(concat("the buffers need ", std::ceil(bytes / mebibyte), " MiB of ", where,
                           " memory, and ", std::floor(free / mebibyte), " MiB can be spared"));
}

}  // namespace

memory_mode memory_mode_named(const std::string& name) {
  const char* const names[] = {"device",           "pageable",         "pinned",
                               "registered",       "zero_copy",        "managed",
                               "managed_prefetch", "managed_attached", "pool"};
  const auto* const found = std::find(std::begin(names), std::end(names), name);
  if (found == std::end(names)) throw std::invalid_argument("unknown memory mode " + name);
  return static_cast<memory_mode>(found - std::begin(names));
}

bool is_resident(memory_mode mode) {
  return mode == memory_mode::device || mode == memory_mode::pool;
}

bool is_copied(memory_mode mode) {
  return mode == memory_mode::pageable || mode == memory_mode::pinned ||
         mode == memory_mode::registered;
}

bool is_managed(memory_mode mode) {
  return mode == memory_mode::managed || mode == memory_mode::managed_prefetch ||
         mode == memory_mode::managed_attached;
}

void require_mode(memory_mode mode, const device_facts& device) {
  if (mode == memory_mode::registered && !device.registers_host_memory)
    throw unsupported("the device can't register host memory (cudaHostRegister)");
  if (mode == memory_mode::zero_copy && !device.maps_host_memory)
    throw unsupported("the device can't map host memory");
  if (is_managed(mode) && !device.managed_memory)
    throw unsupported("the device has no managed memory");
  if (mode == memory_mode::managed_prefetch && !device.concurrent_managed_access)
    throw unsupported("the device can't prefetch managed memory (concurrentManagedAccess is 0)");
  if (mode == memory_mode::pool && !device.memory_pools)
    throw unsupported("the device or its toolkit has no memory pools, which came with CUDA 11.2");
}

void require_room(memory_mode mode, double bytes, const device_facts& device,
                  double free_device_bytes, double free_host_bytes) {
  if (device.integrated) {
    require_host_room(is_copied(mode) ? 2 * bytes : bytes, free_host_bytes);
    return;
  }
  if (!is_resident(mode)) require_host_room(bytes, free_host_bytes);
  // Managed memory may be allocated beyond what is free, but using it then can hang the GPU.
  if (mode != memory_mode::zero_copy)
    require_free(bytes, free_device_bytes * (is_managed(mode) ? usable_share : 1), "device");
}

void require_host_room(double bytes, double free_host_bytes) {
  require_free(bytes, free_host_bytes * usable_share, "host");
}

double free_host_bytes() {
  std::map<std::string, double> kibibytes;
  std::ifstream meminfo("/proc/meminfo");
  for (std::string key; meminfo >> key;) {
    meminfo >> kibibytes[key];
    meminfo.ignore(std::numeric_limits<std::streamsize>::max(), '\n');
  }
  // The TK1's Linux is older than MemAvailable.
  const double available = kibibytes.count("MemAvailable:") != 0
                               ? kibibytes["MemAvailable:"]
                               : kibibytes["MemFree:"] + kibibytes["Cached:"];
  const auto addressable = static_cast<double>(std::numeric_limits<std::ptrdiff_t>::max());
  return available > 0 ? std::min(available * 1024, addressable) : addressable;
}

}  // namespace sdk
}  // namespace gpusweep
