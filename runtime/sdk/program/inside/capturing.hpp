// The steps `capture` and `cut` of the pass `diagnose` (protocol/capture.hpp).
#pragma once

#include "program_spec/program_job.hpp"
#include "sdk/api/recorder.hpp"

namespace gpusweep {
namespace sdk {

// With the variable that has our library take the wanted launches.
program_job::command with_capturing(program_job::command command, const settings& options);

void give_cut_launch(const settings& options, const recorder& out);

}  // namespace sdk
}  // namespace gpusweep
