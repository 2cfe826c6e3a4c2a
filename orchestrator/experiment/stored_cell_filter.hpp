#pragma once

#include <array>

#include "experiment/plugin_catalog.hpp"
#include "model/cell_filter.hpp"
#include "model/results/run.hpp"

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

}  // namespace gpusweep
