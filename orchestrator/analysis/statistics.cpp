#include "analysis/statistics.hpp"

#include <algorithm>
#include <boost/math/distributions/students_t.hpp>
#include <cmath>
#include <numbers>

namespace gpusweep {
namespace {

// Long double, the default, is ten times slower and changes no verdict.
using students_t = boost::math::students_t_distribution<
    double, boost::math::policies::policy<boost::math::policies::promote_double<false>>>;

}  // namespace

double quantile(std::vector<double> values, double share) {
  const double rank = share * static_cast<double>(values.size() - 1);
  const auto below = values.begin() + static_cast<std::ptrdiff_t>(rank);
  std::nth_element(values.begin(), below, values.end());
  if (below + 1 == values.end()) return *below;
  return std::lerp(*below, *std::min_element(below + 1, values.end()), rank - std::floor(rank));
}

double median(std::vector<double> values) {
  return quantile(std::move(values), 0.5);
}

double mean(std::span<const double> values) {
  // Summing offsets from the first value keeps the mean of equal values exact.
  double offsets = 0;
  for (const double value : values) offsets += value - values.front();
  return values.front() + offsets / static_cast<double>(values.size());
}

double variance(std::span<const double> values) {
  if (values.size() < 2) return 0;
  const double centre = mean(values);
  double squares = 0;
  for (const double value : values) squares += (value - centre) * (value - centre);
  return squares / static_cast<double>(values.size() - 1);
}

double robust_deviation(std::vector<double> values) {
  const double centre = median(values);
  for (double& value : values) value = std::abs(value - centre);
  return normal_consistency * median(std::move(values));
}

double remove_spikes(std::vector<double>& x) {
  constexpr double outlier_deviations = 4;
  std::vector<double> steps(x.size() - 1);
  for (std::size_t i = 0; i < steps.size(); ++i) steps[i] = x[i + 1] - x[i];
  const double deviation = std::max(robust_deviation(steps) / std::numbers::sqrt2, 1e-6);

  std::vector<double> cleaned = x;
  std::size_t outliers = 0;
  for (std::size_t i = 0; i < x.size(); ++i) {
    // At either end, the neighbours are the two nearest.
    const double one = x[i == 0 ? 2 : i - 1];
    const double other = x[i + 1 == x.size() ? i - 2 : i + 1];
    const double limit = outlier_deviations * deviation;
    if (x[i] > std::max(one, other) + limit || x[i] < std::min(one, other) - limit) {
      // Beside a step it stays on its own side.
      const bool is_at_step = std::abs(one - other) > 2 * limit;
      cleaned[i] = is_at_step ? std::clamp(x[i], std::min(one, other), std::max(one, other))
                              : (one + other) / 2;
      ++outliers;
    }
  }
  const bool has_two_modes = outliers > 2 && outliers * 20 > x.size();
  if (has_two_modes) return std::sqrt(variance(steps) / 2);
  x = std::move(cleaned);
  return deviation;
}

bool differ_by(double a, double b, double margin) {
  return std::abs(b - a) > margin * std::min(std::abs(a), std::abs(b));
}

bool all_positive(std::span<const double> values) {
  return std::ranges::all_of(values, [](double value) { return value > 0; });
}

std::vector<double> logarithms(std::span<const double> values) {
  return transformed(values, [](double value) { return std::log(value); });
}

double t_critical(double degrees_of_freedom) {
  return boost::math::quantile(students_t(degrees_of_freedom), 0.975);
}

double two_sided_p(double excess, const variance_part& noise) {
  if (excess <= 0) return 1;
  if (noise.variance <= 0) return 0;
  const double t = excess / std::sqrt(noise.variance);
  return 2 * boost::math::cdf(boost::math::complement(students_t(noise.degrees_of_freedom), t));
}

variance_part operator+(const variance_part& a, const variance_part& b) {
  const double sum = a.variance + b.variance;
  if (sum <= 0) return {};
  return {sum, 1 / (std::pow(a.variance / sum, 2) / a.degrees_of_freedom +
                    std::pow(b.variance / sum, 2) / b.degrees_of_freedom)};
}

variance_part variance_of_mean(std::span<const double> values) {
  const auto count = static_cast<double>(values.size());
  return {variance(values) / count, std::max(1.0, count - 1)};
}

centre_estimate trimmed_mean(std::vector<double> values) {
  std::ranges::sort(values);
  const std::size_t cut = values.size() < 5 ? 0 : std::max<std::size_t>(1, values.size() / 10);
  const std::span<const double> middle = std::span(values).subspan(cut, values.size() - 2 * cut);
  const std::vector<double> winsorised = transformed(
      values, [&](double value) { return std::clamp(value, middle.front(), middle.back()); });
  const auto kept = static_cast<double>(middle.size());
  const double freedom = std::max(1.0, kept - 1);
  return {
      mean(middle),
      {variance(winsorised) * static_cast<double>(values.size() - 1) / (kept * freedom), freedom}};
}

std::optional<modes> modes_in(std::vector<double> values) {
  std::ranges::sort(values);
  const std::size_t count = values.size();
  const std::size_t least = std::max<std::size_t>(3, count / 5);
  const std::size_t strays = count / 50;  // at each end of each cluster
  for (std::size_t split = least; split + least <= count; ++split) {
    const double low_end = values[split - 1 - strays];
    const double high_start = values[split + strays];
    const double widths = (low_end - values[strays]) + (values[count - 1 - strays] - high_start);
    const modes found{values[split / 2], values[(split + count) / 2]};
    if (high_start - low_end > 2 * widths && found.low > 0 && found.high > 1.15 * found.low)
      return found;
  }
  return std::nullopt;
}

}  // namespace gpusweep
