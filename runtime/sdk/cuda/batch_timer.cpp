#include "sdk/cuda/batch_timer.hpp"

#include <algorithm>
#include <cmath>

#include "sdk/cuda/device.hpp"
#include "sdk/cuda/gate.hpp"
#include "sdk/cuda/graph.hpp"

namespace gpusweep {
namespace sdk {
namespace {

// An event is good to a tenth of a microsecond, which is little beside this.
const double enough_us = 200;
const double most_launches = 32;

// A gate must not have a full queue behind it.
const double most_kernels = 256;
const double patience_seconds = 0.1;

// So many launches on each stream, as a graph for each.
class batch {
 public:
  batch(workload& work, int launches) : work_(&work) {
    for (const instance& each : work.instances()) {
      graphs_.emplace_back([&](cudaStream_t capturing) {
        for (int i = 0; i < launches; ++i) each.launch_on(capturing);
      });
      stops_.push_back(make_event());
    }
  }

  // A graph's first launch also uploads it.
  void warm_up() const {
    launch();
    work_->wait();
  }

  // NaN if the host couldn't queue it all behind the gate.
  double time_us(gate& hold) const {
    const std::vector<instance>& all = work_->instances();
    hold.close(all.front().stream(), patience_seconds * device().sm_cycles_per_second);
    GPUSWEEP_CUDA(cudaEventRecord(start_.get(), all.front().stream()));
    for (std::size_t i = 1; i < all.size(); ++i)
      GPUSWEEP_CUDA(cudaStreamWaitEvent(all[i].stream(), start_.get(), 0));
    launch();
    for (std::size_t i = 0; i < all.size(); ++i)
      GPUSWEEP_CUDA(cudaEventRecord(stops_[i].get(), all[i].stream()));
    hold.open();
    work_->wait();
    double longest = 0;
    for (const event& stop : stops_) longest = std::max(longest, elapsed_us(start_, stop));
    return hold.has_expired() ? std::nan("") : longest;
  }

 private:
  void launch() const {
    for (std::size_t i = 0; i < graphs_.size(); ++i)
      graphs_[i].launch(work_->instances()[i].stream());
  }

  workload* work_;
  std::vector<graph> graphs_;
  event start_ = make_event();
  std::vector<event> stops_;
};

int launches_for(workload& work, double once_us) {
  const auto kernels =
      static_cast<double>(work.instances().size() * work.measured().kernels_per_launch());
  const double most = std::min(most_launches, std::floor(most_kernels / kernels));
  return static_cast<int>(std::max(1.0, std::min(most, std::round(enough_us / once_us))));
}

}  // namespace

std::vector<double> batch_times_us(workload& work, double once_us, const settings& options) {
  const subject_habits& habits = work.habits();
  if (!device().graphs || habits.waits || habits.uses_legacy_stream || !habits.resets.empty())
    return {};
  const int launches = launches_for(work, once_us);
  std::vector<batch> batches;
  try {
    batches.emplace_back(work, launches);
    batches.emplace_back(work, 2 * launches);
  } catch (const std::exception&) {
    return {};  // it does something that a graph can't hold
  }

  // Beside a long kernel the upload is nothing, and further samples would only cost time.
  const double affordable =
      static_cast<double>(options.count("budget_ns")) / 1e3 / (1.5 * launches * once_us);
  const auto wanted = static_cast<std::size_t>(
      std::max(1.0, std::min(affordable, static_cast<double>(options.count("min_samples")))));
  if (once_us < 25 * enough_us) {
    for (const batch& each : batches) each.warm_up();
  }

  // The two take turns, and each time gives a slope with the one before it.
  gate hold;
  std::vector<double> slopes;
  double last = batches[0].time_us(hold);
  for (std::size_t i = 1; i <= wanted && !std::isnan(last); ++i) {
    const double now = batches[i % 2].time_us(hold);
    const double slope = (i % 2 == 1 ? now - last : last - now) / launches;
    if (slope > 0) slopes.push_back(slope);
    last = now;
  }
  return slopes;
}

}  // namespace sdk
}  // namespace gpusweep
