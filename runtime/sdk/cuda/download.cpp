#include "sdk/cuda/download.hpp"

#include "sdk/cuda/device.hpp"
#include "sdk/workload/verification.hpp"

namespace gpusweep {
namespace sdk {
namespace {

// A TK1 or TX2 doesn't cache pinned memory, so reading it would cost more than the copy saves.
void* shared_buffer() {
  static void* const buffer =
      device().integrated ? nullptr : allocate_pinned(most_bytes_per_read).release();
  return buffer;
}

}  // namespace

downloader::downloader() : pinned_(shared_buffer()) {}

const void* downloader::fetch(const void* from, std::size_t bytes, cudaStream_t on) {
  void* to = pinned_;
  if (to == nullptr || bytes > most_bytes_per_read) {
    pageable_.resize(bytes);
    to = pageable_.data();
  }
  GPUSWEEP_CUDA(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDeviceToHost, on));
  GPUSWEEP_CUDA(cudaStreamSynchronize(on));
  return to;
}

}  // namespace sdk
}  // namespace gpusweep
