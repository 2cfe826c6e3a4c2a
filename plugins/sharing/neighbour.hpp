#pragma once

#include <atomic>
#include <memory>

#include "sdk/cuda/workload.hpp"

namespace gpusweep {
namespace sdk {

// What the frames' thread and the neighbour tell each other. It may lie in shared memory.
struct neighbour_state {
  enum : std::uint8_t { starting, running, counting, stopping };

  std::atomic<int> phase;
  std::atomic<int> batches;  // that have been counted
  bool is_verified;
  double runs_per_second_alone;
  double runs_per_second;
};

// Runs the cell's kernel again and again, from when it has set `running` until it finds `stopping`.
// Then it verifies the outputs. `place` makes its stream.
void keep_busy(const cell& cell, const recorder& out, const stream_maker& place,
               neighbour_state& state);

// Something that calls keep_busy() beside this thread. It ends when this is destroyed.
class neighbour {
 public:
  neighbour() = default;
  neighbour(const neighbour&) = delete;
  neighbour& operator=(const neighbour&) = delete;
  virtual ~neighbour() = default;

  virtual neighbour_state& state() = 0;

  // Gives whether it has ended, and throws what it failed with.
  virtual bool has_ended() = 0;

  // Each throws if it has failed.
  void await_start();
  void finish();
};

std::unique_ptr<neighbour> neighbour_in_thread(const cell& own, const recorder& out,
                                               const stream_maker& place);

// A second worker. It ends when this process does, however that ends.
std::unique_ptr<neighbour> neighbour_in_process(const cell& own);

// In that worker, measure() passes its cell on to this.
bool is_neighbour_process(const cell& cell);
void serve_as_neighbour(const cell& cell, const recorder& out);

}  // namespace sdk
}  // namespace gpusweep
