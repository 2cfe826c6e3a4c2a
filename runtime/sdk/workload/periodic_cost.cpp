#include "sdk/workload/periodic_cost.hpp"

#include <algorithm>
#include <numeric>

#include "support/quantile.hpp"

namespace gpusweep {
namespace sdk {
namespace {

// Of the whole time. Less than this is within a comparison's margin.
const double least_share = 0.02;

// Events alone differ by this much.
const double least_excess_us = 3;

const std::size_t fewest_repetitions = 3;

// The least that the runs at this place in each period take, apart from one in ten.
double least_at(const std::vector<double>& times_us, std::size_t place, std::size_t period) {
  std::vector<double> own;
  for (std::size_t i = place; i < times_us.size(); i += period) own.push_back(times_us[i]);
  return quantile_of(own, 0.1);
}

}  // namespace

std::size_t period_of(const std::vector<double>& times_us) {
  if (times_us.size() < 2 * fewest_repetitions) return 1;
  // With a period of 2, the median may be the costly run's.
  const double usual = quantile_of(times_us, 1.0 / 3);
  std::size_t best = 1;
  double best_excess = 0;
  for (std::size_t period = 2; period * fewest_repetitions <= times_us.size(); ++period) {
    const double least =
        std::max({least_excess_us, 0.2 * usual, least_share * usual * static_cast<double>(period)});
    double excess = 0;
    for (std::size_t place = 0; place < period; ++place) {
      if (times_us[place] - usual < least && times_us[place + period] - usual < least) continue;
      const double more = least_at(times_us, place, period) - usual;
      if (more >= least) excess += more / static_cast<double>(period);
    }
    // A multiple of the period explains as much.
    if (excess <= 1.1 * best_excess + least_share * usual / 2) continue;
    best = period;
    best_excess = excess;
  }
  return best;
}

bool has_spikes(const std::vector<double>& times_us) {
  const double median = median_of(times_us);
  const double excess =
      std::accumulate(times_us.begin(), times_us.end(), 0.0, [median](double sum, double each) {
        return sum + (each > 2 * median + least_excess_us ? each - median : 0);
      });
  return excess > 2.5 * least_share * median * static_cast<double>(times_us.size());
}

}  // namespace sdk
}  // namespace gpusweep
