// Notes the compiler that it used, and the cell's built-in `intensity` if it has one.
#include <dlfcn.h>
#include <algorithm>

#include "kernel_spec/contents.hpp"
#include "kernel_spec/stage_grid.hpp"
#include "sdk/jit/ptx/wrap_safety.hpp"
#include "sdk/jit/stage_build.hpp"
#include "sdk/plugin.hpp"
#include "support/system.hpp"

namespace gpusweep {
namespace sdk {
namespace {

const int architecture = 75;

wrapper wrapper_of(const cell& cell) {
  const std::vector<std::string> names = {"plain", "fused", "stamped", "flagged", "resident"};
  return static_cast<wrapper>(std::find(names.begin(), names.end(), cell.text("wrap")) -
                              names.begin());
}

device_facts some_device() {
  device_facts device;
  std::fill_n(device.block_limit, 3, 1024);
  std::fill_n(device.grid_limit, 3, 65535);
  device.shared_bytes_per_block = 49152;
  return device;
}

// Its bytes, and where addresses go: "01000000 00000000 00000000 00000000 x@8".
std::string text_of(const bound_argument& bound) {
  std::string text;
  for (std::size_t i = 0; i < bound.value.size(); ++i)
    text +=
        concat(i > 0 && i % 4 == 0 ? " " : "", std::hex, bound.value[i] / 16, bound.value[i] % 16);
  for (const binding& each : bound.bindings)
    text += concat(' ', each.given->label, '@', each.offset);
  return concat('<', text, '>');
}

// What the function `probe` of a host function's source gives, which needs no GPU.
double probe(const compiled_program& library) {
  const work_directory scratch;
  write_file(scratch.path() + "/call.so", library.image);
  void* const handle = dlopen((scratch.path() + "/call.so").c_str(), RTLD_NOW | RTLD_LOCAL);
  if (handle == nullptr) throw std::runtime_error(dlerror());  // NOLINT(concurrency-mt-unsafe)
  return reinterpret_cast<int (*)()>(dlsym(handle, "probe"))();
}

}  // namespace

void measure(const cell& cell, recorder& out) {
  const kernel_definition kernel = definition_in(cell.options());
  const cell_scope scope = scope_on_target(cell, kernel, 2);
  const wrapper which = wrapper_of(cell);
  const compiled_program* program = nullptr;
  const auto compile = [&](const stage_scope& stage) -> stage_types {
    const built_stage built = build_stage(kernel, stage, architecture);
    program = built.program;
    out.note(program->compiler);
    for (const std::string& each : built.warnings) out.note(each);
    return built.types;
  };
  const auto load = [&](std::size_t /*index*/, const stage_scope& stage) -> grid {
    const grid shape =
        resolve_stage_grid(stage, request_of(cell, 2), {1024, 0, 256}, some_device());
    if (which != wrapper::plain)
      require_wrappable(*program, shape.threads, which, cell.is("folded", "true"));
    return shape;
  };
  const pipeline laid_out = lay_out(kernel.stages, scope, load, compile);
  if (which != wrapper::plain) {
    const compiled_program& wrapped =
        build_program(wrapped_program(kernel, kernel.stages, scope, which), architecture);
    out.note(wrapped.compiler);
    if (loops(which)) require_coherent_loads(wrapped);
  }
  if (cell.has("intensity")) out.note("intensity " + cell.text("intensity"));
  out.fact("resolved_blocks", laid_out.stages.front().shape.blocks.text());
  out.record("stages", static_cast<double>(laid_out.stages.size()));
  if (cell.is("probe", "true")) out.record("probed", probe(*program));
  out.record("bytes", laid_out.bytes);
  const own_stage& stage = laid_out.stages.front();
  for (const std::vector<bound_argument>* values : {&stage.arguments, &stage.symbols}) {
    for (const bound_argument& each : *values) {
      if (cell.is("list", "true")) out.note(text_of(each));
    }
  }
  if (laid_out.buffers.empty()) return;
  const own_buffer& first = laid_out.buffers.front();
  out.record("first_value",
             load_element(first.type.element, contents_of(first, 1).bytes().data(), 0));
}

}  // namespace sdk
}  // namespace gpusweep
