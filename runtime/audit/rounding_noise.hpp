#pragma once

#include <functional>
#include <vector>

#include "audit/test_stand.hpp"
#include "kernel_spec/expected_output.hpp"

namespace gpusweep {
namespace sdk {

// Runs a reference again, on inputs that are nudged unless the number is 0, and gives the reader of
// one of its outputs.
using rerun = std::function<buffer_reader(unsigned nudge_number)>;

// An output of a kernel, and the reference's values for it.
struct disputed_output {
  const own_buffer* found;
  buffer_reader read_found;
  const own_buffer* wanted;
  const expected_output* expected;
  bool of_sums;
  double magnitude;  // of the wanted values
  tolerance allowed;
  exemptions exempt;
};

// Whether the differences are no larger than those by which the reference itself moves, from one
// run to the next or when the last digits of its inputs change. Near a cancellation, a pole or a
// threshold, right kernels differ by more than any fixed tolerance.
bool is_rounding_noise(const disputed_output& output, mismatch found, const rerun& again);

enum class order : std::uint8_t {
  fixed,
  varies_alike,    // the values are the same ones
  varies_further,  // likewise, but the kernel's have moved further than the reference's ever do
  varies_in_other_buckets,  // likewise, and even when its warps pause
  varies_in_values,         // as where any writer may win; the kernel's are only spread alike
  varies_in_other_places,   // than those that the reference always fills, such as its buckets
  varies_otherwise
};

// In whatever order.
bool has_same_values(const disputed_output& output, const buffer_reader& read_wanted);

// Whether the reference's own results differ widely between runs, as when atomics decide their
// order, and if so, whether the kernel's are like those of one more such run.
order order_of(const disputed_output& output, const mismatch& found, const rerun& again);

}  // namespace sdk
}  // namespace gpusweep
