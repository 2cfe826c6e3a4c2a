#pragma once

#include "model/results/run.hpp"
#include "search/hint.hpp"
#include "store/connection.hpp"

namespace gpusweep {

// What is known of one experiment's cells, on any target and at any size.
class tuning_history {
 public:
  // `over` names the parameters that are searched, between commas.
  tuning_history(std::string experiment, tuning_goal goal, const std::string& over);

  // From the database, less the runs of one target, if that is named.
  void read(connection& db, const std::string& target_left_out = "");

  // Unless that cell is known there already.
  void add(const std::string& target, const value_map& values, std::optional<merit> earned);

  // The few targets and sizes that are most like this one. `fixed` has every parameter that isn't
  // searched, and may have the others.
  [[nodiscard]] std::vector<search::earlier_results> nearest(const std::string& target,
                                                             const value_map& fixed) const;

 private:
  using source = std::pair<std::string, value_map>;  // a target, and the values not searched

  [[nodiscard]] std::optional<merit> earlier_merit(const cell_record& stored) const;
  [[nodiscard]] bool has_other_parameters(const source& from, const value_map& fixed) const;

  std::string experiment_;
  tuning_goal goal_;
  std::vector<std::string> over_;
  std::map<source, std::map<value_map, std::optional<merit>>> sources_;
};

}  // namespace gpusweep
