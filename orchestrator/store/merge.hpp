#pragma once

#include <cstdint>

#include "model/results/run.hpp"
#include "store/connection.hpp"

namespace gpusweep {

enum class merge_outcome : std::uint8_t { added, updated, known };

// Stores a run from elsewhere, in the units that its series already have. If its UUID is there, it
// adds what the stored run lacks. Figures that differ are an input_error, unless it is to
// `replace`.
merge_outcome merge_run(connection& db, run_record run, bool replace = false);

// The runs that weren't measured here, and have this one's target, label and a cell of it, but
// another UUID. They have its date too, unless it has `any_date`, and no other commit or power
// mode.
std::vector<run_info> namesakes_of(connection& db, const run_record& run, bool any_date);

// What became of the figures that only the stored run had.
struct supersession {
  std::size_t kept_results = 0;
  std::size_t kept_rounds = 0;  // of results that both have
  std::size_t lost_rounds = 0;  // of a cell that has now failed, or in a unit that doesn't convert
};

// Removes a stored run in favour of `run`, which first takes over the results and rounds that it
// lacks.
supersession supersede(connection& db, std::int64_t id, run_record& run);

// Whether storing this run would add to a history: it is new, and its target has had a cell of it.
bool continues_a_history(connection& db, const run_record& run);

// The facts of the target's newest run. Empty if this run itself is stored.
fact_map facts_before(connection& db, const run_info& run);

}  // namespace gpusweep
