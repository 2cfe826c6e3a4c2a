#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <utility>
#include <vector>

#include "sdk/workload/pattern.hpp"

namespace gpusweep {
namespace sdk {

// Scratch space is the device's own under every memory mode. While it is timed, it starts as zeros.
enum class role : std::uint8_t { in, out, inout, scratch };

inline bool is_input(role use) {
  return use == role::in || use == role::inout;
}
inline bool is_output(role use) {
  return use == role::out || use == role::inout;
}

// Outputs are filled with this byte first. As a float it is NaN, so an unwritten element shows.
const unsigned char poison_byte = 0xFF;

// The bytes in the memory that a kernel must not read before it has written it.
struct paints {
  unsigned char outputs;
  unsigned char scratch;
  unsigned char beside_inputs;
  unsigned char beside_outputs;
  unsigned char shared_memory;
};

// What lies beside an input is NaN, so reading it shows. Beside an output lies something else, so
// copying the one to the other shows.
const paints usual_paints = {poison_byte, 0, poison_byte, 0xFE, 0};

// From this seed on, even inputs from a file or a formula differ, in the last digits of their
// reals.
const std::uint32_t first_unseen_seed = 0x40000000U;

const std::uint32_t default_period = 4093;

// What an output's element must be, by its index.
using expected_values = std::function<double(std::uint64_t)>;

// The expected values after `runs` runs, given what each argument held before the first.
using expectation =
    std::function<expected_values(const std::vector<pattern_tile>& before, unsigned runs)>;

// Whether a buffer gets its first contents back before each sample. With `if_remembered`, it does
// so only for a subject that is faster on inputs that it has seen, and those then change each time.
enum class reset_rule : std::uint8_t { never, if_remembered, if_it_matters, always };

// A CUDA array, in texels. A size that it lacks is 0, and so is the width of a plain buffer.
struct array_shape {
  std::size_t width = 0;
  std::size_t height = 0;
  std::size_t depth = 0;
  unsigned lanes = 1;
  bool is_layered = false;
  bool has_surface = false;
};

// One buffer that a kernel takes.
struct argument {
  argument(std::string called, element_type of, role used_as, std::uint64_t elements)
      : name(std::move(called)), type(of), use(used_as), count(elements) {}

  std::uint64_t bytes() const { return count * size_of(type); }
  bool is_input() const { return sdk::is_input(use); }
  bool is_output() const { return sdk::is_output(use); }

  unsigned char guard_byte(const paints& with = usual_paints) const {
    return use == role::in ? with.beside_inputs : with.beside_outputs;
  }

  // Of what is no input.
  unsigned char first_byte(const paints& with = usual_paints) const {
    if (use == role::out) return with.outputs;
    return needs_zeros ? 0 : with.scratch;
  }

  std::string name;
  element_type type;
  role use;
  std::uint64_t count;

  reset_rule reset = reset_rule::never;

  bool needs_zeros = true;  // of scratch space

  // The subject then gets a cudaArray_t for an address.
  array_shape array;

  // Allocated beyond its end, to catch a kernel that overruns it.
  std::size_t guard_bytes = 0;

  // Inputs: their contents for a seed, or else a pattern's range and period.
  std::function<pattern_tile(std::uint32_t)> contents;
  std::string kind_of_contents;  // equal for contents that are alike, whatever their number
  std::uint32_t largest = 4096;
  std::uint32_t period = default_period;

  // Outputs. If the expected values repeat, giving their period makes the check a memcmp.
  expectation expect;
  std::uint64_t expected_period = 0;
};

// Everything that the SDK knows about a kernel, for one cell and one grid.
struct kernel_descriptor {
  std::vector<argument> arguments;

  // The threads that cover the data in one step, which is what `blocks: auto` provides. It doesn't
  // depend on the grid. A width of 0 means no data, and a height of 0 one dimension.
  std::uint64_t width = 0;
  std::uint64_t height = 0;

  std::size_t shared_bytes_per_thread = 0;

  // Each stream has other data, so that mixing up their buffers shows.
  bool streams_differ = true;

  // Of what it holds outside its buffers.
  reset_rule own_state = reset_rule::never;

  // The least that one run must move and compute.
  double bytes = 0;
  double flops = 0;

  std::uint64_t buffer_bytes() const {
    std::uint64_t total = 0;
    for (const argument& each : arguments) total += each.bytes();
    return total;
  }
};

}  // namespace sdk
}  // namespace gpusweep
