#pragma once

#include "sdk/jit/build.hpp"

namespace gpusweep {
namespace sdk {

struct built_stage {
  const compiled_program* program;
  stage_types types;
  text_list warnings;
};

// Compiles a stage as it was written, and holds its description against its signature. A name that
// the source lacks is an error that lists those it has. Throws as build_program() does, and
// std::invalid_argument.
built_stage build_stage(const kernel_definition& kernel, const stage_scope& scope,
                        int architecture);

// Each stage of a cell's kernel, and of its reference.
void build_stages(const kernel_definition& kernel, const cell_scope& scope, int architecture,
                  const std::function<void(const built_stage&)>& hear);

}  // namespace sdk
}  // namespace gpusweep
