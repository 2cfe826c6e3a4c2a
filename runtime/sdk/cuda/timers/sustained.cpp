#include "sdk/cuda/timers/sustained.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <sstream>
#include <thread>

#include "sdk/api/observer.hpp"
#include "sdk/cuda/device.hpp"
#include "sdk/workload/slowdown.hpp"
#include "support/strings.hpp"

namespace gpusweep {
namespace sdk {
namespace {

const char* const load_memo = "load";

// Shorter kernels leave the device idle for much of the time.
const double least_run_us = 20;

struct load {
  std::string family;  // cells of one family differ in their sizes and grids, but not in their data
  double bytes_per_us = 0;
  double flops_per_us = 0;
  double runs_per_us = 0;
  bool is_heavy = false;

  slowdown::patience patience(bool is_stated) const {
    if (is_stated) return slowdown::patience::to_the_end;
    return is_heavy ? slowdown::patience::for_heavy_load : slowdown::patience::brief;
  }

  bool is_about_as_light_as(const load& other) const {
    const double about = 1.2;
    return bytes_per_us <= about * other.bytes_per_us &&
           flops_per_us <= about * other.flops_per_us &&
           (bytes_per_us > 0 || flops_per_us > 0 || runs_per_us <= about * other.runs_per_us);
  }
};

// A device draws more for data in which more bits change, so what the inputs hold is part of it.
std::size_t family_of(const cell& cell, const kernel_descriptor& kernel) {
  std::string all = cell.text("kernel");
  for (const auto& each : cell.options().all()) {
    if (starts_with(each.first, "definition.")) all += each.second;
  }
  for (const argument& each : kernel.arguments)
    all += concat(each.name, name_of(each.type), each.kind_of_contents);
  return std::hash<std::string>()(all);
}

// Runs the loop without pause, and gives the time of a run in each stretch.
class steady_loop {
 public:
  explicit steady_loop(const loop& turn) : turn_(&turn) {
    stretch();
    runs_ = static_cast<int>(std::ceil(slowdown::stretch_us / stretch()));
  }

  double stretch() const {
    return time_us([&] {
             for (int i = 0; i < runs_; ++i) turn_->repeat();
             turn_->drain();
           }) /
           runs_;
  }

  int runs() const { return runs_; }

 private:
  const loop* turn_;
  int runs_ = 1;
};

// So that what is measured next starts as it would have.
void cool_down(const steady_loop& busy, double burst_us) {
  for (int i = 0; i < 8; ++i) {
    std::this_thread::sleep_for(std::chrono::milliseconds(250));
    if (busy.stretch() < 1.02 * burst_us) return;
  }
}

}  // namespace

void describe_load(const cell& cell, workload& work, double run_us, const recorder& out) {
  const launch_plan* plan = work.measured().plan();
  const bool fills_device =
      plan == nullptr ||
      2 * plan->blocks_per_launch() * work.instances().size() >= device().sm_count;
  // It waits for the bus.
  const bool is_starved = work.mode() == memory_mode::zero_copy && !device().integrated;
  out.remember(load_memo, run_us < least_run_us || !fills_device || is_starved
                              ? ""
                              : concat(family_of(cell, work.measured().descriptor()), ' ',
                                       work.bytes() / run_us, ' ', work.flops() / run_us, ' ',
                                       1 / run_us, ' ', work.measured().may_use_tensor_cores()));
}

void observe_sustained(const cell& cell, recorder& out) {
  static std::multimap<std::string, load> harmless;
  const bool is_stated = cell.options().has("stated");
  load own;
  std::istringstream(out.recall(load_memo)) >> own.family >> own.bytes_per_us >> own.flops_per_us >>
      own.runs_per_us >> own.is_heavy;
  const auto known = harmless.equal_range(own.family);
  if (!is_stated &&
      (own.family.empty() ||
       std::any_of(known.first, known.second, [&](const std::pair<const std::string, load>& each) {
         return own.is_about_as_light_as(each.second);
       })))
    return;
  watch_loop(cell, out, [&](const loop& turn) {
    if (!turn.repeat && is_stated)
      throw unsupported("runs can't follow each other with `cache: cold`, or with a reset buffer");
    if (!turn.repeat) return;
    const steady_loop busy(turn);
    // A light kernel's loop may be the slower for other reasons, such as a host that can't keep up.
    slowdown seen(own.patience(is_stated), own.is_heavy ? 1 / own.runs_per_us : HUGE_VAL);
    while (!seen.is_settled()) seen.add(busy.stretch(), busy.runs());
    if (is_stated || seen.has_slowed()) out.record("sustained_time", seen.late_times_us());
    if (seen.has_slowed()) cool_down(busy, seen.burst_us());
    if (!seen.has_slowed()) harmless.emplace(own.family, own);
  });
}

}  // namespace sdk
}  // namespace gpusweep
