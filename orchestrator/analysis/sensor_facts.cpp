#include "analysis/sensor_facts.hpp"

#include <fmt/format.h>
#include <cmath>

#include "analysis/statistics.hpp"
#include "base/quantity.hpp"

namespace gpusweep {
namespace {

struct reading {
  const char* name;
  std::optional<double> telemetry::* value;
  double quantile;
  double usual_change;
};

constexpr std::array<reading, 4> readings{
    {{"sm_clock_mhz", &telemetry::sm_clock_mhz, 0.5, 0.02},
     {"memory_clock_mhz", &telemetry::memory_clock_mhz, 0.5, 0.02},
     {"temperature_c", &telemetry::temperature_c, 1, 0.2},
     {"power_w", &telemetry::power_w, 1, 0.3}}};

}  // namespace

fact_map sensor_facts(const run_record& run) {
  std::vector<telemetry> all;
  for (const cell_record& cell : run.cells)
    all.insert(all.end(), cell.sensors.begin(), cell.sensors.end());
  fact_map facts;
  for (const reading& each : readings) {
    std::vector<double> values;
    for (const telemetry& read : all) {
      if (const auto& value = read.*each.value) values.push_back(*value);
    }
    if (!values.empty())
      facts[each.name] = fmt::format("{:.5g}", quantile(std::move(values), each.quantile));
  }
  const auto throttled =
      std::ranges::count_if(all, [](const telemetry& read) { return !read.throttle.empty(); });
  if (throttled > 0) facts["throttled_rounds"] = std::to_string(throttled);
  return facts;
}

bool is_same_reading(const std::string& key, const std::string& a, const std::string& b) {
  if (a == b || key == "slurm_job" || key.ends_with("_tick_ns")) return true;
  static const std::map<std::string, double> of_passes{{"roof_bandwidth", 0.05},
                                                       {"roof_flops", 0.05},
                                                       {"launch_cost_us", 0.5},
                                                       {"idle_power_w", 0.3}};
  // A run may have gone without a pass, which changes nothing of its machine.
  if ((of_passes.contains(key) || key == "energy_rails") && (a.empty() || b.empty())) return true;
  const auto* const found = std::ranges::find(readings, key, &reading::name);
  if (found == readings.end() && !of_passes.contains(key)) return false;
  const double usual_change = found != readings.end() ? found->usual_change : of_passes.at(key);
  const auto before = split_quantity(a);
  const auto after = split_quantity(b);
  return before && after &&
         std::abs(after->number - before->number) <= usual_change * std::abs(before->number);
}

}  // namespace gpusweep
