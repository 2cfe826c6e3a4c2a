#pragma once

#include <functional>
#include <string>
#include <vector>

#include "kernel_spec/definition.hpp"
#include "kernel_spec/stage_scope.hpp"
#include "sdk/workload/grid.hpp"

namespace gpusweep {
namespace sdk {

// A pointer argument with its numbers worked out. Stages share it by name.
struct own_buffer {
  std::string name;
  value_type type;
  role use;  // over all the stages
  buffer_shape shape;

  // What it holds at the start: a file's values, its indices, or numbers from `least` to `most`.
  file_values file;
  bool counts_up;
  double least;
  double most;
  bool repeats;  // the random numbers may

  std::uint64_t element_count() const { return shape.count() * type.lanes; }
};

// A buffer's position in the pipeline, or the bytes of a value.
struct bound_argument {
  std::size_t buffer;
  std::vector<unsigned char> value;
};

struct own_stage {
  grid shape;
  std::vector<bound_argument> arguments;
};

// A kernel or a sequence of them, for one cell.
struct pipeline {
  std::vector<own_stage> stages;
  std::vector<own_buffer> buffers;
  double bytes = 0;
  double flops = 0;

  const own_buffer* find(const std::string& name) const;
};

// Gives a stage's grid. Its scope doesn't know the grid yet.
using grid_chooser = std::function<grid(std::size_t stage, const stage_scope& scope)>;

// Throws std::invalid_argument, with the names of the kernel and the argument.
pipeline lay_out(const std::vector<stage_definition>& stages, const cell_scope& cell,
                 const grid_chooser& choose);

// `against` takes its inputs from `checked`, and must have an output in common with it.
void align_reference(pipeline& against, const pipeline& checked, bool of_sums);

}  // namespace sdk
}  // namespace gpusweep
