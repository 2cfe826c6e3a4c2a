#pragma once

#include <span>
#include <vector>

// The few statistics that the analyses share. None takes an empty list.

namespace gpusweep {

// Interpolates linearly between ranks.
double quantile(std::vector<double> values, double share);
double median(std::vector<double> values);
double mean(std::span<const double> values);

// Of a sample; 0 for a single value.
double variance(std::span<const double> values);

// A standard deviation from the median absolute deviation, which outliers can't inflate.
double robust_deviation(std::vector<double> values);

bool all_positive(std::span<const double> values);
std::vector<double> logarithms(std::span<const double> values);

// Student's t: the half-width of a two-sided 95% interval in standard errors, and P(T > t).
double t_critical(double degrees_of_freedom);
double t_upper_tail(double t, double degrees_of_freedom);

}  // namespace gpusweep
