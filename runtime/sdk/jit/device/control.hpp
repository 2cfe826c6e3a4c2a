// The first argument of a wrapper around an own kernel. Host and device both compile this.
#pragma once

#include <cstddef>
#include <cstdint>

#include "handoff/handoff.cuh"

namespace gpusweep_device {

// When and where a block ran.
struct block_stamp {
  std::uint64_t start;
  std::uint64_t end;
  std::uint64_t sm;
};

// In device memory, one for each stream. It starts as zeros, and each use leaves it ready.
struct grid_barrier {
  unsigned arrived;
  unsigned passes;
};

struct byte_range {
  unsigned char* data;
  std::size_t bytes;
};

const unsigned most_cleared = 16;

struct control {
  handoff::port port;     // flagged, resident
  block_stamp* stamps;    // stamped
  grid_barrier* barrier;  // fused, resident
  unsigned step;          // flagged
  unsigned repeats;       // fused
};

// A fused kernel's second argument: the outputs to zero before each run.
struct cleared_outputs {
  byte_range ranges[most_cleared];
  unsigned count;
};

}  // namespace gpusweep_device
