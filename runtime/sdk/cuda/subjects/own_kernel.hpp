#pragma once

#include <deque>
#include <set>

#include "kernel_spec/pipeline.hpp"
#include "protocol/worker.hpp"
#include "sdk/cuda/subject.hpp"
#include "sdk/cuda/subjects/lane_values.hpp"
#include "sdk/cuda/subjects/own_plan.hpp"

namespace gpusweep {
namespace sdk {

// An own kernel, host function or sequence, compiled for this device. It has a plan unless a host
// function is in it. Its judge compares nothing.
class own_kernel : public subject {
 public:
  // `stages` are the definition's own, or those that check them. Beside `lanes`, one more may be
  // used while those have buffers, if there are files to compare with.
  own_kernel(const cell& cell, kernel_definition definition, std::vector<stage_definition> stages,
             const grid_request& request, std::size_t lanes);

  const pipeline& layout() const { return layout_; }
  const cell_scope& scope() const { return scope_; }
  const check_definition& check() const { return definition_.check; }

  // Gives it the inputs of the kernel that it checks.
  void align_with(own_kernel& checked);

  // Likewise, where it is another version or variant of that kernel.
  void stand_in_for(own_kernel& checked);

  bool is_on_host() const;
  bool may_use_shared_memory() const;

  // Equal for subjects that run the same compiled code.
  const std::vector<const compiled_program*>& code() const { return programs_; }

  // While the handle lasts, it runs code whose warps are out of step. Null if that would change
  // nothing, or the driver can't build or launch it.
  std::shared_ptr<void> skew_warps(skew_aim aim) const;

  // While the handle lasts, it runs copies of its host functions that have never been called.
  std::shared_ptr<void> renew_host_functions() const;

  // Whether a kernel that is launched without `cooperative`, or any kernel, has this in its PTX.
  bool has_in_ptx(const std::string& text, bool unless_cooperative) const;

  const kernel_descriptor& descriptor() const override { return descriptor_; }
  void enqueue(const std::vector<void*>& buffers, cudaStream_t stream,
               std::size_t lane) const override;
  std::shared_ptr<void> bind(const std::vector<void*>& buffers, std::size_t lane) const override;
  void restore(cudaStream_t stream, std::size_t lane) const override;
  void forget(cudaStream_t stream, std::size_t lane) const override;
  output_judge judge(const verification_pass& pass, bool clears) const override;
  std::size_t kernels_per_launch() const override { return stages_.size(); }
  std::vector<std::string> part_names() const override;
  bool names_parts_by_kernel() const override { return behaviour().is_host_code; }
  bool may_use_tensor_cores() const override {
    return behaviour().is_host_code || programs_.front()->ptx.empty() || has_in_ptx("mma.", false);
  }
  const launch_plan* plan() const override { return plan_.get(); }

 protected:
  kernel_descriptor& adjustable_descriptor() { return descriptor_; }

 private:
  friend class own_plan;

  stage_types compile(const stage_scope& scope);
  grid load_stage(std::size_t index, const stage_scope& scope, const grid_request& request);
  own_step load(const compiled_program& program, std::size_t first, std::size_t end,
                bool lasts = true) const;
  own_step load_with_ptx(std::size_t stage, const std::string& ptx) const;
  std::vector<own_step> load_skewed(skew_aim aim) const;
  std::shared_ptr<void> run_instead(std::vector<own_step> others) const;
  std::vector<const own_step*> all_steps() const;
  void write_symbols(const own_step& of, cudaStream_t stream, std::size_t lane) const;

  kernel_definition definition_;
  std::vector<stage_definition> stages_;
  cell_scope scope_;
  std::string sizes_;  // all in the cell that its arguments may depend on
  std::size_t lanes_;
  std::vector<const compiled_program*> programs_;
  pipeline layout_;
  kernel_descriptor descriptor_;
  mutable std::vector<lane_values> values_;
  mutable std::vector<own_step> steps_;  // one for each stage
  mutable std::deque<compiled_program> skewed_programs_;
  mutable std::map<skew_aim, std::vector<own_step>> skewed_steps_;
  std::unique_ptr<own_plan> plan_;
};

// The names and values of the experiment's own parameters, and of those axes.
protocol::message own_values_and(const std::set<std::string>& axes, const cell& of);

}  // namespace sdk
}  // namespace gpusweep
