#include "sdk/cuda/timers/batch_timer.hpp"

#include <algorithm>
#include <cmath>

#include "sdk/cuda/device.hpp"
#include "sdk/cuda/graph.hpp"

namespace gpusweep {
namespace sdk {
namespace {

// An event is good to a tenth of a microsecond, which is little beside this.
const double enough_us = 100;
const double most_launches = 32;

// A slope from fewer launches is up to 0.2 us off, which only a long kernel can ignore.
const double few_launches = 4;
const double long_kernel_us = 150;

// Beside this, a graph's upload is nothing.
const double very_long_kernel_us = 5000;

// A gate must not have a full queue behind it.
const double most_kernels = 256;
const double patience_seconds = 0.1;

// So many launches on each stream, as a graph for each.
class batch {
 public:
  batch(workload& work, int launches) {
    for (const instance& each : work.instances()) {
      graphs_.emplace_back([&](cudaStream_t capturing) {
        for (int i = 0; i < launches; ++i) each.launch_on(capturing);
      });
    }
  }

  // A graph's first launch also uploads it.
  void warm_up(workload& work) const {
    for (std::size_t i = 0; i < graphs_.size(); ++i)
      graphs_[i].launch(work.instances()[i].stream());
    work.wait();
  }

  double time_us(gated_timer& timer) const {
    return timer.time_us([this](std::size_t i, cudaStream_t on) { graphs_[i].launch(on); },
                         patience_seconds);
  }

 private:
  std::vector<graph> graphs_;
};

int launches_for(workload& work, double once_us) {
  const auto kernels =
      static_cast<double>(work.instances().size() * work.measured().kernels_per_launch());
  const double most = std::min(most_launches, std::floor(most_kernels / kernels));
  const double wanted =
      once_us < long_kernel_us ? std::max(few_launches, std::round(enough_us / once_us)) : 1;
  return static_cast<int>(std::max(1.0, std::min(most, wanted)));
}

}  // namespace

std::vector<double> batch_times_us(workload& work, gated_timer& timer, double once_us,
                                   const settings& options) {
  const subject_behaviour& behaviour = work.behaviour();
  if (!device().graphs || behaviour.waits || behaviour.uses_legacy_stream ||
      !behaviour.resets.empty() || behaviour.period > 1)
    return {};
  const int launches = launches_for(work, once_us);
  std::vector<batch> batches;
  try {
    batches.emplace_back(work, launches);
    batches.emplace_back(work, 2 * launches);
  } catch (const std::exception&) {
    return {};  // it does something that a graph can't hold
  }

  // Of a long kernel, further samples would only cost time.
  const double affordable =
      static_cast<double>(options.count("budget_ns")) / 1e3 / (1.5 * launches * once_us);
  const auto enough = static_cast<double>(options.has("brief") ? 3 : options.count("min_samples"));
  const auto wanted = static_cast<std::size_t>(std::max(1.0, std::min(affordable, enough)));
  if (once_us < very_long_kernel_us) {
    for (const batch& each : batches) each.warm_up(work);
  }

  // The two take turns, and each time gives a slope with the one before it.
  std::vector<double> slopes;
  double last = batches[0].time_us(timer);
  for (std::size_t i = 1; i <= wanted && !std::isnan(last); ++i) {
    const double now = batches[i % 2].time_us(timer);
    const double slope = (i % 2 == 1 ? now - last : last - now) / launches;
    if (slope > 0) slopes.push_back(slope);
    last = now;
  }
  return slopes;
}

}  // namespace sdk
}  // namespace gpusweep
