#include "sdk/cupti/observers.hpp"
#include "kernel_spec/stage_grid.hpp"
#include "sdk/api/observer.hpp"
#include "sdk/counters/observer.hpp"
#include "sdk/cuda/device.hpp"
#include "sdk/cuda/device_settings.hpp"
#include "sdk/cuda/examination/examination.hpp"
#include "sdk/cuda/timers/block_stamps.hpp"
#include "sdk/cuda/timers/roofs.hpp"
#include "sdk/cuda/timers/sustained.hpp"
#include "sdk/cuda/workload_loop.hpp"
#include "sdk/energy/observer.hpp"
#include "sdk/jit/stage_build.hpp"
#include "sdk/sanitizer/observer.hpp"
#include "support/toolkit.hpp"

namespace gpusweep {
namespace sdk {
namespace {

// The cell's pattern once more, in which every block reads the device's clock.
void add_blocks(const cell& cell, const recorder& out, timeline& line) {
  workload work(cell, out);
  if (!block_stamps::can_stamp(work.measured(), work.instances().size())) return;
  const block_stamps stamps(work.plan(), work.instances().size());
  const stream_launcher launch = [&](std::size_t i) { stamps.launch(work.instances()[i], i); };
  const auto launch_all = [&] {
    if (run_pattern != nullptr) {
      run_pattern(cell, work, launch);
      return;
    }
    for (std::size_t i = 0; i < work.instances().size(); ++i) launch(i);
    work.wait();
  };
  work.to_device();
  launch_all();
  line.watch("blocks, with timestamps", launch_all);
  line.collect();
  line.add_blocks(stamps.blocks(), static_cast<std::size_t>(work.plan().blocks_per_launch()));
}

std::string bus_id() {
  char id[32] = {};
  GPUSWEEP_CUDA(cudaDeviceGetPCIBusId(id, sizeof(id), device_index()));
  return id;
}

void observe_device_counters(const cell& cell, recorder& out) {
  if (device().architecture() < 75) {
    throw unsupported(concat("they need compute capability 7.5, and the device has ",
                             device().major, '.', device().minor,
                             "; there, use nvprof with `gpusweep launch`"));
  }
  observe_counters(cell, out, device_index());
}

// One turn to warm up, and one between the marks that a profiler can wait for.
void launch_for_profiler(const cell& cell, recorder& out) {
  watch_loop(cell, out, [&](const loop& turn) {
    turn.prepare();
    turn.run();
    turn.prepare();
    turn.drain();
    driver_library().call("cuProfilerStart");
    turn.run();
    driver_library().call("cuProfilerStop");
  });
}

// On buffers that have no guards, and in which nothing is written that the kernel may not read.
void run_for_sanitizer(const cell& cell, recorder& out) {
  if (!cell.has("kernel") || !cell.has("memory")) {
    watch_loop(cell, out, [](const loop& turn) {
      turn.prepare();
      turn.run();
    });
    return;
  }
  const std::unique_ptr<subject> measured = make_subject(cell, 1);
  std::vector<argument> arguments = measured->descriptor().arguments;
  const std::vector<pattern_tile> inputs = tiles_of(measured->descriptor(), 0);
  std::vector<buffer> buffers;
  std::vector<void*> addresses;
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    arguments[i].guard_bytes = 0;
    buffers.emplace_back(memory_mode::device, arguments[i], nullptr);
    addresses.push_back(buffers[i].address());
    if (!arguments[i].is_input() && (arguments[i].use == role::out || !arguments[i].needs_zeros))
      continue;
    std::vector<unsigned char> bytes(buffers[i].bytes());
    inputs[i].write(bytes.data(), bytes.size());
    GPUSWEEP_CUDA(
        cudaMemcpy(buffers[i].on_device(), bytes.data(), bytes.size(), cudaMemcpyHostToDevice));
    buffers[i].to_array(nullptr);
  }
  const std::shared_ptr<void> bound = measured->bind(addresses, 0);
  measured->restore(nullptr, 0);
  measured->enqueue(addresses, nullptr, 0);
  GPUSWEEP_CUDA(cudaDeviceSynchronize());
}

// Three tools run side by side only on a large card, since each keeps a shadow of the buffers.
void sanitize_cell(const cell& cell, recorder& out) {
  const std::uint64_t large = std::uint64_t(20) << 30U;
  observe_sanitized(cell, out, device().memory_bytes > large && !device().integrated);
}

// Reports the fact `verified`, with the cause as a note, or throws wrong_result.
void compare_outputs(const cell& cell, recorder& out) {
  const kernel_definition definition = definition_in(cell.options());
  own_kernel kernel(cell, definition, definition.stages, request_of(cell, device().sm_count), 1);
  const std::shared_ptr<void> settings = use_own_settings(kernel.code());
  const std::string doubt = definition.check.is_off
                                ? "it has `check: false`"
                                : audit_against_baseline(cell, kernel, out).doubt;
  out.fact("verified", doubt.empty());
  if (!doubt.empty()) out.note(doubt);
}

}  // namespace

void build_subject(const cell& cell, recorder& out) {
  if (!has_own_kernel(cell)) return;
  const settings& options = cell.options();
  const kernel_definition kernel = definition_in(options);
  try {
    build_stages(
        kernel, scope_on_target(cell, kernel, static_cast<unsigned>(options.count("sm_count"))),
        static_cast<int>(options.count("architecture")), [](const built_stage& /*built*/) {});
  } catch (const compile_error& error) {
    out.fact("compile_error", error.what());
  }
}

void add_device_observers() {
  add_observer("energy",
               [](const cell& cell, recorder& out) { observe_energy(cell, out, bus_id); });
  add_observer("roofs", [](const cell& /*cell*/, recorder& out) { measure_roofs(out); });
  add_observer("outputs", compare_outputs);
  add_observer("sanitize", sanitize_cell);
  add_observer(sanitized_pass, run_for_sanitizer);
  add_observer("sustained", observe_sustained);
  add_observer("counters", observe_device_counters);
  add_observer("launch", launch_for_profiler);
  add_observer("trace", observe_trace);
  add_observer("timeline", [](const cell& cell, recorder& out) {
    observe_timeline(cell, out, [&](timeline& line) {
      GPUSWEEP_CUDA(cudaDeviceSynchronize());
      line.collect();
      if (cell.has("kernel") && cell.has("memory")) add_blocks(cell, out, line);
    });
  });
}

}  // namespace sdk
}  // namespace gpusweep
