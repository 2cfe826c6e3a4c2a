#include "analysis/history/fit/relative_series.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "analysis/history/change_points.hpp"
#include "analysis/history/fit/least_squares.hpp"
#include "analysis/history/partition.hpp"
#include "analysis/statistics.hpp"

namespace gpusweep {
namespace {

double typical_size(std::span<const double> values) {
  double size = std::numeric_limits<double>::min();
  for (const double value : values) size += std::abs(value) / static_cast<double>(values.size());
  return size;
}

std::vector<double> shares_of(std::span<const double> values, double size) {
  return transformed(values, [&](double value) { return value / size; });
}

}  // namespace

relative_series::relative_series(std::span<const double> values)
    : in_logs_(all_positive(values)),
      size_(typical_size(values)),
      with_spikes_(in_logs_ ? logarithms(values) : shares_of(values, size_)),
      x_(with_spikes_),
      deviation_(remove_spikes(x_)) {}

relative_series relative_series::as_shares() const {
  relative_series shares = *this;
  shares.in_logs_ = false;
  // Dividing by the geometric mean changes a likelihood as much as taking logarithms does.
  shares.size_ = std::exp(mean(x_));
  shares.with_spikes_ = shares_of(values_at(with_spikes_), shares.size_);
  shares.x_ = shares_of(values_at(x_), shares.size_);
  return shares;
}

void relative_series::limit_rare_bursts() {
  std::vector<double> limited = x_;
  std::size_t outliers = 0;
  for (std::size_t i = 0; i < x_.size(); ++i) {
    std::array<double, 5> around{};
    std::ranges::copy(x().subspan(std::clamp<std::size_t>(i, 2, x_.size() - 3) - 2, around.size()),
                      around.begin());
    std::ranges::sort(around);
    limited[i] = std::clamp(x_[i], around[2] - 4 * deviation_, around[2] + 4 * deviation_);
    if (limited[i] != x_[i]) ++outliers;
  }
  // Where there are many, they may be a cycle.
  if (outliers <= 2 + x_.size() / 30) x_ = std::move(limited);
}

bool relative_series::find_spikes_beside(std::span<const double> cycles) {
  relative_series rest = *this;
  rest.x_ = subtracted(with_spikes_, cycles);
  rest.deviation_ = remove_spikes(rest.x_);
  rest.limit_rare_bursts();
  std::vector<double> cleaned = added(rest.x_, cycles);
  const auto is_alike = [&](double a, double b) { return std::abs(a - b) < 3 * rest.deviation_; };
  if (std::ranges::equal(cleaned, x_, is_alike)) return false;
  x_ = std::move(cleaned);
  return true;
}

double relative_series::value_at(double relative) const {
  return in_logs_ ? std::exp(relative) : relative * size_;
}

std::vector<double> relative_series::values_at(std::span<const double> relative) const {
  return transformed(relative, [&](double each) { return value_at(each); });
}

double relative_series::moved(double value, double relative) const {
  return in_logs_ ? value * std::exp(relative) : value + relative * size_;
}

std::vector<std::size_t> relative_series::plain_edges() const {
  const double penalty = 4 * deviation_ * deviation_ * std::log(static_cast<double>(x_.size()));
  return best_partition(x_, penalty, shortest_segment);
}

observed_series relative_series::observed(run_slots slots, double least) const {
  return {x_, slots, std::max(least / 20, 1e-6)};
}

}  // namespace gpusweep
