#pragma once

#include <cstdint>
#include <vector>

#include "model/results/run.hpp"
#include "store/connection.hpp"

namespace gpusweep {

// Each level includes those before it. Only `everything` has series and attachments, and the raw
// samples of other metrics than printed ones.
enum class run_detail : std::uint8_t { summaries, rounds, everything };

run_record load_run(connection& db, std::int64_t id, run_detail detail);

// A run whose process has died is reported as interrupted.
run_info load_run_info(connection& db, std::int64_t id);

// Oldest first, by started_at.
std::vector<run_info> list_runs(connection& db);

struct cell_counts {
  std::int64_t ok = 0;
  std::int64_t unsupported = 0;
  std::int64_t failed = 0;
  std::int64_t pending = 0;
};
cell_counts count_cells(connection& db, std::int64_t run);

}  // namespace gpusweep
