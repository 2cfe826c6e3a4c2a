#include <algorithm>

#include "queue_depth.hpp"
#include "sdk/cuda/graph.hpp"
#include "sdk/cuda/workload.hpp"
#include "sdk/cuda/workload_loop.hpp"
#include "sdk/plugin.hpp"

namespace gpusweep {
namespace sdk {
namespace {

// Puts one step of the loop on every stream.
class step_submitter {
 public:
  step_submitter(const cell& cell, workload& work)
      : work_(&work), how_(cell.is("submit", "fused") ? wrapper::fused : wrapper::plain) {
    how_.repeats = static_cast<unsigned>(cell.count("launches_per_step"));
    how_.clear = cell.is("clear", "true");
    if (how_.kind != wrapper::plain) work.plan().require(how_.kind);
    if (!cell.is("submit", "graph")) return;
    work.require_capturable();
    for (const instance& each : work.instances()) {
      graphs_.emplace_back([&](cudaStream_t capturing) { enqueue(each, capturing); });
    }
  }

  void submit() const {
    for (std::size_t i = 0; i < work_->instances().size(); ++i) {
      const instance& each = work_->instances()[i];
      if (graphs_.empty()) {
        enqueue(each, each.stream());
      } else {
        graphs_[i].launch(each.stream());
      }
    }
  }

  double calls_per_stream() const {
    if (how_.kind == wrapper::fused || !graphs_.empty()) return 1;
    std::size_t calls = work_->measured().kernels_per_launch();
    for (const argument& each : work_->measured().descriptor().arguments)
      calls += how_.clear && each.is_output() ? 1 : 0;
    return how_.repeats * static_cast<double>(calls);
  }

 private:
  void enqueue(const instance& each, cudaStream_t on) const {
    const bool fused = how_.kind == wrapper::fused;
    for (unsigned i = 0; i < (fused ? 1 : how_.repeats); ++i) {
      if (how_.clear && !fused) each.clear_outputs_on(on);
      each.launch_on(on, how_);
    }
  }

  workload* work_;
  wrapping how_;
  std::vector<graph> graphs_;
};

struct loop_times {
  std::vector<double> submitting_us;  // of each step
  std::vector<double> host_us;        // the same, with its synchronisation
  double step_us;
};

// The device works off one step in `step_us`, so the host's lead tells how full the queue was.
void record_enqueue_times(const loop_times& loop, double depth_in_steps, double calls,
                          recorder& out) {
  std::vector<double> free;
  std::vector<double> blocked;
  double lead = 0;
  for (std::size_t i = 0; i < loop.host_us.size(); ++i) {
    if (lead >= 0.8 * depth_in_steps) blocked.push_back(loop.submitting_us[i] / calls);
    if (lead + 1 <= 0.5 * depth_in_steps) free.push_back(loop.submitting_us[i] / calls);
    lead = std::max(0.0, lead + 1 - loop.host_us[i] / loop.step_us);
  }
  out.record("enqueue_time", free);
  out.record("blocked_enqueue_time", blocked);
}

}  // namespace

// What each step seems to cost the host, and what it costs in truth.
void measure(const cell& cell, recorder& out) {
  workload work(cell, out);
  const step_submitter step(cell, work);
  const auto steps = static_cast<std::size_t>(cell.count("steps"));
  const std::uint64_t sync_every = cell.count("sync_every");
  loop_times loop = {std::vector<double>(steps), std::vector<double>(steps), 0};

  work.announce_resets(out, steps * cell.count("launches_per_step"));
  work.to_device();
  work.wait();
  out.sample("step_time", [&]() -> double {
    work.restore();
    const stopwatch whole;
    stopwatch watch;
    for (std::size_t i = 0; i < steps; ++i) {
      step.submit();
      loop.submitting_us[i] = watch.elapsed_us();
      if (sync_every > 0 && (i + 1) % sync_every == 0) work.wait();
      loop.host_us[i] = watch.lap_us();
    }
    work.wait();
    return loop.step_us = whole.elapsed_us() / static_cast<double>(steps);
  });
  out.series("host_step_time", loop.host_us);

  if (const unsigned depth = measure_queue_depth(work.instances().front().stream())) {
    out.record("queue_depth", depth);
    // How much of the queue a host function takes isn't known.
    if (!work.behaviour().is_host_code)
      record_enqueue_times(loop, depth / step.calls_per_stream(),
                           step.calls_per_stream() * static_cast<double>(work.instances().size()),
                           out);
  }
  work.to_host();
  work.wait();

  const auto one_step = [&] {
    work.to_device();
    step.submit();
    work.to_host();
    work.wait();
  };
  work.check_timed_outputs();
  work.verify(one_step, static_cast<unsigned>(cell.count("launches_per_step")),
              cell.is("clear", "true"));
}

void offer_loop(const cell& cell, recorder& out, const loop_watcher& watch) {
  offer_workload(cell, out, watch);
}

}  // namespace sdk
}  // namespace gpusweep
