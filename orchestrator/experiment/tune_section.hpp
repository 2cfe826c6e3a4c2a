#pragma once

#include <functional>

#include "experiment/matrix/matrix.hpp"
#include "model/measure_settings.hpp"
#include "model/tuning.hpp"

namespace gpusweep {

// An experiment's `tune:` section, with its matrix divided as that says.
struct tuning {
  static constexpr std::size_t most_winners = 10'000;

  tuning_goal goal;
  std::vector<axis> searched;
  std::vector<choice> groups;  // each combination of the other axes, which gets a winner
  std::string over;            // as in a search_record
  std::string sizes;
  double size = 0;             // of the whole matrix, before `require`
  std::vector<cell> examples;  // a few cells of it
  bool has_defaults = false;   // a cell can be measured without values for the searched axes

  [[nodiscard]] bool searches(const std::string& parameter_name) const;
};

// Switches on the instruments whose metrics the section names.
void add_instruments_for(const yaml::node& section, manifest_ptr& plugin,
                         measure_settings& measure);

// `check` throws input_error for a cell that can't be measured. That is an error only if it is so
// of every example.
tuning read_tuning(const yaml::node& section, const matrix& axes,
                   const std::function<void(const cell&)>& check);

}  // namespace gpusweep
