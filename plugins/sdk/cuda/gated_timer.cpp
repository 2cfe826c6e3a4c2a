#include "sdk/cuda/gated_timer.hpp"

#include <algorithm>

namespace gpusweep {
namespace sdk {

gated_timer::gated_timer(workload& work) : work_(&work), start_(make_event()) {
  for (std::size_t i = 0; i < work.instances().size(); ++i) stops_.push_back(make_event());
  // A first launch may wait for the device, which behind the gate would never end.
  work.to_device();
  work.launch();
  work.wait();
}

double gated_timer::time_kernels_us() {
  std::vector<instance>& instances = work_->instances();
  gate_.close(instances.front().stream());
  GPUSWEEP_CUDA(cudaEventRecord(start_.get(), instances.front().stream()));
  for (std::size_t i = 1; i < instances.size(); ++i) {
    GPUSWEEP_CUDA(cudaStreamWaitEvent(instances[i].stream(), start_.get(), 0));
  }
  // Streams share hardware queues, where an event between two kernels would serialise them.
  work_->launch();
  for (std::size_t i = 0; i < instances.size(); ++i) {
    GPUSWEEP_CUDA(cudaEventRecord(stops_[i].get(), instances[i].stream()));
  }
  gate_.open();
  work_->wait();
  gate_.require_held();

  double longest = 0;
  for (const event& stop : stops_) longest = std::max(longest, elapsed_us(start_, stop));
  return longest;
}

}  // namespace sdk
}  // namespace gpusweep
