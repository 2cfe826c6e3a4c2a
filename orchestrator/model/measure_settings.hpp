#pragma once

#include <chrono>
#include <map>
#include <string>

#include "model/pass.hpp"

namespace gpusweep {

// An experiment's `measure:` section.
struct measure_settings {
  static constexpr int most_rounds = 10'000;
  static constexpr int most_samples = 100'000;

  int rounds = 10;
  std::chrono::nanoseconds timeout = std::chrono::seconds(60);  // for one cell in one round
  int min_samples = 5;
  int max_samples = 200;
  std::chrono::nanoseconds budget = std::chrono::milliseconds(20);  // for one metric in one round
  double margin = 0.05;        // a smaller change between two runs is no finding
  bool states_margin = false;  // the file sets `margin`; this isn't stored
  std::map<std::string, double> metric_margins;
  std::map<std::string, bool, std::less<>> passes;  // those that were switched on or off

  [[nodiscard]] double margin_of(const std::string& metric) const;
  [[nodiscard]] bool takes(std::string_view pass_name) const;

  [[nodiscard]] std::string to_json() const;
  static measure_settings from_json(const std::string& text);
};

}  // namespace gpusweep
