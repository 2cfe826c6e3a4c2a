#pragma once

#include <span>

#include "model/results/run.hpp"

namespace gpusweep {

inline constexpr std::size_t fewest_samples_for_p99 = 100;

// The median, or the mean. A median of 0 would pass a rare event off as none, so it gives way to
// the mean too.
double typical_of(std::span<const double> values, metric_summary taken);

round_record make_round(int round, std::vector<double> samples,
                        metric_summary taken = metric_summary::median);

std::vector<double> round_values(std::span<const round_record> rounds);
std::vector<double> all_samples(std::span<const round_record> rounds);

// The typical round, its 95% interval over rounds, and the p99 of all samples.
summary summarise(std::span<const round_record> rounds,
                  metric_summary taken = metric_summary::median);

// Processes of identical code differ by up to this standard deviation, as a share.
inline constexpr double spread_between_processes = 0.08;

// For another tool's single process, whose samples make its figure look more exact than it is.
// Gives the summary an interval from their `deviation` and count, and the spread between processes.
void allow_for_other_processes(summary& total, double deviation);

// For such a result, the variance of the logarithm that its own samples leave.
std::optional<double> variance_within_process(const result& measured);

// No clock of ours ticks faster than a recent GPU's, or can be read much more often.
inline constexpr double finest_tick_us = 0.032;

// A change of no more than this many ticks is no finding.
inline constexpr double ticks_of_no_change = 3;

// Records the tick of the result's clock, and widens its interval to at least that.
void set_resolution(summary& total, double tick);

// How finely a target's clocks tick.
class clock_ticks {
 public:
  clock_ticks() = default;
  explicit clock_ticks(const fact_map& facts);

  // summarise(), with the resolution of that metric's clock.
  [[nodiscard]] summary summary_of(std::span<const round_record> rounds, const manifest& plugin,
                                   const std::string& metric_name) const;

 private:
  double host_us_ = 0;
  double device_us_ = 0;
};

// What one tick of its clock is worth in the result's unit. 0 if no clock is known to bound it.
double resolution_of(const cell_record& cell, const result& measured);

}  // namespace gpusweep
