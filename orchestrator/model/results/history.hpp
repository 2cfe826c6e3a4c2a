#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "model/results/run.hpp"

namespace gpusweep {

struct series_info {
  std::int64_t id = 0;
  std::string target;
  cell_identity cell;
  metric measured;
};

struct history_point {
  const run_info* run = nullptr;
  int method = 1;
  double value = 0;
  std::optional<change_verdict> verdict;  // what `nightly` made of it, where that was asked for
};

// A series' values in complete, full runs, oldest first.
struct series_history {
  series_info series;
  double margin = 0;  // that of its newest run
  std::vector<history_point> points;
  double resolution = 0;  // of its newest value
};

// A series in its cell's newest attempt.
struct latest_result {
  series_info series;
  std::int64_t run_id = 0;
  cell_status status = cell_status::ok;
  std::optional<summary> total;
};

}  // namespace gpusweep
