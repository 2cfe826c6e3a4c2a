#pragma once

#include "sdk/cuda/handles.hpp"
#include "sdk/cuda/service_kernels.hpp"

namespace gpusweep {
namespace sdk {

// There can be no gate then.
bool launches_wait();

// Holds a stream back while the host queues work behind it, so that the work then runs without
// waiting for the host. Only events and kernels may go behind a gate: a copy can block the host.
class gate {
 public:
  gate();
  ~gate() { open(); }
  gate(const gate&) = delete;
  gate& operator=(const gate&) = delete;

  void close(cudaStream_t on, double most_cycles = HUGE_VAL);
  void open();

  // Like close(), but with a grid that takes up room on every SM.
  void occupy(cudaStream_t on, unsigned blocks, unsigned threads);

  // Call once the stream has drained. Throws if the gate gave way before it was opened.
  void require_held() const;
  bool has_expired() const { return flags()->expired != 0; }

 private:
  void arm();
  volatile gate_flags* flags() const { return static_cast<gate_flags*>(memory_.get()); }

  allocation memory_;
  gate_flags* on_device_;
};

}  // namespace sdk
}  // namespace gpusweep
