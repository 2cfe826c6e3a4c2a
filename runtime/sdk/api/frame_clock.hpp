#pragma once

#include <functional>
#include <vector>

namespace gpusweep {
namespace sdk {

struct frame_loop {
  std::function<void()> prepare;  // between frames; it counts only if it delays the next
  std::function<void()> run;      // returns once the frame is complete
  std::function<double()> now_us;
};

// Releases frames on a fixed clock, and gives the time from each one's planned release to its end.
// A frame that is late delays the next, whose wait then counts. Throws std::runtime_error for an
// overload: frames that take longer than the period, or that fall ever further behind.
std::vector<double> response_times_us(const frame_loop& frames, double period_us,
                                      std::size_t count);

}  // namespace sdk
}  // namespace gpusweep
