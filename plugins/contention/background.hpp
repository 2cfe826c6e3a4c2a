#pragma once

#include "sdk/cuda/gate.hpp"
#include "sdk/cuda/launch_plan.hpp"

namespace gpusweep {
namespace sdk {

// Another kernel that holds a share of every SM's threads, from construction until end(). Nothing
// may be allocated or freed meanwhile.
class background {
 public:
  // Throws `unsupported` if it would leave no room for a block of `beside`.
  background(std::uint64_t percent, const launch_plan& beside);

  void end();

 private:
  owned_stream stream_;
  gate hold_;
  bool running_ = false;
};

}  // namespace sdk
}  // namespace gpusweep
