#include "background.hpp"

#include <thread>

#include "sdk/cuda/device.hpp"
#include "support/failure.hpp"

namespace gpusweep {
namespace sdk {

background::background(std::uint64_t percent, const workload& beside)
    : stream_(make_stream({stream_kind::non_blocking, 0})) {
  const auto warps = static_cast<unsigned>(device().threads_per_sm * percent / 100 / 32);
  if (warps == 0) return;
  const unsigned blocks_per_sm = (warps + 31) / 32;
  const unsigned threads = warps / blocks_per_sm * 32;
  const unsigned left = device().threads_per_sm - blocks_per_sm * threads;
  if (beside.plan().shape().threads.volume() > left) {
    throw unsupported(
        concat("the background leaves ", left, " threads on an SM, too few for one block"));
  }
  // An idle device deals blocks to its SMs in turn.
  hold_.occupy(stream_.get(), blocks_per_sm * device().sm_count, threads);
  running_ = true;
  std::this_thread::sleep_for(std::chrono::milliseconds(1));  // until its blocks are in place
}

void background::end() {
  if (!running_) return;
  hold_.open();
  GPUSWEEP_CUDA(cudaStreamSynchronize(stream_.get()));
  hold_.require_held();
}

}  // namespace sdk
}  // namespace gpusweep
