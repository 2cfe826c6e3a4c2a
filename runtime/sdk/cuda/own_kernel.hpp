#pragma once

#include <map>

#include "kernel_spec/pipeline.hpp"
#include "sdk/cuda/driver_function.hpp"
#include "sdk/cuda/handles.hpp"
#include "sdk/cuda/launch_plan.hpp"

namespace gpusweep {
namespace sdk {

// An own kernel or sequence, compiled for this device. Its judge compares nothing.
class own_kernel : public launch_plan {
 public:
  // `stages` are the definition's own, or those that check them.
  own_kernel(const cell& cell, kernel_definition definition, std::vector<stage_definition> stages,
             const grid_request& request, std::size_t lanes);

  const pipeline& layout() const { return layout_; }
  const cell_scope& scope() const { return scope_; }
  const check_definition& check() const { return definition_.check; }

  // Gives it the inputs of the plan that it checks.
  void align_with(const own_kernel& checked);

  const kernel_descriptor& descriptor() const override { return descriptor_; }
  const grid& shape() const override { return layout_.stages.front().shape; }
  std::uint64_t blocks_per_launch() const override;
  std::size_t kernels_per_launch() const override { return stages_.size(); }
  std::vector<std::string> part_names() const override;
  void require(wrapper which) const override;
  void launch(const std::vector<void*>& buffers, cudaStream_t stream, const wrapping& how,
              std::size_t lane) const override;
  output_judge judge(const verification_pass& pass, bool clears) const override;
  int registers() const override;
  int blocks_per_sm() const override;
  double occupancy() const override;

 private:
  // One launch, which runs the stages from `first` to before `end`.
  struct step {
    driver_function function;
    wrapper kind;
    grid shape;
    std::size_t first;
    std::size_t end;
  };

  grid load_stage(std::size_t index, const stage_scope& scope, const grid_request& request);
  step wrap(wrapper which, std::size_t first, std::size_t end) const;
  grid folded_grid(const driver_function& function) const;

  kernel_definition definition_;
  std::vector<stage_definition> stages_;
  cell_scope scope_;
  std::size_t lanes_;
  std::vector<const compiled_program*> programs_;
  pipeline layout_;
  kernel_descriptor descriptor_;
  // Wrappers are compiled when they are first required.
  mutable std::map<wrapper, std::vector<step>> steps_;
  mutable allocation barriers_;
};

}  // namespace sdk
}  // namespace gpusweep
