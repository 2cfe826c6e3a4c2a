#pragma once

#include <vector>

#include "sdk/cuda/timers/gate.hpp"
#include "sdk/cuda/workload.hpp"

namespace gpusweep {
namespace sdk {

// Times a workload's kernels with events, all queued behind a gate so that the host's launch
// latency isn't counted. With several streams, the time runs until the last kernel ends. A
// subject that waits for the device is timed without the gate.
class gated_timer {
 public:
  explicit gated_timer(workload& work);

  double time_kernels_us();

  // Throws `unsupported` if most of those left work running when their streams had ended.
  void require_whole_work() const;

  // Of what `enqueue` puts on the stream of each instance, whose position it is given. NaN if the
  // host couldn't queue it all within `patience_seconds`.
  using enqueuer = std::function<void(std::size_t, cudaStream_t)>;
  double time_us(const enqueuer& enqueue, double patience_seconds);

 private:
  // Where one sample runs: a stream and a stop for each instance.
  struct route {
    event start;
    std::vector<cudaStream_t> streams;
    std::vector<event> stops;
  };

  void add_route(const std::vector<cudaStream_t>& streams);
  double time_along(const route& along, const enqueuer& enqueue, double most_cycles);

  workload* work_;
  std::vector<owned_stream> stand_ins_;
  std::vector<route> routes_;
  std::size_t samples_ = 0;
  std::size_t unfinished_samples_ = 0;
  gate gate_;
};

}  // namespace sdk
}  // namespace gpusweep
