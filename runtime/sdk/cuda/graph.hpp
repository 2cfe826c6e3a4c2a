#pragma once

#include <functional>

#include "sdk/cuda/handles.hpp"

namespace gpusweep {
namespace sdk {

// What `enqueue` puts on a stream, captured once and launched as a whole.
class graph {
 public:
  // Throws `unsupported` on a toolkit without graphs.
  explicit graph(const std::function<void(cudaStream_t)>& enqueue);

  void launch(cudaStream_t stream) const;

 private:
  owner<void> executable_;
};

}  // namespace sdk
}  // namespace gpusweep
