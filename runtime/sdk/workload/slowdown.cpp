#include "sdk/workload/slowdown.hpp"

#include <algorithm>
#include <cmath>

namespace gpusweep {
namespace sdk {
namespace {

const double burst_until_us = 20000;
const double first_look_us = 120000;
const double second_look_us = 500000;
const double whole_us = 2800000;
const double late_us = 900000;
const int late_parts = 3;

const double first_sign = 1.01;
const double clear_sign = 1.03;

}  // namespace

void slowdown::add(double run_us, int runs) {
  stretches_.push_back({elapsed_us() + run_us * runs, run_us, runs});
}

// Of the stretches that reach into that time.
double slowdown::mean_between(double from_us, double to_us) const {
  double total_us = 0;
  double runs = 0;
  for (const stretch& each : stretches_) {
    if (each.end_us <= from_us || each.end_us - each.run_us * each.runs >= to_us) continue;
    total_us += each.run_us * each.runs;
    runs += each.runs;
  }
  return total_us / runs;
}

double slowdown::burst_us() const {
  double least = std::min(rested_us_, stretches_.front().run_us);
  for (const stretch& each : stretches_) {
    if (each.end_us <= burst_until_us) least = std::min(least, each.run_us);
  }
  return least;
}

bool slowdown::is_settled() const {
  const double now = elapsed_us();
  if (now >= whole_us) return true;
  const double earliest_us = patience_ == patience::brief ? first_look_us : second_look_us;
  if (patience_ == patience::to_the_end || now < earliest_us || stretches_.size() < 2) return false;
  // The fastest of the latest third, since a stalled host makes only some stretches slow.
  double least = HUGE_VAL;
  for (const stretch& each : stretches_) {
    if (each.end_us > now * 2 / 3) least = std::min(least, each.run_us);
  }
  if (now < second_look_us) return least < first_sign * burst_us();
  return mean_between(now / 3, now) < (1 + clear_sign) / 2 * burst_us();
}

bool slowdown::has_slowed() const {
  return elapsed_us() >= whole_us &&
         mean_between(elapsed_us() - late_us, elapsed_us()) > clear_sign * burst_us();
}

std::vector<double> slowdown::late_times_us() const {
  std::vector<double> means;
  means.reserve(late_parts);
  for (int i = late_parts; i > 0; --i) {
    means.push_back(mean_between(elapsed_us() - late_us * i / late_parts,
                                 elapsed_us() - late_us * (i - 1) / late_parts));
  }
  return means;
}

}  // namespace sdk
}  // namespace gpusweep
