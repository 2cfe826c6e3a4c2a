#pragma once

#include <map>

#include "kernel_spec/pipeline.hpp"
#include "sdk/cuda/driver_function.hpp"
#include "sdk/cuda/handles.hpp"
#include "sdk/cuda/lane_values.hpp"
#include "sdk/cuda/launch_plan.hpp"

namespace gpusweep {
namespace sdk {

// An own kernel, host function or sequence, compiled for this device. With a host function in it,
// it offers no plan. Its judge compares nothing.
class own_kernel : public launch_plan {
 public:
  // `stages` are the definition's own, or those that check them. Beside `lanes`, one more may be
  // used while those have buffers, if there are files to compare with.
  own_kernel(const cell& cell, kernel_definition definition, std::vector<stage_definition> stages,
             const grid_request& request, std::size_t lanes);

  const pipeline& layout() const { return layout_; }
  const cell_scope& scope() const { return scope_; }
  const check_definition& check() const { return definition_.check; }

  // Gives it the inputs of the plan that it checks.
  void align_with(own_kernel& checked);

  // Likewise, where it is another version or variant of that plan.
  void stand_in_for(own_kernel& checked);

  bool is_on_host() const;
  bool may_use_shared_memory() const;

  // Equal for subjects that run the same compiled code.
  const std::vector<const compiled_program*>& code() const { return programs_; }

  // While the handle lasts, its plain launches run code whose warps are out of step. Null if that
  // would change nothing, or the driver can't build or launch it.
  std::shared_ptr<void> skew_warps() const;

  // Whether a kernel that is launched without `cooperative`, or any kernel, has this in its PTX.
  bool has_in_ptx(const std::string& text, bool unless_cooperative) const;

  const launch_plan* plan() const override { return behaviour().is_host_code ? nullptr : this; }
  std::shared_ptr<void> bind(const std::vector<void*>& buffers, std::size_t lane) const override;
  void restore(cudaStream_t stream, std::size_t lane) const override;
  void forget(cudaStream_t stream, std::size_t lane) const override;
  bool names_parts_by_kernel() const override { return behaviour().is_host_code; }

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
  compiled_sizes sizes() const override;
  int blocks_per_sm() const override;
  double occupancy() const override;

 protected:
  kernel_descriptor& adjustable_descriptor() { return descriptor_; }

 private:
  // One launch or call, which runs the stages from `first` to before `end`.
  struct step {
    std::vector<std::shared_ptr<const stage_function>> of_lanes;
    std::shared_ptr<const driver_function> kernel;  // one of those, unless it is a call
    wrapper kind;
    grid shape;
    std::size_t first;
    std::size_t end;
  };

  stage_types compile(const stage_scope& scope);
  grid load_stage(std::size_t index, const stage_scope& scope, const grid_request& request);
  step load(const compiled_program& program, wrapper which, std::size_t first, std::size_t end,
            bool lasts = true) const;
  step wrap(wrapper which, std::size_t first, std::size_t end) const;
  void require_foldable() const;
  grid folded_grid(const driver_function& function) const;
  void write_symbols(const step& of, cudaStream_t stream, std::size_t lane) const;

  kernel_definition definition_;
  std::vector<stage_definition> stages_;
  cell_scope scope_;
  std::size_t lanes_;
  std::vector<const compiled_program*> programs_;
  pipeline layout_;
  kernel_descriptor descriptor_;
  mutable std::vector<lane_values> values_;
  // Wrappers are compiled when they are first required.
  mutable std::map<wrapper, std::vector<step>> steps_;
  mutable allocation barriers_;
};

}  // namespace sdk
}  // namespace gpusweep
