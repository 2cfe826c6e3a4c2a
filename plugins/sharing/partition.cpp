#include "partition.hpp"

#include "sdk/cuda/device.hpp"
#include "support/toolkit.hpp"

#if CUDART_VERSION >= 12050
#include <cuda.h>
#endif

namespace gpusweep {
namespace sdk {

#if CUDART_VERSION >= 12050
namespace {

template <class... Arguments>
void require(const char* function, Arguments... arguments) {
  if (!driver_library().has(function))
    throw unsupported("a partition needs green contexts, and so a driver for CUDA 12.5 or later");
  const int result = driver_library().call(function, arguments...);
  if (result == 0) return;
  const char* name = "an unknown error";
  driver_library().call("cuGetErrorName", result, &name);
  throw unsupported(concat("the device can't be partitioned so: ", function, " gave ", name));
}

stream_maker streams_on(CUdevResource& sms) {
  CUdevResourceDesc description = nullptr;
  CUgreenCtx context = nullptr;
  require("cuDevResourceGenerateDesc", &description, &sms, 1U);
  require("cuGreenCtxCreate", &context, description, device_index(),
          static_cast<unsigned>(CU_GREEN_CTX_DEFAULT_STREAM));
  return [context](const stream_spec& spec) -> owned_stream {
    if (spec.kind != stream_kind::non_blocking)
      throw unsupported("a partition has only non-blocking streams, and no default stream");
    cudaStream_t made = nullptr;
    require("cuGreenCtxStreamCreate", &made, context, static_cast<unsigned>(CU_STREAM_NON_BLOCKING),
            spec.priority);
    return {made, cudaStreamDestroy};
  };
}

}  // namespace

const partition& partition_with(unsigned least_sms) {
  static std::map<unsigned, partition> known;
  if (known.count(least_sms) != 0) return known.at(least_sms);
  const auto too_many = [&] {
    return unsupported(concat("a partition of ", least_sms, " SMs leaves none of the device's ",
                              device().sm_count, " to the neighbour"));
  };
  if (least_sms >= device().sm_count) throw too_many();
  CUdevResource all = {};
  CUdevResource first = {};
  CUdevResource rest = {};
  unsigned groups = 1;
  require("cuDeviceGetDevResource", device_index(), &all, CU_DEV_RESOURCE_TYPE_SM);
  require("cuDevSmResourceSplitByCount", &first, &groups, &all, &rest, 0U, least_sms);
  if (groups == 0 || rest.sm.smCount == 0) throw too_many();
  const partition made = {first.sm.smCount, streams_on(first), streams_on(rest)};
  return known.emplace(least_sms, made).first->second;
}
#else
const partition& partition_with(unsigned /*least_sms*/) {
  throw unsupported("a partition needs green contexts, and so CUDA 12.5 or later");
}
#endif

}  // namespace sdk
}  // namespace gpusweep
