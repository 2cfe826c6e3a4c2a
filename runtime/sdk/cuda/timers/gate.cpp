#include "sdk/cuda/timers/gate.hpp"

#include <atomic>
#include <cstdlib>

#include "support/failure.hpp"

namespace gpusweep {
namespace sdk {

bool launches_wait() {
  const char* blocking = std::getenv("CUDA_LAUNCH_BLOCKING");  // NOLINT(concurrency-mt-unsafe)
  return blocking != nullptr && std::string(blocking) == "1";
}

gate::gate()
    : memory_(allocate_pinned(sizeof(gate_flags), cudaHostAllocMapped)),
      on_device_(static_cast<gate_flags*>(device_view(memory_))) {
  arm();
  if (launches_wait())
    throw unsupported("CUDA_LAUNCH_BLOCKING=1 makes every launch wait, so none can be queued");
}

void gate::arm() {
  flags()->open = 0;
  flags()->expired = 0;
  std::atomic_thread_fence(std::memory_order_seq_cst);
}

void gate::close(cudaStream_t on, double most_cycles) {
  arm();
  launch_gate(on_device_, on, most_cycles);
}

void gate::occupy(cudaStream_t on, unsigned blocks, unsigned threads) {
  arm();
  launch_holder(on_device_, blocks, threads, on);
}

void gate::open() {
  std::atomic_thread_fence(std::memory_order_seq_cst);
  flags()->open = 1;
}

void gate::require_held() const {
  if (has_expired()) {
    throw std::runtime_error(
        "the gate kernel reached its deadline before the work was queued. A stalled host does "
        "that, "
        "and so does a profiler: open a cell in one with `gpusweep launch`");
  }
}

}  // namespace sdk
}  // namespace gpusweep
