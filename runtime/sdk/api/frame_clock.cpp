#include "sdk/api/frame_clock.hpp"

#include <algorithm>
#include <cmath>
#include <stdexcept>

#include "support/failure.hpp"

namespace gpusweep {
namespace sdk {
namespace {

const std::size_t frames_between_checks = 16;

// A host that stalls for less is no overload.
const double longest_stall_us = 1e6;

[[noreturn]] void fail_overloaded(double taken_us, double period_us) {
  throw std::runtime_error(concat("overload: a frame takes ", std::lround(taken_us),
                                  " us, and the period is ", period_us,
                                  " us, so frames would queue without bound"));
}

}  // namespace

std::vector<double> response_times_us(const frame_loop& frames, double period_us,
                                      std::size_t count) {
  std::vector<double> responses;
  responses.reserve(count);
  std::size_t too_long = 0;
  double busy_us = 0;
  frames.prepare();
  const double first_us = frames.now_us();
  for (std::size_t done = 1; done <= count; ++done) {
    const double planned_us = first_us + static_cast<double>(done - 1) * period_us;
    double start_us = frames.now_us();
    while (start_us < planned_us) start_us = frames.now_us();
    frames.run();
    responses.push_back(frames.now_us() - planned_us);
    frames.prepare();
    const double taken_us = frames.now_us() - start_us;
    busy_us += taken_us;
    if (taken_us > period_us) ++too_long;

    const double mean_us = busy_us / static_cast<double>(done);
    const bool is_due = done % frames_between_checks == 0 || done == count;
    const bool is_far_behind =
        responses.back() > std::max(longest_stall_us, static_cast<double>(count) * period_us);
    if (mean_us > period_us && ((is_due && 4 * too_long > done) || is_far_behind))
      fail_overloaded(mean_us, period_us);
  }
  return responses;
}

}  // namespace sdk
}  // namespace gpusweep
