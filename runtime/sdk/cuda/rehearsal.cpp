#include "sdk/cuda/rehearsal.hpp"

#include <algorithm>
#include <cmath>

#include "sdk/cuda/device.hpp"
#include "sdk/cuda/workload.hpp"
#include "support/stopwatch.hpp"

namespace gpusweep {
namespace sdk {
namespace {

const std::size_t fewest_pairs = 3;
const std::size_t most_pairs = 9;
const double pairing_budget_us = 50000;

// Some contents wear out only over many runs.
const double most_wearing_runs = 16;
const double wearing_budget_us = 1000;

// Restoring leaves other data in the cache than a run does, so both are timed after a flush. The
// flush also keeps the device busy while the host queues the run.
class cold_timer {
 public:
  double time_us(const instance& on) const {
    GPUSWEEP_CUDA(cudaMemsetAsync(scratch_.get(), 0, bytes_, on.stream()));
    GPUSWEEP_CUDA(cudaEventRecord(start_.get(), on.stream()));
    on.launch();
    GPUSWEEP_CUDA(cudaEventRecord(stop_.get(), on.stream()));
    on.wait();
    return elapsed_us(start_, stop_);
  }

 private:
  std::size_t bytes_ = static_cast<std::size_t>(2 * device().l2_bytes + 1);
  allocation scratch_ = allocate_device(bytes_);
  event start_ = make_event();
  event stop_ = make_event();
};

// Of two sorted lists of one length: whether the first is clearly the slower.
bool is_slower(const std::vector<double>& first, const std::vector<double>& second) {
  const std::size_t middle = first.size() / 2;
  const std::size_t outliers = first.size() / 4;
  return first[middle] > std::max(1.05 * second[middle], second[middle] + 1) &&
         first[outliers] > second[second.size() - 1 - outliers];
}

}  // namespace

rehearsal::rehearsal(const subject& played, std::size_t lane, std::uint32_t seed, memory_mode mode)
    : alone_(
          played, mode,
          make_stream(
              {played.habits().is_host_code ? stream_kind::legacy : stream_kind::non_blocking, 0}),
          lane),
      inputs_(tiles_of(played.descriptor(), seed)) {
  require_room_for(mode, static_cast<double>(played.descriptor().buffer_bytes()));
  alone_.allocate();
  alone_.stage(inputs_);
  refresh();
}

void rehearsal::refresh() const {
  alone_.poison();
  alone_.fill_on_device(0);
  alone_.wait();
}

void rehearsal::run(bool clears_outputs) const {
  if (clears_outputs) {
    alone_.clear_outputs_on(alone_.stream());
    alone_.wait();
  }
  alone_.launch();
  GPUSWEEP_CUDA(cudaDeviceSynchronize());
}

double rehearsal::cost_of_fresh_contents() const {
  const cold_timer timer;
  std::vector<double> fresh;
  std::vector<double> used;
  const stopwatch watch;
  while (fresh.size() < fewest_pairs ||
         (fresh.size() < most_pairs && watch.elapsed_us() < pairing_budget_us)) {
    alone_.restore(inputs_, reset_rule::if_it_matters);
    fresh.push_back(timer.time_us(alone_));
    const auto runs =
        static_cast<int>(std::min(most_wearing_runs, wearing_budget_us / fresh.back()));
    for (int i = 0; i <= runs; ++i) {
      alone_.restore(inputs_, reset_rule::always);
      if (i < runs) alone_.launch();
    }
    used.push_back(timer.time_us(alone_));
  }
  std::sort(fresh.begin(), fresh.end());
  std::sort(used.begin(), used.end());
  if (!is_slower(fresh, used) && !is_slower(used, fresh)) return 1;
  return fresh[fresh.size() / 2] / used[used.size() / 2];
}

}  // namespace sdk
}  // namespace gpusweep
