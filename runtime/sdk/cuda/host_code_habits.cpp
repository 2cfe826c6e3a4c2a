#include "sdk/cuda/host_code_habits.hpp"

#include "sdk/cuda/device.hpp"
#include "sdk/cuda/gate.hpp"
#include "support/failure.hpp"
#include "support/stopwatch.hpp"

namespace gpusweep {
namespace sdk {
namespace {

// A stalled host can fake each of these signs, but hardly every time.
const int attempts = 3;

// Longer than an idle device takes to answer.
const double prompt_us = 2000;

class observer_of_calls {
 public:
  explicit observer_of_calls(const rehearsal& trial)
      : trial_(&trial),
        patience_cycles_((5 * prompt_us + 2 * time_us([&] { run_on(nullptr); })) / 1e6 *
                         device().sm_cycles_per_second) {}

  void run_on(cudaStream_t stream) const {
    trial_->refresh();
    trial_->alone().launch_on(stream);
    GPUSWEEP_CUDA(cudaDeviceSynchronize());
  }

  // Work on the legacy stream waits for one blocking stream, and holds up every other.
  bool touches_legacy_stream(cudaStream_t given) {
    const owned_stream held = make_stream({stream_kind::blocking, 0});
    const owned_stream other = make_stream({stream_kind::blocking, 0});
    const event marker = make_event(cudaEventDisableTiming);
    bool was_held_up = false;
    const bool never_went_ahead = holds_every_time([&]() -> bool {
      gate_.close(held.get(), patience_cycles_);
      trial_->alone().launch_on(given);
      GPUSWEEP_CUDA(cudaEventRecord(marker.get(), other.get()));
      const stopwatch watch;
      while (cudaEventQuery(marker.get()) == cudaErrorNotReady) {
        if (watch.elapsed_us() < prompt_us) continue;
        was_held_up = true;
        return true;
      }
      // Once the gate has given up, the attempt shows nothing.
      return gate_.has_expired();
    });
    return never_went_ahead && was_held_up;
  }

  bool leaves_work_elsewhere(cudaStream_t given) {
    return holds_every_time([&]() -> bool {
      trial_->alone().launch_on(given);
      GPUSWEEP_CUDA(cudaStreamSynchronize(given));
      const double first_us = time_us([] { cudaDeviceSynchronize(); });
      return first_us > 10 + 3 * time_us([] { cudaDeviceSynchronize(); });
    });
  }

  bool waits(cudaStream_t given) {
    return holds_every_time([&]() -> bool {
      gate_.close(given, patience_cycles_);
      trial_->alone().launch_on(given);
      return gate_.has_expired();
    });
  }

 private:
  bool holds_every_time(const std::function<bool()>& sign) {
    for (int i = 0; i < attempts; ++i) {
      trial_->refresh();
      const bool holds = sign();
      gate_.open();
      GPUSWEEP_CUDA(cudaDeviceSynchronize());
      if (!holds) return false;
    }
    return true;
  }

  const rehearsal* trial_;
  double patience_cycles_;
  gate gate_;
};

}  // namespace

void observe_host_code(const rehearsal& trial, subject_habits& habits) {
  observer_of_calls calls(trial);
  const owned_stream own = make_stream({stream_kind::non_blocking, 0});
  if (!habits.uses_legacy_stream) {
    calls.run_on(own.get());
    habits.uses_legacy_stream =
        calls.touches_legacy_stream(own.get()) || calls.leaves_work_elsewhere(own.get());
  }
  if (habits.uses_legacy_stream) {
    if (calls.leaves_work_elsewhere(nullptr)) {
      throw unsupported(
          "the function leaves work running on a stream of its own, so its end can't be timed; "
          "make the stream that it is given wait for that one");
    }
    habits.notes.emplace_back(
        "the function uses the default stream, so it runs there whatever `streams` says");
  }
  habits.waits = calls.waits(habits.uses_legacy_stream ? nullptr : own.get());
  if (habits.waits) {
    habits.notes.emplace_back(
        "the function waits for the device, or frees memory, so its time includes the host's part");
  }
}

}  // namespace sdk
}  // namespace gpusweep
