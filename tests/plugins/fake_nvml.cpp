// Stands in for libnvidia-ml.so.1, with one idle card of made-up readings. FAKE_NVML_REASONS and
// FAKE_NVML_PROCESSES change what it reports. Like a real card's, some of its calls aren't
// supported.
#include <chrono>
#include <cstdio>
#include <cstdlib>

namespace {

const int not_supported = 3;
const int insufficient_size = 7;

unsigned variable(const char* name, unsigned otherwise) {
  const char* value = std::getenv(name);  // NOLINT(concurrency-mt-unsafe)
  return value != nullptr ? static_cast<unsigned>(std::strtoul(value, nullptr, 0)) : otherwise;
}

template <class T>
int give(T* to, T value) {
  *to = value;
  return 0;
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming,readability-named-parameter)
extern "C" {
int nvmlInit_v2() {
  return 0;
}
int nvmlDeviceGetCount_v2(unsigned* count) {
  return give(count, 1U);
}
int nvmlDeviceGetHandleByIndex_v2(unsigned, void** device) {
  return give(device, static_cast<void*>(device));
}
int nvmlDeviceGetIndex(void*, unsigned* index) {
  return give(index, 0U);
}
int nvmlDeviceGetUUID(void*, char* text, unsigned size) {
  return std::snprintf(text, size, "GPU-fake") > 0 ? 0 : 1;
}
int nvmlDeviceGetClockInfo(void*, int clock, unsigned* mhz) {
  return give(mhz, clock == 1 ? 345U : 2619U);
}
int nvmlDeviceGetMaxClockInfo(void*, int, unsigned* mhz) {
  return give(mhz, 1980U);
}
int nvmlDeviceGetTemperature(void*, int, unsigned* celsius) {
  return give(celsius, 41U);
}
int nvmlDeviceGetTemperatureThreshold(void*, int, unsigned*) {
  return not_supported;
}
int nvmlDeviceGetPowerUsage(void*, unsigned*) {
  return not_supported;
}
// 250 W, in steps of 100 ms.
int nvmlDeviceGetTotalEnergyConsumption(void*, unsigned long long* millijoules) {
  const auto steps =
      std::chrono::steady_clock::now().time_since_epoch() / std::chrono::milliseconds(100);
  return give(millijoules, 25000 * static_cast<unsigned long long>(steps));
}
int nvmlDeviceGetPowerManagementLimit(void*, unsigned* milliwatts) {
  return give(milliwatts, 700000U);
}
int nvmlDeviceGetCurrentClocksThrottleReasons(void*, unsigned long long* mask) {
  return give<unsigned long long>(mask, variable("FAKE_NVML_REASONS", 1));
}
int nvmlDeviceGetComputeRunningProcesses_v2(void*, unsigned* count, void*) {
  *count = variable("FAKE_NVML_PROCESSES", 0);
  return *count > 0 ? insufficient_size : 0;
}
}
// NOLINTEND(readability-identifier-naming,readability-named-parameter)
