#include "sdk/cuda/examination/wear.hpp"

#include <algorithm>
#include <atomic>
#include <cmath>

#include "audit/value_profile.hpp"
#include "kernel_spec/contents.hpp"
#include "sdk/cuda/compat.hpp"
#include "sdk/cuda/device.hpp"
#include "sdk/cuda/timers/gate.hpp"
#include "sdk/workload/periodic_cost.hpp"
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

const std::size_t most_runs_of_a_loop = 1000;
const double loop_budget_us = 40000;

// Restoring leaves other data in the cache than a run does, so both are timed after a flush. The
// host is slower after it has made new inputs, so a kernel is queued behind a gate. Host code may
// wait for the device, and only has the flush's time for that.
class cold_timer {
 public:
  double time_us(const rehearsal& trial) {
    const double patience_s = 0.01;
    const instance& on = trial.alone();
    release_persisting_lines();
    GPUSWEEP_CUDA(cudaMemsetAsync(scratch_.get(), 0, bytes_, on.stream()));
    if (gate_ && !trial.played().behaviour().is_host_code)
      gate_->close(on.stream(), patience_s * device().sm_cycles_per_second);
    GPUSWEEP_CUDA(cudaEventRecord(start_.get(), on.stream()));
    on.launch();
    GPUSWEEP_CUDA(cudaEventRecord(stop_.get(), on.stream()));
    if (gate_) gate_->open();
    on.wait();
    return elapsed_us(start_, stop_);
  }

 private:
  std::size_t bytes_ = static_cast<std::size_t>(2 * device().l2_bytes + 1);
  allocation scratch_ = allocate_device(bytes_);
  std::unique_ptr<gate> gate_{launches_wait() ? nullptr : new gate};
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

double clear_ratio(const std::vector<double>& fresh, const std::vector<double>& used) {
  if (!is_slower(fresh, used) && !is_slower(used, fresh)) return 1;
  return fresh[fresh.size() / 2] / used[used.size() / 2];
}

// `renew` gives the fresh contents, and `keep` is done between two runs on used ones.
double cost_of(const rehearsal& trial, const std::function<void()>& renew,
               const std::function<void()>& keep) {
  cold_timer timer;
  std::vector<double> fresh;
  std::vector<double> used;
  const stopwatch watch;
  bool differ = true;
  while (fresh.size() < fewest_pairs ||
         (differ && fresh.size() < most_pairs && watch.elapsed_us() < pairing_budget_us)) {
    renew();
    const double first_us = timer.time_us(trial);
    const auto runs = static_cast<int>(std::min(most_wearing_runs, wearing_budget_us / first_us));
    for (int i = 0; i <= runs; ++i) {
      keep();
      if (i < runs) trial.alone().launch();
    }
    fresh.push_back(first_us);
    used.push_back(timer.time_us(trial));
    std::sort(fresh.begin(), fresh.end());
    std::sort(used.begin(), used.end());
    differ = std::fabs(fresh[fresh.size() / 2] / used[used.size() / 2] - 1) > 0.02;
  }
  return clear_ratio(fresh, used);
}

// A timed loop has hundreds of runs, and may use up in those what a few leave as it was.
double cost_after_long_use(const rehearsal& trial) {
  cold_timer timer;
  const instance& alone = trial.alone();
  const stopwatch watch;
  for (std::size_t runs = 0; runs < most_runs_of_a_loop && watch.elapsed_us() < loop_budget_us;
       ++runs) {
    alone.restore(trial.inputs(), reset_rule::always);
    alone.launch();
  }
  const std::size_t count = watch.elapsed_us() > 2 * loop_budget_us ? fewest_pairs : 5;
  const auto times_with = [&](reset_rule least) -> std::vector<double> {
    std::vector<double> all;
    while (all.size() < count) {
      alone.restore(trial.inputs(), least);
      all.push_back(timer.time_us(trial));
    }
    return all;
  };
  std::vector<double> used = times_with(reset_rule::always);
  std::vector<double> fresh = times_with(reset_rule::if_it_matters);
  for (std::vector<double>* each : {&used, &fresh}) std::sort(each->begin(), each->end());
  return clear_ratio(fresh, used);
}

struct watched_column {
  std::size_t buffer;
  const own_buffer* column;
  std::vector<value_profile> seen;
};

std::vector<watched_column> reals_that_wear(const own_kernel& kernel) {
  std::vector<watched_column> all;
  for (std::size_t i = 0; i < kernel.layout().buffers.size(); ++i) {
    const own_buffer& each = kernel.layout().buffers[i];
    if (each.use != role::inout || each.reset != reset_rule::if_it_matters) continue;
    for (const own_buffer* column : columns_of(each)) {
      if (is_real(column->type.element)) all.push_back({i, column, {}});
    }
  }
  return all;
}

// After one run, half of the runs and all of them. A sum of sums grows fourfold in the second half.
const char* fate_of(const std::vector<value_profile>& seen) {
  const double beyond_sums = 4.5;
  if (seen[2].undefined_share() > seen[0].undefined_share() ||
      (seen[1].largest() > 0 && seen[2].largest() > beyond_sums * seen[1].largest()))
    return " overflows";
  const bool fades = seen[0].largest() > 0 && beyond_sums * seen[2].largest() <= seen[1].largest();
  return fades ? " fades to zero" : "";
}

class rhythm_probe {
 public:
  rhythm_probe(const rehearsal& trial, const subject_behaviour& behaviour)
      : trial_(&trial),
        is_gated_(!behaviour.waits),
        own_(make_stream(
            {behaviour.uses_legacy_stream ? stream_kind::legacy : stream_kind::non_blocking, 0})) {
    take_one();
    times_us_.clear();
    waits_ = 0;
  }

  void go_on(std::size_t most_runs, double most_us) {
    const std::size_t fewest_runs = 9;
    const stopwatch watch;
    while (times_us_.size() < most_runs && waits_ < 4 &&
           (times_us_.size() < fewest_runs || watch.elapsed_us() < most_us))
      take_one();
  }

  const std::vector<double>& times_us() const { return times_us_; }
  int waits() const { return waits_; }

 private:
  void take_one() {
    const double patience_us = 10000;
    trial_->alone().restore(trial_->inputs(), reset_rule::always);
    if (is_gated_) gate_.close(own_.get(), patience_us / 1e6 * device().sm_cycles_per_second);
    GPUSWEEP_CUDA(cudaEventRecord(start_.get(), own_.get()));
    trial_->alone().launch_on(own_.get());
    GPUSWEEP_CUDA(cudaEventRecord(stop_.get(), own_.get()));
    gate_.open();
    GPUSWEEP_CUDA(cudaStreamSynchronize(own_.get()));
    const bool has_waited = is_gated_ && gate_.has_expired();
    waits_ += has_waited ? 1 : 0;
    times_us_.push_back(elapsed_us(start_, stop_) + (has_waited ? patience_us : 0));
  }

  const rehearsal* trial_;
  bool is_gated_;
  owned_stream own_;
  gate gate_;
  event start_ = make_event();
  event stop_ = make_event();
  std::vector<double> times_us_;
  int waits_ = 0;
};

}  // namespace

std::string find_runaway(const rehearsal& trial) {
  std::vector<watched_column> watched = reals_that_wear(trial.played());
  if (watched.empty()) return "";
  const auto run_and_look = [&](int runs) {
    for (int i = 0; i < runs; ++i) {
      trial.alone().restore(trial.inputs(), reset_rule::always);
      trial.run_again();
    }
    trial.alone().inspect([&](const output_reader& read) {
      for (watched_column& each : watched)
        each.seen.push_back(profile_of(*each.column, reader_of(read, each.buffer), false));
    });
  };
  trial.refresh();
  const double once_us = time_us([&] { trial.run_again(); });
  run_and_look(0);
  const auto half = static_cast<int>(std::max(4.0, std::min(128.0, 4000 / once_us)));
  run_and_look(half - 1);
  run_and_look(half);
  for (const watched_column& each : watched) {
    const std::string fate = fate_of(each.seen);
    if (!fate.empty()) return each.column->name + fate;
  }
  return "";
}

double cost_of_fresh_contents(rehearsal& trial) {
  const auto restore = [&trial](reset_rule least) { trial.alone().restore(trial.inputs(), least); };
  trial.refresh();
  const double cost = cost_of(
      trial, [&] { restore(reset_rule::if_it_matters); }, [&] { restore(reset_rule::always); });
  return cost != 1 ? cost : cost_after_long_use(trial);
}

double cost_of_fresh_outputs(rehearsal& trial) {
  const auto restore = [&trial](reset_rule least) { trial.alone().restore(trial.inputs(), least); };
  return cost_of(
      trial, [&] { restore(reset_rule::if_remembered); }, [&] { restore(reset_rule::always); });
}

double cost_of_unseen_inputs(rehearsal& trial, reset_rule least) {
  const double cost = cost_of(
      trial,
      [&] {
        trial.load_usual(unseen_seed());
        trial.alone().forget();
      },
      [&] { trial.alone().restore(trial.inputs(), least); });
  trial.load_usual(0);
  return cost;
}

// Such values come again in any new input, and nothing can empty a function's own memory. So a new
// copy of it sets itself up on one half of the values, and then meets the other half.
bool learns_single_values(rehearsal& trial) {
  if (contents_from_half(trial.layout(), true, 0).empty()) return false;
  cold_timer timer;
  const auto time_on = [&](bool first_half) -> double {
    trial.load(contents_from_half(trial.layout(), first_half, unseen_seed()), usual_paints);
    return timer.time_us(trial);
  };
  // A table for pairs of values takes several inputs to fill.
  const auto settled_time_on = [&](bool first_half) -> double {
    const stopwatch watch;
    for (int i = 0; i == 0 || (i < 16 && watch.elapsed_us() < wearing_budget_us * 10); ++i)
      time_on(first_half);
    return time_on(first_half);
  };
  const int confirmations = 4;
  bool learns = true;
  for (int i = 0; learns && i < confirmations; ++i) {
    const std::shared_ptr<void> renewed = trial.played().renew_host_functions();
    time_on(true);
    const double before_us = settled_time_on(true);
    const double new_us = time_on(false);
    learns = new_us > 1.1 * before_us + 5 && new_us > 1.1 * settled_time_on(false) + 5;
  }
  trial.load_usual(0);
  return learns;
}

std::uint32_t unseen_seed() {
  static std::atomic<std::uint32_t> next(first_unseen_seed);
  return next++;
}

rhythm find_rhythm(const rehearsal& trial, const subject_behaviour& behaviour) {
  trial.refresh();
  rhythm_probe probe(trial, behaviour);
  probe.go_on(1100, 80000);
  std::size_t period = period_of(probe.times_us());
  if (period == 1 && has_spikes(probe.times_us())) {
    probe.go_on(4 * probe.times_us().size(), 1e6);
    period = period_of(probe.times_us());
  }
  return {period, period > 1 && probe.waits() >= 3};
}

}  // namespace sdk
}  // namespace gpusweep
