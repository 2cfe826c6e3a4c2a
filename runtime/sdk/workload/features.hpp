#pragma once

#include <string>

#include "sdk/workload/memory_mode.hpp"

namespace gpusweep {
namespace sdk {

// What differs from one device to the next, as lists of the settings that ask for it.
struct feature_lists {
  std::string supported;
  std::string lacking;
};

feature_lists features_of(const device_facts& device);

// These throw `unsupported`.
void require_graphs(const device_facts& device);
void require_access_while_running(memory_mode mode, const device_facts& device);

}  // namespace sdk
}  // namespace gpusweep
