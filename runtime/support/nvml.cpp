#include "support/nvml.hpp"

namespace gpusweep {
namespace sdk {
namespace {

// Only the count is asked for, since the list's layout changes between drivers.
unsigned listed_by(const toolkit_library& nvml, void* device, const std::string& function) {
  const int insufficient_size = 7;
  for (const char* version : {"_v3", "_v2", ""}) {
    unsigned count = 0;
    const int result =
        nvml.try_call((function + version).c_str(), device, &count, static_cast<void*>(nullptr));
    if (nvml.has((function + version).c_str())) return result == insufficient_size ? count : 0;
  }
  return 0;
}

}  // namespace

void* nvml_device(const toolkit_library& nvml, const std::function<std::string()>& bus_id) {
  unsigned count = 0;
  if (nvml.try_call("nvmlInit_v2") != 0 || nvml.try_call("nvmlDeviceGetCount_v2", &count) != 0)
    return nullptr;
  void* device = nullptr;
  const int result =
      count == 1 ? nvml.try_call("nvmlDeviceGetHandleByIndex_v2", 0U, &device)
                 : nvml.try_call("nvmlDeviceGetHandleByPciBusId_v2", bus_id().c_str(), &device);
  return result == 0 ? device : nullptr;
}

unsigned processes_on(const toolkit_library& nvml, void* device) {
  return listed_by(nvml, device, "nvmlDeviceGetComputeRunningProcesses") +
         listed_by(nvml, device, "nvmlDeviceGetGraphicsRunningProcesses");
}

}  // namespace sdk
}  // namespace gpusweep
