#include <algorithm>
#include <deque>

#include "background.hpp"
#include "sdk/cuda/device.hpp"
#include "sdk/cuda/timers/block_stamps.hpp"
#include "sdk/cuda/workload.hpp"
#include "sdk/cuda/workload_loop.hpp"
#include "sdk/cupti/tracer.hpp"
#include "sdk/plugin.hpp"
#include "support/thread_team.hpp"

namespace gpusweep {
namespace sdk {
namespace {

// Well below the queue's depth, so that no launch blocks.
const std::size_t burst = 256;

struct readings {
  std::vector<double> launch_us;
  std::vector<double> query_us;
  std::vector<double> launches_per_second;  // of each burst
};

// Host threads that each launch their own workload as fast as they can.
class launchers {
 public:
  using action = std::function<void(const instance& on, std::size_t number)>;

  launchers(const cell& cell, const recorder& out)
      : cores_(cell.options().counts("cores")), queries_(cell.is("query", "occupancy")) {
    const bool is_alone = cell.count("host_threads") == 1 && cell.count("background") == 0;
    while (work_.size() < cell.count("host_threads")) {
      work_.emplace_back(cell, out, is_alone ? stream_choice::lasting : stream_choice::fresh);
    }
    if (queries_) work_.front().plan();
    for (workload& each : work_) each.announce_resets(out, burst);
    if (work_.size() > cores_.size()) {
      out.note(concat(work_.size(), " threads share ", cores_.size(),
                      " cores, so some of the contention is for the CPU"));
    }
  }

  std::deque<workload>& work() { return work_; }

  // Each thread launches `count` times, and waits. A stalled thread spoils only its burst's rate.
  void run_burst(std::size_t count, const action& launch, readings& into) {
    const std::size_t first = into.launch_us.size();
    const std::size_t launches = count * work_.size();
    into.launch_us.resize(first + launches);
    if (queries_) into.query_us.resize(first + launches);
    const auto warm_up = [&](std::size_t thread) {
      GPUSWEEP_CUDA(cudaSetDevice(device_index()));
      for (std::size_t i = 0; i < std::min<std::size_t>(1 + count / 16, 32); ++i)
        work_[thread].launch();
      work_[thread].wait();
      work_[thread].restore();
    };
    const double all_us = run_team(work_.size(), cores_, warm_up, [&](std::size_t thread) {
      workload& own = work_[thread];
      for (std::size_t i = 0; i < count; ++i) {
        const std::size_t number = thread * count + i;
        if (queries_) into.query_us[first + number] = time_us([&] { own.plan().blocks_per_sm(); });
        const instance& on = own.instances()[i % own.instances().size()];
        into.launch_us[first + number] = time_us([&] { launch(on, number); });
      }
      own.wait();
    });
    into.launches_per_second.push_back(1e6 * static_cast<double>(launches) / all_us);
  }

 private:
  std::vector<std::uint64_t> cores_;
  bool queries_;
  std::deque<workload> work_;
};

std::size_t launches_per_thread(const settings& options, workload& work) {
  work.launch();
  work.wait();
  const double once_us = time_us([&] {
    work.launch();
    work.wait();
  });
  const auto fit =
      static_cast<std::uint64_t>(static_cast<double>(options.count("budget_ns")) / 1e3 / once_us);
  return static_cast<std::size_t>(
      std::max(options.count("min_samples"), std::min(options.count("max_samples"), fit)));
}

void record_timestamps(const cell& cell, launchers& threads, std::size_t count, recorder& out) {
  workload& first = threads.work().front();
  count = std::min(count, block_stamps::most_launches(first.plan()) / threads.work().size());
  for (const workload& each : threads.work()) {
    if (!block_stamps::can_stamp(each.measured(), count)) return;
  }
  const block_stamps together(first.plan(), count * threads.work().size());
  const block_stamps alone(first.plan(), 1);

  background other(cell.count("background"), first);
  readings unused;
  threads.run_burst(
      count, [&](const instance& on, std::size_t number) { together.launch(on, number); }, unused);
  alone.launch(first.instances().front(), 0);
  first.wait();

  other.end();

  out.record("observed_blocks_per_sm", alone.peak_blocks_per_sm(0));
  const std::vector<interval> kernels = together.kernels();
  const double span = hull(kernels).end - hull(kernels).start;
  if (span > 0) out.record("gpu_busy", 100 * covered(kernels) / span);
}

}  // namespace

// What a launch costs in company, and what the device gets done meanwhile.
void measure(const cell& cell, recorder& out) {
  // A timeline has its own.
  const bool profiles = cell.is("profiler", "cupti") && !out.is_watched();
  const std::unique_ptr<tracer> profiler(profiles ? new tracer(tracer::extent::everything)
                                                  : nullptr);
  launchers threads(cell, out);
  for (workload& each : threads.work()) {
    each.to_device();
    each.wait();
  }
  const std::size_t count = launches_per_thread(cell.options(), threads.work().front());
  const launch_plan* plan = threads.work().front().measured().plan();
  const std::uint64_t bursts = divide_up(count, burst);
  const auto in_burst = static_cast<std::size_t>(divide_up(count, bursts));
  {
    background other(cell.count("background"), threads.work().front());
    const auto launch = [](const instance& on, std::size_t /*number*/) { on.launch(); };
    readings taken;
    out.phase("launch_rate", [&] {
      for (std::uint64_t i = 0; i < bursts; ++i) threads.run_burst(in_burst, launch, taken);
    });
    if (plan != nullptr) out.record("predicted_blocks_per_sm", plan->blocks_per_sm());
    other.end();
    out.record("launch_call", taken.launch_us);
    out.record("query_call", taken.query_us);
    out.record("launch_rate", taken.launches_per_second);
  }
  if (plan != nullptr) record_timestamps(cell, threads, in_burst, out);

  for (workload& each : threads.work()) {
    each.to_host();
    each.wait();
    each.verify([&] { each.run_once(); });
  }
}

void offer_loop(const cell& cell, recorder& out, const loop_watcher& watch) {
  offer_workload(cell, out, watch);
}

}  // namespace sdk
}  // namespace gpusweep
