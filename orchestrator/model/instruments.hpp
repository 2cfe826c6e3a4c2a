#pragma once

#include <optional>
#include <span>
#include <string_view>

#include "model/metric.hpp"

namespace gpusweep {

// A metric that a pass can give for any plugin, so that no manifest need declare it.
struct instrument_metric {
  std::string_view pass;
  std::string_view name;
  std::string_view unit;
  direction better;
  double least_change;  // of a counter: a smaller one is noise, however large a share it is
  std::string_view description;

  [[nodiscard]] declared_metric declared() const;
};

std::span<const instrument_metric> energy_metrics();
std::span<const instrument_metric> counter_metrics();

// By its friendly name, or by the hardware's own, which has a double underscore. The result may
// point into `name`.
std::optional<instrument_metric> find_counter(std::string_view name);

}  // namespace gpusweep
