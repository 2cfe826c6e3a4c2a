#pragma once

#include <span>
#include <vector>

#include "analysis/history/fit/series_model.hpp"

namespace gpusweep {

// A series of five or more values as logarithms; or, where there are none, as shares of the typical
// size, which behave alike. Its spikes are removed.
class relative_series {
 public:
  explicit relative_series(std::span<const double> values);

  // Of a series in logarithms. The costs of the two series' models can be compared.
  [[nodiscard]] relative_series as_shares() const;

  // Two spikes in a row outlast `remove_spikes`, and would weigh more in a model than a real step.
  void limit_rare_bursts();

  // A cycle hides some spikes, and makes others of good values. False if it did neither.
  bool find_spikes_beside(std::span<const double> cycles);

  [[nodiscard]] bool in_logs() const { return in_logs_; }
  [[nodiscard]] std::span<const double> x() const { return x_; }
  [[nodiscard]] double value_at(double relative) const;
  [[nodiscard]] std::vector<double> values_at(std::span<const double> relative) const;
  [[nodiscard]] double moved(double value, double relative) const;

  // Of the best model that has only steps.
  [[nodiscard]] std::vector<std::size_t> plain_edges() const;

  // It refers to this series. `least` is the smallest change that matters.
  [[nodiscard]] observed_series observed(run_slots slots, double least) const;

 private:
  bool in_logs_;
  double size_;
  std::vector<double> with_spikes_;
  std::vector<double> x_;
  double deviation_;  // of the noise
};

}  // namespace gpusweep
