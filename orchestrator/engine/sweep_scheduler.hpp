#pragma once

#include <cstdint>
#include <vector>

#include "model/cell.hpp"
#include "model/measure_settings.hpp"
#include "model/status.hpp"

namespace gpusweep {

// A cell of a run, and how far it has come.
struct job {
  manifest_ptr plugin;
  const measure_settings* settings = nullptr;
  cell which;
  cell_status status = cell_status::pending;
  int rounds_done = 0;

  [[nodiscard]] int rounds_left() const {
    return status == cell_status::pending ? settings->rounds - rounds_done : 0;
  }
};

// Jobs, by index, that share a worker: one plugin, with equal process-wide parameters and
// equal `own_worker` values.
using batch = std::vector<std::size_t>;

// The jobs still due in a round, in an order that depends only on the seed and the round. So a
// resumed run goes on in the order that it would have had.
std::vector<batch> schedule_round(const std::vector<job>& jobs, int round, std::int64_t seed);

}  // namespace gpusweep
