#pragma once

#include <string>

namespace gpusweep {
namespace agent {

// Lets one measurement at a time use a device, among all users of the machine. GPUs are locked one
// by one. The CPU takes the whole machine, since it would disturb the host's part of any other
// measurement. The system releases the locks when the agent ends, however it does.
class device_lock {
 public:
  // An empty name means the CPU.
  explicit device_lock(const std::string& gpu);

  bool try_lock() const;

 private:
  int machine_;
  int gpu_;
};

}  // namespace agent
}  // namespace gpusweep
