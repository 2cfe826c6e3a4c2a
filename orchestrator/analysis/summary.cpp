#include "analysis/summary.hpp"

#include <cmath>
#include <numbers>

#include "analysis/statistics.hpp"
#include "base/quantity.hpp"

namespace gpusweep {
namespace {

constexpr double normal_quantile = 1.96;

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

std::pair<double, double> mean_interval(const std::vector<double>& values) {
  const variance_part noise = variance_of_mean(values);
  const double half = t_critical(noise.degrees_of_freedom) * std::sqrt(noise.variance);
  return {std::max(mean(values) - half, std::ranges::min(values)),
          std::min(mean(values) + half, std::ranges::max(values))};
}

bool takes_mean(std::span<const double> values, metric_summary taken) {
  return taken == metric_summary::mean || median({values.begin(), values.end()}) == 0;
}

}  // namespace

double typical_of(std::span<const double> values, metric_summary taken) {
  return takes_mean(values, taken) ? mean(values) : median({values.begin(), values.end()});
}

round_record make_round(int round, std::vector<double> samples, metric_summary taken) {
  const double value = typical_of(samples, taken);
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

summary summarise(std::span<const round_record> rounds, metric_summary taken) {
  const std::vector<double> values = round_values(rounds);
  std::vector<double> samples = all_samples(rounds);
  summary total;
  total.value = typical_of(values, taken);
  total.rounds = static_cast<std::int64_t>(rounds.size());
  total.samples = static_cast<std::int64_t>(samples.size());
  if (values.size() > 1) {
    std::tie(total.ci_low, total.ci_high) =
        takes_mean(values, taken) ? mean_interval(values) : median_interval(values);
  }
  if (samples.size() >= fewest_samples_for_p99) total.p99 = quantile(std::move(samples), 0.99);
  return total;
}

void allow_for_other_processes(summary& total, double deviation) {
  if (total.value <= 0) return;
  const double own = deviation / total.value / std::sqrt(static_cast<double>(total.samples));
  const double half = normal_quantile * std::hypot(std::min(own, 10.0), spread_between_processes);
  total.ci_low = total.value * std::exp(-half);
  total.ci_high = total.value * std::exp(half);
}

std::optional<double> variance_within_process(const result& measured) {
  const auto& total = measured.total;
  if (!total || total->rounds != 1 || total->value <= 0 || total->ci_high.value_or(0) <= 0)
    return std::nullopt;
  const double whole = std::log(*total->ci_high / total->value) / normal_quantile;
  return std::max(0.0, whole * whole - spread_between_processes * spread_between_processes);
}

void set_resolution(summary& total, double tick) {
  total.resolution = tick;
  if (!total.ci_low || !total.ci_high) return;
  total.ci_low =
      std::min(*total.ci_low, std::max(total.value - tick / 2, std::min(total.value, 0.0)));
  total.ci_high = std::max(*total.ci_high, total.value + tick / 2);
}

clock_ticks::clock_ticks(const fact_map& facts) {
  const auto tick_us = [&](const char* fact, double least) {
    const auto nanoseconds = split_quantity(fact_or_empty(facts, fact));
    return nanoseconds ? std::max(finest_tick_us, nanoseconds->number / 1e3) : least;
  };
  host_us_ = tick_us("host_tick_ns", finest_tick_us);
  device_us_ = tick_us("device_tick_ns", host_us_);
}

summary clock_ticks::summary_of(std::span<const round_record> rounds, const manifest& plugin,
                                const std::string& metric_name) const {
  const std::optional<declared_metric> known = plugin.describe_metric(metric_name);
  summary total = summarise(rounds, known ? known->summary : metric_summary::median);
  if (!known) {
    set_resolution(total, 0);  // a program's own figure may be a mean over many calls
  } else if (known->unit == "us") {
    const double tick = known->clock == metric_clock::device ? device_us_ : host_us_;
    set_resolution(total, known->clock == metric_clock::none ? 0 : tick);
  }
  return total;
}

double resolution_of(const cell_record& cell, const result& measured) {
  // Another tool's time may be a mean over many calls.
  if (!measured.total || cell.identity.plugin.empty()) return 0;
  // So may one that a program prints, or writes to a file.
  const bool is_programs = measured.measured.is_printed() || cell.find("wall_time") != nullptr;
  if (measured.measured.unit == "us")
    return measured.total->resolution.value_or(is_programs ? 0 : finest_tick_us);
  if (measured.measured.better != direction::higher || measured.measured.unit == "count") return 0;
  // A rate is taken to be as coarse as the cell's main time.
  for (const result& time : cell.results) {
    if (time.measured.decides && time.measured.unit == "us" && time.total && time.total->value > 0)
      return std::abs(measured.total->value) * resolution_of(cell, time) / time.total->value;
  }
  return 0;
}

}  // namespace gpusweep
