#pragma once

#include "sdk/cupti/capture/launch_snapshot.hpp"

#ifdef GPUSWEEP_HAS_CAPTURE
#include <deque>
#include <mutex>

namespace gpusweep {
namespace sdk {

// The arguments of a call that launches, or of a graph's node.
struct launch_request {
  CUfunction function;  // or a CUkernel
  std::array<std::uint64_t, 3> blocks;
  std::array<std::uint64_t, 3> threads;
  std::uint64_t shared_bytes;
  void** values;
  void** packed_values;
  std::array<std::uint64_t, 3> cluster;
  bool is_cooperative;
};

// One line of protocol::wanted_launches_option.
struct wanted_launch {
  std::string entry;
  std::uint64_t blocks;
  std::uint64_t threads;
  std::uint64_t to_pass_over;
  std::uint64_t time_ns;
  std::string folder;
  bool is_settled;
  std::unique_ptr<launch_snapshot> snapshot;
};

// Knows what is wanted of one process, and what that has loaded and made. Nothing here throws into
// the program: a launch that can't be taken leaves its refusal.
class launch_taker {
 public:
  explicit launch_taker(const std::string& directory);

  // Hold it around all else. While a launch is taken, that keeps other threads from launching.
  std::recursive_mutex& lock() { return lock_; }

  void hear_of_code(const char* cubin, std::size_t bytes);
  void hear_of_module(CUmodule module) { module_code_[module] = last_code_; }
  image_handles& images() { return images_; }

  // Null unless launches of that kernel and size are still wanted.
  wanted_launch* wanted_among(const std::string& entry, const launch_request& launch);

  // Counts such a launch. Gives whether this is the one, and no other process has taken it.
  static bool is_due(wanted_launch& wanted);

  // It copies the arguments. Throws std::runtime_error.
  seen_launch read(const std::string& entry, const launch_request& launch) const;

  // Runs a step in a thread of its own, and gives it up after the deadline, as the program may have
  // to go on before its kernels can end. Gives whether it was done, and otherwise refuses the
  // launch.
  static bool take_step(wanted_launch& wanted, CUcontext context, double seconds,
                        const char* if_late, const std::function<void()>& step);

  static void refuse(wanted_launch& wanted, const std::string& why);

  // The two steps. The device leaves the launch's memory alone during both.
  void begin(wanted_launch& wanted, seen_launch launch) const;
  static void end(wanted_launch& wanted);

 private:
  std::recursive_mutex lock_;
  std::deque<wanted_launch> wanted_;
  std::vector<std::shared_ptr<const std::string>> code_;  // that has a wanted kernel
  std::shared_ptr<const std::string> last_code_;
  std::map<CUmodule, std::shared_ptr<const std::string>> module_code_;
  image_handles images_;
};

// Reading gigabytes takes its time.
const double patience_with_memory_s = 120;

}  // namespace sdk
}  // namespace gpusweep
#endif
