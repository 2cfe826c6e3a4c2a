#pragma once

#include <memory>
#include <vector>

#include "kernel_spec/pipeline.hpp"
#include "sdk/cuda/check.hpp"
#include "sdk/cuda/handles.hpp"

namespace gpusweep {
namespace sdk {

// One stream's copy of the bytes of a pipeline's arguments and symbols, with its own addresses and
// images in them.
class lane_values {
 public:
  explicit lane_values(const pipeline& layout) : layout_(&layout), stages_(layout.stages) {}

  // Makes the images, and gives what keeps them.
  std::shared_ptr<void> bind(const std::vector<void*>& buffers);

  // It allocates nothing, since launches are timed.
  const std::vector<bound_argument>& arguments(std::size_t stage, const std::vector<void*>& buffers,
                                               cudaStream_t stream);

  const std::vector<bound_argument>& symbols(std::size_t stage) const {
    return stages_[stage].symbols;
  }
  bool has_bound_symbols() const;

  // Those of a capture, which is a pipeline's only stage. They stay on the device.
  void write_tables(cudaStream_t stream) const;

 private:
  const pipeline* layout_;
  std::vector<own_stage> stages_;
  std::vector<std::shared_ptr<void>> tables_;
};

}  // namespace sdk
}  // namespace gpusweep
