#pragma once

#include "sdk/cuda/timers/gate.hpp"
#include "sdk/cuda/workload.hpp"

namespace gpusweep {
namespace sdk {

// Another kernel that holds a share of every SM's threads, from construction until end(). Nothing
// may be allocated or freed meanwhile.
class background {
 public:
  // Throws `unsupported` if it would leave no room for a block of `beside`.
  background(std::uint64_t percent, const workload& beside);

  void end();

 private:
  owned_stream stream_;
  gate hold_;
  bool running_ = false;
};

}  // namespace sdk
}  // namespace gpusweep
