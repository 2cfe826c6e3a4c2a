#pragma once

#include <vector>

#include "sdk/cuda/handles.hpp"

namespace gpusweep {
namespace sdk {

// Brings pieces of device memory to the host, to be verified. All share one pinned buffer, which
// fills several times as fast as pageable memory.
class downloader {
 public:
  // The first allocates that buffer, so make it while the device is idle.
  downloader();

  // Waits for the copy. The bytes last until any downloader's next call.
  const void* fetch(const void* from, std::size_t bytes, cudaStream_t on);

 private:
  void* pinned_;
  std::vector<unsigned char> pageable_;
};

}  // namespace sdk
}  // namespace gpusweep
