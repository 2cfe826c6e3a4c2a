#include "sdk/workload/stream_layout.hpp"

#include "support/failure.hpp"

namespace gpusweep {
namespace sdk {

std::vector<stream_spec> resolve_streams(const cell& cell, const device_facts& device) {
  if (cell.is("streams", "default")) return {{stream_kind::legacy, 0}};
  const auto count = static_cast<int>(cell.count("streams"));
  const bool staggered = cell.is("priorities", "staggered");

  if (cell.is("stream_kind", "per_thread")) {
    if (!device.per_thread_stream) throw unsupported("the per-thread stream came with CUDA 7");
    if (count > 1) throw unsupported("CUDA gives a host thread only one per-thread stream");
    if (staggered) throw unsupported("CUDA can't change the per-thread stream's priority");
    return {{stream_kind::per_thread, 0}};
  }

  const int levels = device.lowest_priority - device.highest_priority + 1;
  if (staggered && levels < 2) throw unsupported("the device has no stream priorities");
  const stream_kind kind =
      cell.is("stream_kind", "blocking") ? stream_kind::blocking : stream_kind::non_blocking;
  std::vector<stream_spec> streams;
  streams.reserve(static_cast<std::size_t>(count));
  for (int i = 0; i < count; ++i) {
    streams.push_back({kind, staggered ? device.highest_priority + i % levels : 0});
  }
  return streams;
}

}  // namespace sdk
}  // namespace gpusweep
