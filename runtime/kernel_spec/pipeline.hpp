#pragma once

#include <functional>
#include <string>
#include <vector>

#include "kernel_spec/own_buffer.hpp"
#include "sdk/workload/grid.hpp"

namespace gpusweep {
namespace sdk {

// A place in an argument whose value only a stream's own buffers can give.
struct binding {
  enum kind : std::uint8_t { address, image, stream, table };

  kind what;
  const argument_definition* given;
  std::size_t offset;
  std::size_t buffer;  // its position in the pipeline, or among its stage's tables
  std::size_t within;  // that buffer
};

// The bytes of an argument or a symbol.
struct bound_argument {
  std::vector<unsigned char> value;
  std::vector<binding> bindings;
  std::string name;  // of a captured symbol
};

struct own_stage {
  grid shape;
  std::vector<bound_argument> arguments;
  std::vector<bound_argument> symbols;
  std::vector<bound_argument> tables;  // captured memory that holds addresses
};

// A kernel or a sequence of them, for one cell. It points into their definitions.
struct pipeline {
  std::vector<own_stage> stages;
  std::vector<own_buffer> buffers;
  std::vector<std::string> tables;  // the names of the values that structs and symbols hold
  reset_rule symbol_reset = reset_rule::never;
  double bytes = 0;
  bool assumes_bytes = false;  // a stage has no `bytes`
  double flops = 0;
  bool has_call = false;  // of a host function
  std::string unchecked;  // a captured symbol or table that the kernel changes
  std::vector<std::shared_ptr<const argument_definition>> images;  // that a capture describes

  const own_buffer* find(const std::string& name) const;
  std::size_t position_of(const own_buffer& buffer) const {
    return static_cast<std::size_t>(&buffer - buffers.data());
  }
};

// What late warps are to bring out: a missing barrier or wait, or any order that atomic operations
// can take.
enum class skew_aim : std::uint8_t { barriers, atomics };

// Gives a stage's grid. Its scope doesn't know the grid yet.
using grid_chooser = std::function<grid(std::size_t stage, const stage_scope& scope)>;

// Compiles a stage. Without one, a layout checks the definition, but can't be launched.
using type_finder = std::function<stage_types(const stage_scope& scope)>;

// Throws std::invalid_argument, with the names of the kernel and the argument.
pipeline lay_out(const std::vector<stage_definition>& stages, const cell_scope& cell,
                 const grid_chooser& choose, const type_finder& find_types = nullptr);

// `against` takes its inputs from `checked`, and must have an output in common with it.
void align_reference(pipeline& against, pipeline& checked, bool of_sums);

// Likewise for another version or variant of `checked`, whose buffers may have been renamed, and
// whose outputs may have other sizes.
void align_baseline(pipeline& baseline, pipeline& checked);

}  // namespace sdk
}  // namespace gpusweep
