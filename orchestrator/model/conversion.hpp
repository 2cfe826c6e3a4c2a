#pragma once

#include <string>

#include "base/units.hpp"
#include "model/results/run.hpp"

namespace gpusweep {

// Puts all its figures into `unit`. False, and nothing changes, if that measures another thing.
inline bool convert_to(result& figures, const std::string& unit) {
  if (figures.measured.unit == unit) return true;
  const std::optional<double> factor = unit_factor(figures.measured.unit, unit);
  if (!factor) return false;
  figures.scale(*factor);
  figures.measured.unit = unit;
  return true;
}

}  // namespace gpusweep
