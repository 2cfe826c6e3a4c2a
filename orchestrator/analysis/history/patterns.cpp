#include "analysis/history/patterns.hpp"

#include <algorithm>
#include <functional>

#include "analysis/history/fit/least_squares.hpp"
#include "analysis/statistics.hpp"

namespace gpusweep {

std::vector<cycle> cycles_of(const series_model& model, run_slots slots) {
  const double length = length_of(slots);
  std::vector<cycle> parts;
  parts.reserve(model.profiles.size() + model.waves.size());
  for (const cycle_profile& each : model.profiles)
    parts.push_back({each.shortest_period(), each.shape()});
  for (const sine_wave& each : model.waves)
    parts.push_back({1 / each.frequency, each.shape(slots, length)});
  std::ranges::sort(parts, std::greater(), &cycle::period);

  std::vector<cycle> cycles;
  for (cycle& part : parts) {
    const auto whole = std::ranges::find_if(cycles, [&](const cycle& each) {
      return each.period < 1.02 * part.period ||
             (is_multiple(1 / part.period, 1 / each.period, length) &&
              variance(part.shape) < variance(each.shape));
    });
    if (whole == cycles.end()) {
      cycles.push_back(std::move(part));
    } else {
      whole->shape = added(whole->shape, part.shape);
    }
  }
  return cycles;
}

std::vector<double> sum_of_cycles(const series_model& model, run_slots slots) {
  std::vector<double> sum(slots.size());
  for (const cycle& each : cycles_of(model, slots)) sum = added(sum, each.shape);
  return sum;
}

double cycles_at(const series_model& model, std::size_t slot, double length) {
  double sum = 0;
  for (const cycle_profile& each : model.profiles) sum += each.at(slot);
  for (const sine_wave& each : model.waves) sum += each.shape({&slot, 1}, length).front();
  return sum;
}

}  // namespace gpusweep
