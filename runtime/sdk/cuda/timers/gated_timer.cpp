#include "sdk/cuda/timers/gated_timer.hpp"

#include <algorithm>
#include <cmath>

#include "sdk/cuda/device.hpp"
#include "sdk/cuda/examination/host_code_behaviour.hpp"

namespace gpusweep {
namespace sdk {
namespace {

// The events' own cost differs by up to 0.2 us from one stream and pair of events to the next. So a
// lone kernel takes its samples on this many in turn, rather than all on whichever it drew.
const std::size_t routes_of_lone_kernel = 32;

}  // namespace

gated_timer::gated_timer(workload& work) : work_(&work) {
  std::vector<cudaStream_t> own;
  for (const instance& each : work.instances()) own.push_back(each.stream());
  add_route(own);
  // Host code may do on each new stream what it does on its first call.
  const std::size_t routes =
      work.has_plain_stream() && !work.behaviour().is_host_code ? routes_of_lone_kernel : 1;
  while (routes_.size() < routes) {
    stand_ins_.push_back(make_stream({stream_kind::non_blocking, 0}));
    add_route({stand_ins_.back().get()});
  }
  // A first launch may wait for the device, which behind the gate would never end.
  work.to_device();
  work.launch();
  work.wait();
}

void gated_timer::add_route(const std::vector<cudaStream_t>& streams) {
  route made = {make_event(), streams, {}};
  while (made.stops.size() < streams.size()) made.stops.push_back(make_event());
  routes_.push_back(std::move(made));
}

double gated_timer::time_kernels_us() {
  const double took_us = time_along(
      routes_[samples_++ % routes_.size()],
      [this](std::size_t i, cudaStream_t on) { work_->instances()[i].launch_on(on); }, HUGE_VAL);
  gate_.require_held();
  if (work_->behaviour().is_host_code && unfinished_work_us() > took_us / 20) ++unfinished_samples_;
  return took_us;
}

void gated_timer::require_whole_work() const {
  if (samples_ > 4 && 2 * unfinished_samples_ > samples_) throw unsupported(stray_work);
}

double gated_timer::time_us(const enqueuer& enqueue, double patience_seconds) {
  const double took_us =
      time_along(routes_.front(), enqueue, patience_seconds * device().sm_cycles_per_second);
  return gate_.has_expired() ? std::nan("") : took_us;
}

double gated_timer::time_along(const route& along, const enqueuer& enqueue, double most_cycles) {
  const std::vector<cudaStream_t>& streams = along.streams;
  if (!work_->behaviour().waits) gate_.close(streams.front(), most_cycles);
  GPUSWEEP_CUDA(cudaEventRecord(along.start.get(), streams.front()));
  for (std::size_t i = 1; i < streams.size(); ++i)
    GPUSWEEP_CUDA(cudaStreamWaitEvent(streams[i], along.start.get(), 0));
  // Streams share hardware queues, where an event between two kernels would serialise them.
  for (std::size_t i = 0; i < streams.size(); ++i) enqueue(i, streams[i]);
  for (std::size_t i = 0; i < streams.size(); ++i)
    GPUSWEEP_CUDA(cudaEventRecord(along.stops[i].get(), streams[i]));
  gate_.open();
  for (cudaStream_t each : streams) GPUSWEEP_CUDA(cudaStreamSynchronize(each));

  double longest = 0;
  for (const event& stop : along.stops) longest = std::max(longest, elapsed_us(along.start, stop));
  return longest;
}

}  // namespace sdk
}  // namespace gpusweep
