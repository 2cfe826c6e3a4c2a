#include <thread>

#include "sdk/energy/power_meter.hpp"
#include "support/failure.hpp"
#include "support/nvml.hpp"
#include "support/stopwatch.hpp"

namespace gpusweep {
namespace sdk {
namespace {

// The counter moves in steps, of 100 ms on recent cards. A window that began or ended between two
// would be wrong by up to one of them, so it runs from a step to a later one.
class nvml_meter : public power_meter {
 public:
  nvml_meter(toolkit_library nvml, void* device) : nvml_(std::move(nvml)), device_(device) {
    millijoules();
  }

  std::string rails() const override { return "the whole card"; }

  double watts_over(double seconds) const override {
    const double jitter_us = 20000;
    const double first = next_step();
    const stopwatch window;
    double last = next_step();
    while (window.elapsed_us() < 1e6 * seconds - jitter_us) last = next_step();
    return 1e3 * (last - first) / window.elapsed_us();
  }

  bool sees_other_processes() const override { return processes_on(nvml_, device_) > 1; }

 private:
  double millijoules() const {
    unsigned long long total = 0;
    if (nvml_.try_call("nvmlDeviceGetTotalEnergyConsumption", device_, &total) != 0)
      throw unsupported("the card has no energy counter; those came with Volta");
    return static_cast<double>(total);
  }

  double next_step() const {
    const double before = millijoules();
    for (const stopwatch watch; watch.elapsed_us() < 2e6;) {
      std::this_thread::sleep_for(std::chrono::microseconds(200));
      const double now = millijoules();
      if (now != before) return now;
    }
    throw unsupported("the card's energy counter stands still");
  }

  toolkit_library nvml_;
  void* device_;
};

}  // namespace

std::unique_ptr<power_meter> open_nvml_meter(const std::function<std::string()>& bus_id) {
  const toolkit_library nvml("libnvidia-ml.so.1");
  void* device = nvml_device(nvml, bus_id);
  return std::unique_ptr<power_meter>(device != nullptr ? new nvml_meter(nvml, device) : nullptr);
}

}  // namespace sdk
}  // namespace gpusweep
