#include "sdk/cuda/timers/block_stamps.hpp"

#include <algorithm>

#include "sdk/cuda/timers/device_clock.hpp"
#include "support/failure.hpp"

namespace gpusweep {
namespace sdk {
namespace {

// From a nearby origin, since a double can't hold the timer's nanoseconds since 1970.
interval interval_of(const block_stamp& stamp, const block_stamp& origin) {
  return {static_cast<double>(static_cast<std::int64_t>(stamp.start - origin.start)),
          static_cast<double>(static_cast<std::int64_t>(stamp.end - origin.start))};
}

}  // namespace

std::size_t block_stamps::most_launches(const launch_plan& plan) {
  return static_cast<std::size_t>((std::uint64_t(1) << 21U) / plan.blocks_per_launch());
}

bool block_stamps::can_stamp(const subject& measured, std::size_t launches) {
  const launch_plan* plan = measured.plan();
  if (plan == nullptr || launches == 0 || launches > most_launches(*plan)) return false;
  try {
    plan->require(wrapper::stamped);
  } catch (const unsupported&) {
    return false;
  }
  return true;
}

block_stamps::block_stamps(const launch_plan& plan, std::size_t launches)
    : blocks_(static_cast<std::size_t>(plan.blocks_per_launch())),
      first_blocks_(static_cast<std::size_t>(plan.shape().blocks.volume())),
      launches_(launches),
      stamps_(allocate_device(blocks_ * launches * sizeof(block_stamp))) {}

void block_stamps::launch(const instance& on, std::size_t number) const {
  wrapping stamped(wrapper::stamped);
  stamped.stamps = static_cast<block_stamp*>(stamps_.get()) + number * blocks_;
  on.launch(stamped);
}

std::vector<block_stamp> block_stamps::read() const {
  std::vector<block_stamp> all(blocks_ * launches_);
  GPUSWEEP_CUDA(cudaMemcpy(all.data(), stamps_.get(), all.size() * sizeof(block_stamp),
                           cudaMemcpyDeviceToHost));
  return all;
}

std::vector<interval> block_stamps::kernels() const {
  const std::vector<block_stamp> all = read();
  std::vector<interval> spans(launches_);
  std::vector<interval> parts(blocks_);
  for (std::size_t number = 0; number < launches_; ++number) {
    for (std::size_t i = 0; i < blocks_; ++i)
      parts[i] = interval_of(all[number * blocks_ + i], all.front());
    spans[number] = hull(parts);
  }
  return spans;
}

std::vector<block_span> block_stamps::blocks() const {
  const std::vector<block_stamp> all = read();
  const double first = hull(kernels()).start;
  const double rate = calibrated_clock().ticks_per_ns;
  std::vector<block_span> spans;
  spans.reserve(all.size());
  for (const block_stamp& each : all) {
    const interval ticks = interval_of(each, all.front());
    spans.push_back({(ticks.start - first) / rate, (ticks.end - first) / rate, each.sm});
  }
  return spans;
}

unsigned block_stamps::peak_blocks_per_sm(std::size_t number) const {
  const std::vector<block_stamp> all = read();
  std::map<std::uint64_t, std::vector<interval>> by_sm;
  for (std::size_t i = number * blocks_; i < number * blocks_ + first_blocks_; ++i)
    by_sm[all[i].sm].push_back(interval_of(all[i], all.front()));
  unsigned peak = 0;
  for (const auto& sm : by_sm) peak = std::max(peak, peak_overlap(sm.second));
  return peak;
}

}  // namespace sdk
}  // namespace gpusweep
