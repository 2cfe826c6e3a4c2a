#include "sdk/cupti/observers.hpp"
#include "sdk/api/observer.hpp"
#include "sdk/cuda/block_stamps.hpp"
#include "sdk/cuda/device.hpp"
#include "sdk/cuda/workload.hpp"

namespace gpusweep {
namespace sdk {
namespace {

// One more launch on each stream, in which every block reads the device's clock.
void add_blocks(const cell& cell, const recorder& out, timeline& line) {
  workload work(cell, out);
  if (!block_stamps::can_stamp(work.measured(), work.instances().size())) return;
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

void add_device_observers() {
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
