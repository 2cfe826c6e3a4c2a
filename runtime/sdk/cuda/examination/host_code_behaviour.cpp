#include "sdk/cuda/examination/host_code_behaviour.hpp"

#include "sdk/cuda/device.hpp"
#include "sdk/cuda/graph.hpp"
#include "sdk/cuda/timers/gate.hpp"
#include "support/failure.hpp"
#include "support/stopwatch.hpp"
#include "support/strings.hpp"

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
        run_us_(time_us([&] { run_on(nullptr); })),
        patience_cycles_((5 * prompt_us + 2 * run_us_) / 1e6 * device().sm_cycles_per_second) {}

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

  // Behind a gate, as it is timed, work elsewhere doesn't hold up what is on the stream.
  bool leaves_work_elsewhere(cudaStream_t given, bool is_gated) {
    return holds_every_time([&]() -> bool {
      if (is_gated) gate_.close(given, patience_cycles_);
      trial_->alone().launch_on(given);
      gate_.open();
      GPUSWEEP_CUDA(cudaStreamSynchronize(given));
      return unfinished_work_us() > 0;
    });
  }

  // A graph must end on the stream on which it began, and the driver tells if this one doesn't.
  bool forks_for_good() const {
    try {
      const graph captured([&](cudaStream_t capturing) { trial_->alone().launch_on(capturing); });
    } catch (const std::runtime_error& refusal) {
      return contains(refusal.what(), "cudaErrorStreamCaptureUnjoined");
    }
    return false;
  }

  // Whether it writes while its stream is held back. A look that has to wait for the gate, as from
  // a stream in the same hardware queue, shows nothing.
  bool starts_early(cudaStream_t given) {
    for (int i = 0; i < attempts; ++i) {
      const owned_stream other = make_stream({stream_kind::non_blocking, 0});
      trial_->refresh();
      if (!trial_->is_untouched(other.get())) return false;
      gate_.close(given, 2 * patience_cycles_);
      trial_->alone().launch_on(given);
      for (const stopwatch watch; watch.elapsed_us() < run_us_;) {
      }
      const bool has_written = !trial_->is_untouched(other.get());
      const bool was_held = !gate_.has_expired();
      gate_.open();
      GPUSWEEP_CUDA(cudaDeviceSynchronize());
      if (was_held) return has_written;
    }
    return false;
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
  double run_us_;
  double patience_cycles_;
  gate gate_;
};

}  // namespace

const char* const stray_work =
    "the function leaves work running on a stream of its own, so its end can't be timed; make the "
    "stream that it is given wait for that one";

double unfinished_work_us() {
  const double first_us = time_us([] { cudaDeviceSynchronize(); });
  const double idle_us = time_us([] { cudaDeviceSynchronize(); });
  return first_us > 10 + 3 * idle_us ? first_us - idle_us : 0;
}

void observe_host_code(const rehearsal& trial, subject_behaviour& behaviour) {
  observer_of_calls calls(trial);
  const owned_stream own = make_stream({stream_kind::non_blocking, 0});
  if (!behaviour.uses_legacy_stream) {
    calls.run_on(own.get());
    behaviour.uses_legacy_stream = calls.touches_legacy_stream(own.get());
  }
  if (!behaviour.uses_legacy_stream) {
    const bool waits = calls.waits(own.get());
    if (!waits && calls.forks_for_good()) throw unsupported(stray_work);
    // The legacy stream waits for the other blocking ones.
    behaviour.uses_legacy_stream = calls.leaves_work_elsewhere(own.get(), false) ||
                                   (!waits && calls.leaves_work_elsewhere(own.get(), true));
    behaviour.waits = waits;
  }
  if (behaviour.uses_legacy_stream) {
    behaviour.waits = calls.waits(nullptr);
    if (calls.leaves_work_elsewhere(nullptr, false) ||
        (!behaviour.waits && calls.leaves_work_elsewhere(nullptr, true)))
      throw unsupported(stray_work);
    behaviour.notes.emplace_back(
        "the function uses the default stream, so it runs there whatever `streams` says");
  }
  if (behaviour.waits) {
    behaviour.notes.emplace_back(
        "the function waits for the device, or frees memory, so its time includes the host's part");
  } else if (calls.starts_early(behaviour.uses_legacy_stream ? nullptr : own.get())) {
    behaviour.waits = true;
    behaviour.notes.emplace_back(
        "the function starts work without waiting for its stream, so its time includes the host's "
        "part");
  }
}

}  // namespace sdk
}  // namespace gpusweep
