// The pass `diagnose` (protocol/records.hpp). runtime/injection is the other half.
#pragma once

#include <string>

#include "sdk/program/inside/changed_habit.hpp"

namespace gpusweep {
namespace sdk {

// With the variables that make the driver load our library.
program_job::command with_injection(program_job::command command);

// Whether the request is about an execution that an earlier one has started.
bool continues_recording(const settings& options);

// Starts, awaits or stops the execution, or does all of it, as the options say.
void take_recording_step(const program_job::command& command, const changed_habit& habit,
                         const std::string& directory, const settings& options,
                         const recorder& out);

}  // namespace sdk
}  // namespace gpusweep
