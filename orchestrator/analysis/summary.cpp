#include "analysis/summary.hpp"

#include <cmath>
#include <numbers>

#include "analysis/statistics.hpp"

namespace gpusweep {
namespace {

// The most values that can be cut from each end so that the rest still span the median with 95%
// confidence. Negative below six values, where even the whole range doesn't.
int values_to_cut(std::size_t count) {
  const auto n = static_cast<double>(count);
  double log_probability = -n * std::numbers::ln2;
  double tail = 0;
  for (int below = 0;; ++below) {
    tail += std::exp(log_probability);
    if (tail > 0.025) return below - 1;
    log_probability += std::log((n - below) / (below + 1));
  }
}

std::pair<double, double> median_interval(std::vector<double> values) {
  std::ranges::sort(values);
  if (const int cut = values_to_cut(values.size()); cut >= 0) {
    return {*(values.begin() + cut), *(values.rbegin() + cut)};
  }
  // Too few rounds for ranks, so assume a shape: normal, in logarithms where they exist.
  const double centre = median(values);
  const auto n = static_cast<double>(values.size());
  const bool in_logs = all_positive(values);
  const double half =
      t_critical(n - 1) * std::sqrt(variance(in_logs ? logarithms(values) : values) / n);
  if (in_logs) return {centre * std::exp(-half), centre * std::exp(std::min(half, 100.0))};
  return {values.front() >= 0 ? std::max(0.0, centre - half) : centre - half, centre + half};
}

}  // namespace

round_record make_round(int round, std::vector<double> samples) {
  const double value = median(samples);
  return {round, value, std::move(samples)};
}

std::vector<double> round_values(std::span<const round_record> rounds) {
  return transformed(rounds, &round_record::value);
}

std::vector<double> all_samples(std::span<const round_record> rounds) {
  std::vector<double> samples;
  for (const round_record& each : rounds)
    samples.insert(samples.end(), each.samples.begin(), each.samples.end());
  return samples;
}

summary summarise(std::span<const round_record> rounds) {
  const std::vector<double> values = round_values(rounds);
  std::vector<double> samples = all_samples(rounds);
  summary total;
  total.value = median(values);
  total.rounds = static_cast<std::int64_t>(rounds.size());
  total.samples = static_cast<std::int64_t>(samples.size());
  if (values.size() > 1) std::tie(total.ci_low, total.ci_high) = median_interval(values);
  if (samples.size() >= fewest_samples_for_p99) total.p99 = quantile(std::move(samples), 0.99);
  return total;
}

}  // namespace gpusweep
