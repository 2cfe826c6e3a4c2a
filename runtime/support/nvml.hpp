#pragma once

#include <functional>
#include <string>

#include "support/toolkit.hpp"

namespace gpusweep {
namespace sdk {

// NVML's handle of a card, or null. The bus id is asked for only if there are several.
void* nvml_device(const toolkit_library& nvml, const std::function<std::string()>& bus_id);

// How many processes have the card open. A container may hide some.
unsigned processes_on(const toolkit_library& nvml, void* device);

}  // namespace sdk
}  // namespace gpusweep
