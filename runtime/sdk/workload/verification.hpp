#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "sdk/api/cell.hpp"
#include "sdk/workload/kernel_descriptor.hpp"

// Checks a kernel's outputs in a pass of its own. The timed loop's outputs can't serve: in-place
// kernels drift with the number of samples.
namespace gpusweep {
namespace sdk {

pattern pattern_of(const argument& input, std::size_t position, std::uint32_t seed);
std::vector<pattern_tile> tiles_of(const kernel_descriptor& kernel, std::uint32_t seed);

std::vector<pattern_tile> with_outputs_zeroed(const kernel_descriptor& kernel,
                                              std::vector<pattern_tile> tiles);

struct verification_pass {
  std::uint32_t seed;  // of the inputs
  unsigned runs;
  bool every_element;  // else both ends and a spread of windows between them
};

// Two passes with different inputs, so that a stale result shows. The second runs an in-place
// kernel several times, so that a skipped run shows, and in the first round compares everything.
std::vector<verification_pass> verification_passes(const kernel_descriptor& kernel,
                                                   const settings& options);

// Gives `bytes` of an argument from `offset` in host memory, valid until the next call.
using output_reader =
    std::function<const void*(std::size_t argument, std::size_t offset, std::size_t bytes)>;

const std::size_t most_bytes_per_read = std::size_t(2) << 20U;

struct window {
  std::size_t begin;
  std::size_t count;
};

// The elements that a pass compares.
std::vector<window> windows_of(std::uint64_t count, element_type type,
                               const verification_pass& pass);

// Compares one stream's outputs, given what its arguments held before. Throws wrong_result.
using output_judge =
    std::function<void(const std::vector<pattern_tile>& before, const output_reader&)>;

// Throws wrong_result if the kernel wrote beyond an output's end.
void check_guards(const kernel_descriptor& kernel, const output_reader& read);

// Throws wrong_result at the first difference.
void check_outputs(const kernel_descriptor& kernel, const std::vector<pattern_tile>& before,
                   const verification_pass& pass, const output_reader& read);

}  // namespace sdk
}  // namespace gpusweep
