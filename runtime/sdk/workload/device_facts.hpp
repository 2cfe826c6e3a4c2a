#pragma once

#include <cstdint>
#include <string>

namespace gpusweep {
namespace sdk {

// What a GPU and the toolkit that built the plugin can do. Plain values, so that the rules built on
// them are tested without a GPU.
struct device_facts {
  std::string name;
  int major = 0;
  int minor = 0;
  unsigned sm_count = 0;
  unsigned threads_per_sm = 0;
  unsigned block_limit[3] = {0, 0, 0};
  unsigned grid_limit[3] = {0, 0, 0};
  std::uint64_t shared_bytes_per_block = 0;  // with opt-in, where there is one
  std::uint64_t memory_bytes = 0;
  std::uint64_t l2_bytes = 0;
  double peak_bytes_per_second = 0;  // 0 if unknown
  double sm_cycles_per_second = 0;   // at most
  int copy_engines = 0;
  int highest_priority = 0;  // lower numbers are higher priorities
  int lowest_priority = 0;
  bool integrated = false;
  bool maps_host_memory = false;
  bool registers_host_memory = false;
  bool managed_memory = false;
  bool concurrent_managed_access = false;
  bool memory_pools = false;
  bool per_thread_stream = false;
  bool graphs = false;

  // Such as 87, for compute capability 8.7.
  int architecture() const { return 10 * major + minor; }

  // From the CUDA programming guide's table; no API reports it.
  unsigned concurrent_kernels() const {
    const int capability = architecture();
    if (capability == 32) return 4;
    if (capability == 53 || capability == 62 || capability == 72) return 16;
    return capability < 60 || capability == 61 ? 32 : 128;
  }
};

}  // namespace sdk
}  // namespace gpusweep
