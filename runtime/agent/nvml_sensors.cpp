#include <unistd.h>
#include <array>
#include <cstdint>

#include "agent/sensors.hpp"
#include "support/nvml.hpp"
#include "support/process.hpp"

namespace gpusweep {
namespace agent {
namespace {

using sdk::toolkit_library;

// Constants of nvml.h.
const int sm_clock = 1;
const int memory_clock = 2;
const int die_sensor = 0;
const int slowdown_threshold = 1;
const std::uint64_t idle_reason = 0x1;
const std::uint64_t power_reasons = 0x4 | 0x80;
const std::uint64_t thermal_reasons = 0x20 | 0x40;
const std::uint64_t hardware_reason = 0x8;

// NVML numbers GPUs otherwise than CUDA, which obeys CUDA_VISIBLE_DEVICES. A child asks, so that
// the agent never holds the driver. It makes no context, and so disturbs no measurement.
std::string bus_id_of(int cuda_device) {
  std::array<char, 64> id = {{0}};
  const int room = static_cast<int>(id.size()) - 1;
  int ends[2];
  if (pipe(ends) != 0) return "";
  const pid_t child = sdk::process_starter(sdk::process_options()).fork([&]() -> int {
    const toolkit_library cuda("libcuda.so.1");
    int device = 0;
    const bool found = cuda.try_call("cuInit", 0U) == 0 &&
                       cuda.try_call("cuDeviceGet", &device, cuda_device) == 0 &&
                       cuda.try_call("cuDeviceGetPCIBusId", id.data(), room, device) == 0;
    return found && write(ends[1], id.data(), id.size()) > 0 ? 0 : 1;
  });
  close(ends[1]);
  const bool answered = read(ends[0], id.data(), id.size() - 1) > 0;
  close(ends[0]);
  if (child > 0) sdk::wait_for_exit(child);
  return answered ? id.data() : "";
}

class nvml_sensors : public sensors {
 public:
  nvml_sensors(toolkit_library nvml, void* device) : nvml_(std::move(nvml)), device_(device) {}

  facts identity() const override {
    facts found;
    std::array<char, 96> uuid = {{0}};
    if (nvml_.try_call("nvmlDeviceGetUUID", device_, uuid.data(),
                       static_cast<unsigned>(uuid.size())) == 0) {
      found["gpu_uuid"] = uuid.data();
    }
    add_reading(found, "gpu_index", number("nvmlDeviceGetIndex"));
    return found;
  }

  facts read() const override {
    facts found;
    add_reading(found, "sm_clock_mhz", number("nvmlDeviceGetClockInfo", sm_clock));
    add_reading(found, "memory_clock_mhz", number("nvmlDeviceGetClockInfo", memory_clock));
    add_reading(found, "temperature_c", number("nvmlDeviceGetTemperature", die_sensor));
    add_reading(found, "power_w", number("nvmlDeviceGetPowerUsage") / 1000);
    const std::uint64_t why = reasons();
    if ((why & hardware_reason) != 0) found["throttle"] = "hardware";
    if ((why & power_reasons) != 0) found["throttle"] = "power";
    if ((why & thermal_reasons) != 0) found["throttle"] = "thermal";
    // A card has no modes, but the limit that its owner sets plays their part.
    const double limit = number("nvmlDeviceGetPowerManagementLimit") / 1000;
    if (!std::isnan(limit)) found["power_mode"] = number_text(limit) + "W";
    return found;
  }

  std::vector<timing_hazard> hazards() const override {
    std::vector<timing_hazard> found;
    const std::string smi = "nvidia-smi -i " + identity()["gpu_index"];
    // NVML doesn't say whether clocks are locked, but an idle GPU's fall this far only if they
    // aren't.
    const double clock = number("nvmlDeviceGetClockInfo", sm_clock);
    const double most = number("nvmlDeviceGetMaxClockInfo", sm_clock);
    if ((reasons() & idle_reason) != 0 && clock < 0.4 * most) {
      found.push_back({"clocks",
                       "the GPU's clock is not locked: it idles at " + number_text(clock) + " of " +
                           number_text(most) + " MHz",
                       "sudo " + smi + " --lock-gpu-clocks=tdp,tdp"});
    }
    const unsigned others = sdk::processes_on(nvml_, device_);
    if (others > 0) {
      found.push_back({"process",
                       others == 1 ? "another process is using the GPU"
                                   : std::to_string(others) + " other processes are using the GPU",
                       "stop what `" + smi + "` lists"});
    }
    const double celsius = number("nvmlDeviceGetTemperature", die_sensor);
    if (celsius >= number("nvmlDeviceGetTemperatureThreshold", slowdown_threshold) - 10 ||
        (reasons() & thermal_reasons) != 0) {
      found.push_back({"heat", "the GPU is hot (" + number_text(celsius) + " C)",
                       "check its cooling, or let it cool"});
    }
    return found;
  }

 private:
  // NaN where it isn't supported.
  template <class... Arguments>
  double number(const char* function, Arguments... arguments) const {
    unsigned value = 0;
    return nvml_.try_call(function, device_, arguments..., &value) == 0 ? value : std::nan("");
  }

  std::uint64_t reasons() const {
    unsigned long long mask = 0;
    for (const char* function :
         {"nvmlDeviceGetCurrentClocksEventReasons", "nvmlDeviceGetCurrentClocksThrottleReasons"}) {
      if (nvml_.try_call(function, device_, &mask) == 0) return mask;
    }
    return 0;
  }

  toolkit_library nvml_;
  void* device_;
};

}  // namespace

std::unique_ptr<sensors> open_nvml_sensors(int cuda_device) {
  const toolkit_library nvml("libnvidia-ml.so.1");
  void* device = sdk::nvml_device(nvml, [&] { return bus_id_of(cuda_device); });
  return std::unique_ptr<sensors>(device != nullptr ? new nvml_sensors(nvml, device) : nullptr);
}

}  // namespace agent
}  // namespace gpusweep
