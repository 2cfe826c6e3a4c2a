#include "sdk/cuda/graph.hpp"

#include "sdk/cuda/compat.hpp"
#include "sdk/cuda/device.hpp"
#include "sdk/workload/features.hpp"
#include "support/failure.hpp"

namespace gpusweep {
namespace sdk {

graph::graph(const std::function<void(cudaStream_t)>& enqueue) {
  require_graphs(device());
  // On a stream of its own, since the legacy stream can't be captured.
  const owned_stream capturing = make_stream({stream_kind::non_blocking, 0});
  executable_ = owner<void>(capture_graph(capturing.get(), enqueue), destroy_graph);
}

void graph::launch(cudaStream_t stream) const {
  launch_graph(executable_.get(), stream);
}

}  // namespace sdk
}  // namespace gpusweep
