#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "model/cell_filter.hpp"
#include "model/results/statistic.hpp"

namespace gpusweep {

// An entry of an experiment's `expect:` section, or a bound on a search's winner.
struct claim {
  std::string text;
  std::map<std::string, std::vector<std::string>> when;  // facts, each with the values that will do
  metric measured;
  statistic taken;
  cell_filter of;
  std::vector<setting_ptr> over;  // empty for an absolute bound
  std::optional<double> above;
  std::optional<double> below;

  // The key of the cell by which `subject` is divided.
  [[nodiscard]] std::string baseline_of(const manifest& plugin, const cell& subject) const {
    std::vector<setting_ptr> settings = subject.settings;
    settings.insert(settings.end(), over.begin(), over.end());
    return make_cell(plugin, settings).key;
  }
};

}  // namespace gpusweep
