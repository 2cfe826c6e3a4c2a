#include "analysis/history/run_slots.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "analysis/statistics.hpp"

namespace gpusweep {

std::vector<std::size_t> slots_of(std::span<const double> seconds, std::size_t runs) {
  std::vector<std::size_t> counted(runs);
  std::iota(counted.begin(), counted.end(), std::size_t{0});
  if (seconds.size() < 2 || !std::ranges::is_sorted(seconds)) return counted;
  std::vector<double> intervals(runs - 1);
  for (std::size_t i = 1; i < runs; ++i) intervals[i - 1] = seconds[i] - seconds[i - 1];
  const double usual = median(intervals);
  // Time and memory grow with the last slot, so a history that is mostly pauses is counted.
  if (seconds.back() - seconds.front() >= 4 * usual * static_cast<double>(runs)) return counted;

  std::vector<std::size_t> slots{0};
  std::size_t punctual = 0;
  double due = seconds.front();
  for (const double time : seconds.subspan(1)) {
    const double passed = std::max(0.0, std::round((time - due) / usual));
    slots.push_back(slots.back() + static_cast<std::size_t>(passed));
    due += passed * usual;
    // The schedule follows the runs that keep to it, and not one that was started by hand.
    const bool is_punctual = std::abs(time - due) < usual / 4;
    if (is_punctual) ++punctual;
    due += (time - due) / (is_punctual ? 2 : 8);
  }
  return 4 * punctual >= 3 * runs ? slots : counted;
}

}  // namespace gpusweep
