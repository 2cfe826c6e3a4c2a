#pragma once

#include "kernel_spec/pipeline.hpp"
#include "protocol/capture.hpp"

// A stage whose arguments, memory and grid are those of a launch in a program. All of it throws
// std::invalid_argument.
namespace gpusweep {
namespace sdk {

// The parameter that chooses among a capture's launches, from 1.
const char* const launch_parameter = "launch";

// With only the cell's launch.
protocol::capture capture_of(const stage_definition& stage, const cell_scope& cell);

// Of one of its data, which lie in a folder beside it.
std::string path_of_data(const std::string& capture_path, const std::string& name);

// The outputs that the program's launch wrote.
std::vector<expected_file> outputs_of_capture(const stage_definition& stage,
                                              const cell_scope& cell);

// The stage, with the captured grid wherever neither it nor the request says otherwise. Other
// blocks cover the same threads.
stage_definition with_captured_grid(const stage_scope& scope, const grid_request& request);

void add_captured_stage(pipeline& all, const stage_scope& scope, const grid& shape);

}  // namespace sdk
}  // namespace gpusweep
