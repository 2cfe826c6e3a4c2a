#include "sdk/jit/program_text.hpp"

#include <set>

#include "support/failure.hpp"
#include "support/strings.hpp"

namespace gpusweep {
namespace sdk {
namespace {

const char* const as_device_functions =
    "#undef __global__\n#define __global__ __device__ __forceinline__\n"
    "#undef __launch_bounds__\n#define __launch_bounds__(...)\n"
    "#undef __grid_constant__\n#define __grid_constant__\n";

// With __restrict__, inputs would be read through a cache that misses changes between runs.
const char* const as_folded =
    "#undef __restrict__\n#define __restrict__\n#undef __restrict\n#define __restrict\n"
    "#define blockIdx (::gpusweep_device::block_index)\n"
    "#define gridDim (::gpusweep_device::folded_grid_size())\n";

program_text outline(const kernel_definition& kernel, const std::vector<stage_definition>& stages) {
  program_text program;
  program.main = "#include <sdk/jit/device/parameters.cuh>\n";
  program.options = stages.front().options;
  for (const file_definition& each : kernel.files) {
    if (each.is_source) program.sources.push_back(each);
  }
  for (const stage_definition& each : stages) {
    if (each.options != program.options) {
      throw unsupported(
          "the kernels of the sequence have different `options`, so they can't be one");
    }
    program.include_dirs.insert(program.include_dirs.end(), each.include_dirs.begin(),
                                each.include_dirs.end());
  }
  return program;
}

// Defines come after our own headers and CUDA's, since a name like N or T would wreck those.
std::string inclusion(const stage_definition& stage, const cell_scope& cell) {
  std::string before;
  std::string after;
  for (const std::string& name : stage.defines) {
    const std::string* value = cell.declared(name);
    if (value == nullptr) continue;
    before += concat("#define ", name, ' ', *value, '\n');
    after += concat("#undef ", name, '\n');
  }
  return concat(before, "#include \"", stage.source, "\"\n", after);
}

// A fault in what follows is the YAML's, not a line of a file that the user has never seen.
std::string blame(const stage_definition& stage) {
  return concat("#line 1 \"the function of kernel ", stage.name, "\"\n");
}

const char* call_of(wrapper which) {
  if (which == wrapper::fused) return "fused(gpusweep_control, gpusweep_cleared";
  if (which == wrapper::stamped) return "stamped(gpusweep_control";
  return which == wrapper::flagged ? "flagged(gpusweep_control" : "resident(gpusweep_control";
}

}  // namespace

program_text plain_program(const kernel_definition& kernel, const stage_definition& stage,
                           const cell_scope& cell) {
  program_text program = outline(kernel, {stage});
  program.function = cell.substituted(stage.function);
  std::string values = "gpusweep_device::parameters_of<gpusweep_function>::count";
  for (std::size_t i = 0; i < stage.arguments.size(); ++i) {
    for (const char* part : {"flags", "low", "high"})
      values += concat(", gpusweep_device::encoded<gpusweep_function, ", i, ">::", part);
  }
  program.main +=
      concat(inclusion(stage, cell), blame(stage), "typedef decltype(&", program.function,
             ") gpusweep_function; extern \"C\" { __device__ unsigned char ", signature_symbol,
             "[] = {", values, "}; }\n");
  return program;
}

program_text wrapped_program(const kernel_definition& kernel,
                             const std::vector<stage_definition>& stages, const cell_scope& cell,
                             wrapper which) {
  program_text program = outline(kernel, stages);
  program.function = "gpusweep_wrapper";
  program.main += concat("#include <sdk/jit/device/wrappers.cuh>\n", as_device_functions,
                         loops(which) ? as_folded : "");

  text_list parameters = {"const gpusweep_device::control gpusweep_control"};
  if (which == wrapper::fused)
    parameters.emplace_back("const gpusweep_device::cleared_outputs gpusweep_cleared");
  text_list runs;
  std::set<std::string> included;
  for (std::size_t k = 0; k < stages.size(); ++k) {
    if (included.insert(stages[k].source).second) program.main += inclusion(stages[k], cell);
    const std::string function = cell.substituted(stages[k].function);
    const std::string blocks = concat("gpusweep_blocks_", k);
    if (loops(which)) parameters.push_back("const uint3 " + blocks);
    text_list names;
    for (std::size_t i = 0; i < stages[k].arguments.size(); ++i) {
      names.push_back(concat("gpusweep_", k, '_', i));
      parameters.push_back(concat("gpusweep_device::parameter<decltype(&", function, "), ", i,
                                  ">::type ", names.back()));
    }
    const std::string call = concat(function, '(', joined(names, ", "), ");");
    runs.push_back(loops(which)
                       ? concat("gpusweep_device::run_folded(", blocks, ", [&] { ", call, " });")
                       : call);
  }
  program.main +=
      concat(blame(stages.front()), "extern \"C\" __attribute__((global)) void ", program.function,
             '(', joined(parameters, ", "), ") { gpusweep_device::", call_of(which), ", [&] { ",
             joined(runs, " gpusweep_device::sync_grid(gpusweep_control); "), " }); }\n");
  return program;
}

}  // namespace sdk
}  // namespace gpusweep
