#include "sdk/api/sample_count_rule.hpp"

#include <algorithm>
#include <cmath>

namespace gpusweep {
namespace sdk {
namespace {

// Processes differ by more than this, so more samples in one of them would buy nothing.
const double steady_half_width = 0.005;

// Ten rounds of this are together about as steady as one of the above.
const double brief_half_width = 0.015;

// A median that is still unsteady by then differs far more between processes.
const std::size_t most_brief_samples = 60;

const double most_warm_up_us = 500;

}  // namespace

sample_count_rule::sample_count_rule(std::size_t min_samples, std::size_t max_samples,
                                     double budget_us, bool is_brief)
    : min_samples_(min_samples),
      max_samples_(max_samples),
      budget_us_(budget_us),
      is_brief_(is_brief) {
  sorted_.reserve(max_samples);
}

bool sample_count_rule::is_warm(std::size_t runs, double elapsed_us) const {
  // The first run loads code and faults pages in, so unless it is slow a second one follows.
  if (runs < 2) return runs == 1 && elapsed_us >= budget_us_;
  return runs >= most_warm_up_runs || elapsed_us >= most_warm_up_us;
}

bool sample_count_rule::is_done(const std::vector<double>& samples, double elapsed_us) {
  if (samples.size() < min_samples_) return false;
  if (samples.size() >= max_samples_ || elapsed_us >= budget_us_) return true;
  if (is_brief_ && samples.size() >= most_brief_samples) return true;
  return samples.size() % step(is_brief_) == 0 && is_steady(samples);
}

// The median's 95% interval is about sqrt(n) ranks to either side, whatever the distribution.
bool sample_count_rule::is_steady(const std::vector<double>& samples) {
  sorted_.assign(samples.begin(), samples.end());
  std::sort(sorted_.begin(), sorted_.end());
  const std::size_t middle = sorted_.size() / 2;
  const auto ranks = static_cast<std::size_t>(std::sqrt(static_cast<double>(sorted_.size())));
  const double width = sorted_[middle + ranks] - sorted_[middle - 1 - ranks];
  return width <=
         2 * (is_brief_ ? brief_half_width : steady_half_width) * std::fabs(sorted_[middle]);
}

}  // namespace sdk
}  // namespace gpusweep
