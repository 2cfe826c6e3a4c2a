#pragma once

#include <optional>
#include <span>
#include <vector>

#include "base/transformed.hpp"

// The few statistics that the analyses share. None takes an empty list.

namespace gpusweep {

// Interpolates linearly between ranks.
double quantile(std::vector<double> values, double share);
double median(std::vector<double> values);
double mean(std::span<const double> values);

// Of a sample; 0 for a single value.
double variance(std::span<const double> values);

// A normal distribution's standard deviation, in median absolute deviations.
inline constexpr double normal_consistency = 1.4826;

// A standard deviation from the median absolute deviation, which outliers can't inflate.
double robust_deviation(std::vector<double> values);

// Replaces the lone outliers of a series of three or more, unless there are so many that it has two
// modes. Gives the noise's standard deviation.
double remove_spikes(std::vector<double>& x);

// By more than this share of the smaller.
bool differ_by(double a, double b, double margin);

bool all_positive(std::span<const double> values);
std::vector<double> logarithms(std::span<const double> values);

// An estimated variance. Sums get their degrees of freedom by Welch and Satterthwaite.
struct variance_part {
  double variance = 0;
  double degrees_of_freedom = 1;
};
variance_part operator+(const variance_part& a, const variance_part& b);
variance_part variance_of_mean(std::span<const double> values);

// The mean without a tenth of the values at each end, and its variance by Yuen's method. From five
// values on at least one goes from each end, so that a stray round can't move it. Trimming a fifth
// would miss 7% of the round trip's 15% slowdowns.
struct centre_estimate {
  double centre = 0;
  variance_part noise;
};
centre_estimate trimmed_mean(std::vector<double> values);

struct modes {
  double low;
  double high;
};

// Two clusters of a fifth of the values or more, 15% apart, with a gap wider than both together.
std::optional<modes> modes_in(std::vector<double> values);

// Student's t: the half-width of a 95% interval, in standard errors.
double t_critical(double degrees_of_freedom);

// Twice the chance of so large an excess by noise alone. Without noise, any excess is certain.
double two_sided_p(double excess, const variance_part& noise);

}  // namespace gpusweep
