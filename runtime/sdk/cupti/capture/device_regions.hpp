#pragma once

#include "sdk/cupti/capture/driver_calls.hpp"

#ifdef GPUSWEEP_HAS_CAPTURE
#include <functional>
#include <memory>
#include <string>

#include "protocol/capture.hpp"

namespace gpusweep {
namespace sdk {

// A region of the program's own, and how to read what it holds now.
struct live_region {
  protocol::captured_region described;
  std::function<std::string()> read;
  bool is_mapped = false;
};

// Reads on a stream of its own, so it waits for none of the program's. All throw
// std::runtime_error.
class device_regions {
 public:
  device_regions();

  live_region memory(CUdeviceptr start, std::size_t bytes) const;
  live_region texture(CUtexObject handle) const;
  live_region surface(CUsurfObject handle) const;

 private:
  live_region resource(const CUDA_RESOURCE_DESC& given) const;
  live_region array(CUarray handle) const;

  std::shared_ptr<CUstream_st> stream_;
};

}  // namespace sdk
}  // namespace gpusweep
#endif
