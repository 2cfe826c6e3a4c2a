#pragma once

#include "sdk/api/cell.hpp"
#include "sdk/workload/device_facts.hpp"
#include "support/experiments.hpp"

// Devices as their makers' documents describe them. No board was asked.

namespace gpusweep::test {

inline sdk::device_facts tk1() {
  sdk::device_facts facts{.name = "GK20A",
                          .major = 3,
                          .minor = 2,
                          .sm_count = 1,
                          .threads_per_sm = 2048,
                          .block_limit = {1024, 1024, 64},
                          .grid_limit = {2147483647, 65535, 65535},
                          .shared_bytes_per_block = 49152};
  facts.integrated = facts.maps_host_memory = facts.managed_memory = true;
  return facts;
}

inline sdk::device_facts tx2() {
  sdk::device_facts facts = tk1();
  facts.sm_count = 2;
  facts.highest_priority = -1;
  facts.per_thread_stream = facts.graphs = true;
  return facts;
}

inline sdk::device_facts orin() {
  sdk::device_facts facts = tx2();
  facts.sm_count = 8;
  facts.threads_per_sm = 1536;
  facts.registers_host_memory = facts.memory_pools = true;
  return facts;
}

// The first cell of a matrix, as a plugin receives it.
inline sdk::cell plugin_cell(const std::string& matrix) {
  sdk::cell made;
  const auto experiments = parse("matrix: " + matrix);
  for (const setting_ptr& each : experiments.front().cells.front().settings)
    made.set(each->name, each->wire);
  return made;
}

}  // namespace gpusweep::test
