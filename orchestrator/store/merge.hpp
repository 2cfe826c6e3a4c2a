#pragma once

#include <cstdint>

#include "model/run.hpp"
#include "store/connection.hpp"

namespace gpusweep {

enum class merge_outcome : std::uint8_t { added, updated, known };

// Stores a run from elsewhere, in the units that its series already have. If its UUID is there, it
// adds what the stored run lacks. Figures that differ are an input_error, unless it is to
// `replace`.
merge_outcome merge_run(connection& db, run_record run, bool replace = false);

// The runs that weren't measured here, and have this one's target, label and an experiment of it,
// but another UUID. They have its date too, unless it has `any_date`.
std::vector<std::int64_t> namesakes_of(connection& db, const run_record& run, bool any_date);

// The facts of the target's newest run. Empty if this run itself is stored.
fact_map facts_before(connection& db, const run_info& run);

}  // namespace gpusweep
