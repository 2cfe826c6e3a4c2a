#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <utility>
#include <vector>

#include "sdk/pattern.hpp"

namespace gpusweep {
namespace sdk {

enum class role : std::uint8_t { in, out, inout };

const std::uint32_t default_period = 4093;

// What an output's element must be, by its index.
using expected_values = std::function<double(std::uint64_t)>;

// The expected values after `runs` runs, given what each argument held before the first.
using expectation =
    std::function<expected_values(const std::vector<pattern_tile>& before, unsigned runs)>;

// One buffer that a kernel takes.
struct argument {
  argument(std::string called, element_type of, role used_as, std::uint64_t elements)
      : name(std::move(called)), type(of), use(used_as), count(elements) {}

  std::uint64_t bytes() const { return count * size_of(type); }
  bool is_input() const { return use != role::out; }
  bool is_output() const { return use != role::in; }

  std::string name;
  element_type type;
  role use;
  std::uint64_t count;

  // Inputs: the pattern's range and period.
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
