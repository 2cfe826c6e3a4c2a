#include "sdk/cuda/block_stamps.hpp"
#include "sdk/cuda/workload.hpp"
#include "sdk/plugin.hpp"

namespace gpusweep {
namespace sdk {
namespace {

// One more launch on each stream, in which every block reads the device's clock.
void add_blocks(const cell& cell, const recorder& out, timeline& line) {
  workload work(cell, out);
  if (!block_stamps::can_stamp(work.plan(), work.instances().size())) return;
  const block_stamps stamps(work.plan(), work.instances().size());
  const auto launch_all = [&] {
    for (std::size_t i = 0; i < work.instances().size(); ++i) stamps.launch(work.instances()[i], i);
    work.wait();
  };
  work.to_device();
  launch_all();
  line.watch("blocks, with timestamps", launch_all);
  line.collect();
  line.add_blocks(stamps.blocks(), static_cast<std::size_t>(work.plan().blocks_per_launch()));
}

}  // namespace

void record_timeline(const cell& cell, recorder& out) {
  const tracer tracing(tracer::extent::everything);
  timeline line;
  out.watch_with([&](const std::string& name, const std::function<void()>& action) {
    line.watch(name, action);
  });
  measure(cell, out);
  GPUSWEEP_CUDA(cudaDeviceSynchronize());
  line.collect();
  if (cell.has("kernel") && cell.has("memory")) add_blocks(cell, out, line);
  out.attach("timeline", line.text());
}

}  // namespace sdk
}  // namespace gpusweep
