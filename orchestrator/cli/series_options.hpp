#pragma once

#include <array>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "cli/command.hpp"
#include "model/cell_filter.hpp"
#include "model/history.hpp"

namespace gpusweep {

// `key=value` conditions on stored cells, whose plugins may differ or be unknown here.
class stored_cell_filter {
 public:
  stored_cell_filter(const plugin_catalog& plugins, const std::vector<std::string>& conditions,
                     std::string option);

  bool matches(const cell_identity& cell);

 private:
  const plugin_catalog* plugins_;
  std::string option_;
  std::vector<assignment> conditions_;
  std::map<std::array<std::string, 3>, cell_filter> filters_;  // by plugin, experiment and kernel
};

// --experiment, --metric and --only, which `compare` and `history` share.
std::vector<option> series_options();

// The ids of the series that those options choose. Without --metric, people get only the metrics
// that decide. Throws input_error if the options match nothing.
std::set<std::int64_t> choose_series(context& shared, const arguments& given,
                                     const std::vector<series_info>& all);

}  // namespace gpusweep
