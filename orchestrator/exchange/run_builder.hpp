#pragma once

#include <map>
#include <string>

#include "model/run.hpp"

namespace gpusweep {

// Gathers readings from a foreign file into a complete, full run.
class run_builder {
 public:
  explicit run_builder(run_info info);

  run_record& record() { return run_; }

  // Adds the cell if it is new, as ok. The reference lasts until the next call.
  cell_record& cell_for(const std::string& experiment, const manifest& plugin, const cell& which);

  static void add_sample(cell_record& to, const metric& measured, int round, double value);

  // Summarises. A run without a UUID gets one from its content, and one without a date gets `now`.
  run_record finish(const std::string& now);

 private:
  run_record run_;
  std::map<std::pair<std::string, std::string>, std::size_t> positions_;
};

struct converted_metric {
  metric measured;
  double factor;  // from the file's unit to the stored one
};

// A plugin's own metric if it has one of that name. Any other decides, and is better when lower
// unless its unit is a rate. Throws an input_error without a position if the units don't agree.
converted_metric metric_for(const manifest& plugin, const std::string& name,
                            const std::string& unit);

}  // namespace gpusweep
