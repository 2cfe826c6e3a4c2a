#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "sdk/cupti/tracer.hpp"

namespace gpusweep {
namespace sdk {

// When and where a block ran, in nanoseconds after its launch's first block began.
struct block_span {
  double start_ns;
  double end_ns;
  std::uint64_t sm;
};

// Makes the trace of a cell, in which its phases follow each other without what lay between.
class timeline {
 public:
  // Runs `action` under a tracer that the caller holds, as one phase.
  void watch(const std::string& name, const std::function<void()>& action);

  // Takes the tracer's records, and keeps those of the phases so far.
  void collect();

  // Of the launches of the last phase, which start with its first kernel.
  void add_blocks(const std::vector<block_span>& blocks, std::size_t blocks_per_launch);

  const protocol::trace& recorded() const { return recorded_; }

 private:
  void add_phase(trace_event phase, const std::vector<trace_event>& all);

  std::vector<trace_event> phases_;
  std::int64_t next_phase_ns_ = 0;
  std::int64_t first_kernel_ns_ = 0;
  protocol::trace recorded_;
};

}  // namespace sdk
}  // namespace gpusweep
