#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

// Which of a program's launches are worth taking.
namespace gpusweep {

struct traced_launch {
  std::size_t kernel;  // among the names
  std::size_t process;
  std::int64_t request;
  std::int64_t blocks;
  std::int64_t threads;
  std::int64_t start_ns;
  std::int64_t end_ns;
};

struct traced_launches {
  std::vector<std::string> names;  // mangled
  std::vector<traced_launch> all;
};

// From the attachment of the pass `diagnose`.
traced_launches launches_in(const std::string& records);

struct chosen_launch {
  std::int64_t blocks;
  std::int64_t threads;
  std::int64_t earlier;  // launches of that kernel and size in its process
  std::int64_t time_ns;
  bool runs_alone;
};

struct chosen_kernel {
  std::string entry;
  double share;                         // of all the kernels' time
  std::vector<chosen_launch> launches;  // the size with the most time first
  std::size_t sizes_left_out;
};

inline constexpr std::size_t most_captured_kernels = 20;
inline constexpr std::size_t most_captured_sizes = 8;

// Those whose names have the pattern, in which `*` and `?` stand for any text. Without one, those
// that make up 90% of the time. Each size gets a typical launch, unless `number` counts out one of
// the kernel's, from 1. Throws input_error if nothing fits, with what did run.
std::vector<chosen_kernel> choose_launches(const traced_launches& traced,
                                           const std::string& pattern,
                                           std::optional<std::int64_t> number);

}  // namespace gpusweep
