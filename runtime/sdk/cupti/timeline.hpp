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

// The attachment "timeline": a line for each span, with its kind (phase, call, device or block),
// its track, its start and its duration in microseconds, and its name, between tabs.
class timeline {
 public:
  // Runs `action` under a tracer that the caller holds, as one phase.
  void watch(const std::string& name, const std::function<void()>& action);

  // Takes the tracer's records, and keeps those of the phases so far.
  void collect();

  // Of the launches of the last phase, which start with its first kernel.
  void add_blocks(const std::vector<block_span>& blocks, std::size_t blocks_per_launch);

  const std::string& text() const { return text_; }

 private:
  void add(const char* kind, std::uint64_t track, double start_ns, double end_ns,
           const std::string& name);
  void add_phase(const activity& phase, const std::vector<activity>& all);

  std::vector<activity> phases_;
  double shown_ns_ = 0;  // phases follow each other, without what lay between
  double first_kernel_ns_ = 0;
  std::string text_;
};

}  // namespace sdk
}  // namespace gpusweep
