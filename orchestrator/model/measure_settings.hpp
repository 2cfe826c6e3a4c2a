#pragma once

#include <chrono>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "model/pass.hpp"

namespace gpusweep {

// A margin for the cells that have all the values of one of these sets.
struct cell_margin {
  std::vector<std::map<std::string, std::string>> cells;
  std::string metric;  // empty for all
  double margin = 0;
};

// How many samples a round takes. A run settles it once, from `measure:` alone, and stores it. Both
// sides of a comparison have the same, and so have a night and its confirmation.
struct sampling_plan {
  int min_samples = 5;
  int max_samples = 200;
  std::chrono::nanoseconds budget = std::chrono::milliseconds(20);  // for one metric

  // So many rounds follow that each can do with fewer samples. It has no value until the plan is
  // settled, nor in a run that stored none.
  std::optional<bool> is_brief;

  bool operator==(const sampling_plan&) const = default;

  // "5 to 200 samples within 20ms, brief"
  [[nodiscard]] std::string text() const;
};

// An experiment's `measure:` section.
struct measure_settings {
  static constexpr int most_rounds = 10'000;
  static constexpr int most_samples = 100'000;

  int rounds = 10;
  std::chrono::nanoseconds timeout = std::chrono::seconds(60);  // for one cell in one round
  sampling_plan sampling;
  double margin = 0.05;        // a smaller change between two runs is no finding
  bool states_margin = false;  // the file sets `margin`; this isn't stored
  std::map<std::string, double> metric_margins;
  std::vector<cell_margin> cell_margins;            // the last that matches comes before all others
  std::map<std::string, bool, std::less<>> passes;  // those that were switched on or off

  // `cell` is a cell::settings_text(), or empty for cells in general.
  [[nodiscard]] double margin_of(const std::string& metric, std::string_view cell = "") const;
  [[nodiscard]] bool takes(std::string_view pass_name) const;

  // Unless it is settled. Rounds are brief with the usual rounds or more, the usual samples, and no
  // margin that is narrower than usual.
  void settle_plan();

  [[nodiscard]] std::string to_json() const;
  static measure_settings from_json(const std::string& text);
};

}  // namespace gpusweep
