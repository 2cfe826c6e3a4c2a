#include "sdk/cuda/workload_loop.hpp"

#include "sdk/cuda/timers/l2_flusher.hpp"

namespace gpusweep {
namespace sdk {

void offer_workload(const cell& cell, recorder& out, const loop_watcher& watch) {
  workload work(cell, out);
  const bool is_cold = cell.is("cache", "cold");
  const l2_flusher cache(is_cold);
  work.announce_resets(out);
  work.to_device();
  loop turn;
  turn.prepare = [&] {
    work.restore();
    cache.flush(work.instances().front().stream());
  };
  turn.run = [&] {
    work.launch();
    work.wait();
  };
  turn.drain = [&] { work.wait(); };
  if (!is_cold && work.behaviour().resets.empty()) turn.repeat = [&] { work.launch(); };
  watch(turn);
}

}  // namespace sdk
}  // namespace gpusweep
