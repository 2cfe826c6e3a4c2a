#pragma once

#include <string>

#include "sdk/cuda/examination/rehearsal.hpp"

namespace gpusweep {
namespace sdk {

// What a timed loop does to a kernel's data, and what that does to its time. Each of these starts
// from the usual contents.

// "y overflows", if one of the buffers that may be reset leaves the numbers that a real run would
// see. Otherwise empty.
std::string find_runaway(const rehearsal& trial);

// The time on fresh contents over that on used ones, if the two clearly differ. Otherwise 1.
double cost_of_fresh_contents(rehearsal& trial);

// Likewise, where the fresh ones are outputs that don't hold the result already.
double cost_of_fresh_outputs(rehearsal& trial);

// Likewise, where the fresh ones are inputs that the kernel has never seen, or has forgotten. The
// buffers of at least that rule are reset before every run.
double cost_of_unseen_inputs(rehearsal& trial, reset_rule least);

// Whether a host function is clearly faster once it has met each of its input's whole numbers,
// in whatever order.
bool learns_single_values(rehearsal& trial);

// A seed that this process hasn't used for inputs.
std::uint32_t unseen_seed();

struct rhythm {
  std::size_t period;  // of a cost that comes once in so many runs, or 1
  bool waits;          // that run waits for the device
};
rhythm find_rhythm(const rehearsal& trial, const subject_behaviour& behaviour);

}  // namespace sdk
}  // namespace gpusweep
