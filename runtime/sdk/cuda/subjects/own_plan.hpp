#pragma once

#include <map>

#include "kernel_spec/definition.hpp"
#include "sdk/cuda/handles.hpp"
#include "sdk/cuda/launch_plan.hpp"
#include "sdk/cuda/subjects/driver_function.hpp"

namespace gpusweep {
namespace sdk {

class own_kernel;

// One launch or call, which runs the stages from `first` to before `end`.
struct own_step {
  std::vector<std::shared_ptr<const stage_function>> of_lanes;
  std::shared_ptr<const driver_function> kernel;  // one of those, unless it is a call
  wrapper kind;
  grid shape;
  std::size_t first;
  std::size_t end;
};

// The addresses of a step's arguments. It allocates nothing, since launches are timed.
class argument_list {
 public:
  void add(const void* value) { all_[count_++] = const_cast<void*>(value); }
  void** data() { return all_; }

 private:
  void* all_[2 + most_stages * (1 + most_arguments)];
  std::size_t count_ = 0;
};

// The plan of an own kernel or sequence that has no host function in it.
class own_plan : public launch_plan {
 public:
  explicit own_plan(const own_kernel& of) : of_(&of) {}

  // The steps of each wrapper that has been required.
  const std::map<wrapper, std::vector<own_step>>& wrapped() const { return wrapped_; }

  const grid& shape() const override;
  std::uint64_t blocks_per_launch() const override;
  void require(wrapper which) const override;
  void launch(const std::vector<void*>& buffers, cudaStream_t stream, const wrapping& how,
              std::size_t lane) const override;
  int registers() const override;
  compiled_sizes sizes() const override;
  int blocks_per_sm() const override;
  double occupancy() const override;

 private:
  own_step wrap(wrapper which, std::size_t first, std::size_t end) const;
  void require_foldable() const;
  grid folded_grid(const driver_function& function) const;

  const own_kernel* of_;
  mutable std::map<wrapper, std::vector<own_step>> wrapped_;
  mutable allocation barriers_;
};

}  // namespace sdk
}  // namespace gpusweep
