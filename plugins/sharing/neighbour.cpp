#include "neighbour.hpp"

#include <unistd.h>
#include <algorithm>
#include <cmath>
#include <future>

#include "sdk/cuda/device.hpp"
#include "support/machine_fault.hpp"
#include "support/system.hpp"

namespace gpusweep {
namespace sdk {
namespace {

// So much work is queued at once, which keeps the host's pauses out of the rate.
const double batch_us = 8000;
const double most_in_batch = 256;

double time_batch_us(workload& work, cudaStream_t stream, int runs) {
  return time_us([&] {
    for (int i = 0; i < runs; ++i) work.instances().front().launch_on(stream);
    GPUSWEEP_CUDA(cudaStreamSynchronize(stream));
  });
}

class thread_neighbour : public neighbour {
 public:
  thread_neighbour(const cell& own, const recorder& out, const stream_maker& place) {
    // Only the worker's own thread may talk to the worker.
    const recorder quiet = out.muted();
    done_ = std::async(std::launch::async, [this, own, quiet, place] {
      pin_thread_to(static_cast<std::size_t>(own.options().counts("cores").at(1)));
      GPUSWEEP_CUDA(cudaSetDevice(device_index()));
      keep_busy(own, quiet, place, state_);
    });
  }
  ~thread_neighbour() override { state_.phase = neighbour_state::stopping; }

  neighbour_state& state() override { return state_; }

  bool has_ended() override {
    if (done_.valid() && done_.wait_for(std::chrono::seconds(0)) == std::future_status::ready)
      done_.get();
    return !done_.valid();
  }

 private:
  neighbour_state state_{};
  std::future<void> done_;  // waits for the thread, before the state goes
};

bool has_ended_well(neighbour& other) {
  const std::string lead = "the neighbour: ";
  try {
    return other.has_ended();
  } catch (const unsupported& limit) {
    throw unsupported(lead + limit.what());
  } catch (const wrong_result& difference) {
    throw wrong_result(lead + difference.what());
  } catch (const machine_fault&) {
    throw;
  } catch (const std::exception& error) {
    throw std::runtime_error(lead + error.what());
  }
}

}  // namespace

void keep_busy(const cell& cell, const recorder& out, const stream_maker& place,
               neighbour_state& state) {
  workload work(cell, out, place);
  state.is_verified = work.measured().is_verified();
  work.to_device();
  work.wait();
  cudaStream_t own = work.instances().front().stream();
  cudaStream_t anywhere = work.behaviour().uses_legacy_stream ? own : lasting_stream().release();
  time_batch_us(work, anywhere, 1);
  const auto runs = static_cast<int>(std::max(
      1.0, std::min(most_in_batch, std::round(batch_us / time_batch_us(work, anywhere, 1)))));
  double least_us = HUGE_VAL;
  for (int i = 0; i < 3; ++i) least_us = std::min(least_us, time_batch_us(work, anywhere, runs));
  state.runs_per_second_alone = 1e6 * runs / least_us;

  time_batch_us(work, own, 1);
  int starting = neighbour_state::starting;
  state.phase.compare_exchange_strong(starting, neighbour_state::running);
  double counted_us = 0;
  for (int phase = state.phase; phase != neighbour_state::stopping; phase = state.phase) {
    const double taken_us = time_batch_us(work, own, runs);
    if (phase != neighbour_state::counting || state.phase != phase) continue;
    counted_us += taken_us;
    state.runs_per_second = 1e6 * runs * ++state.batches / counted_us;
  }
  work.verify([&] { work.run_once(); });
}

void neighbour::await_start() {
  while (state().phase == neighbour_state::starting && !has_ended_well(*this)) usleep(200);
}

void neighbour::finish() {
  state().phase = neighbour_state::stopping;
  while (!has_ended_well(*this)) usleep(200);
}

std::unique_ptr<neighbour> neighbour_in_thread(const cell& own, const recorder& out,
                                               const stream_maker& place) {
  return std::unique_ptr<neighbour>(new thread_neighbour(own, out, place));
}

}  // namespace sdk
}  // namespace gpusweep
