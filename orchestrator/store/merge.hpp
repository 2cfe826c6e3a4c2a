#pragma once

#include <cstdint>

#include "model/run.hpp"
#include "store/connection.hpp"

namespace gpusweep {

enum class merge_outcome : std::uint8_t { added, updated, known };

// Stores a run from elsewhere, unless its UUID is known. A copy that was taken while the run was
// unfinished is replaced by one that has come further.
merge_outcome merge_run(connection& db, run_record run);

}  // namespace gpusweep
