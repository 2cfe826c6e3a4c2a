#pragma once

#include <chrono>

namespace gpusweep {
namespace sdk {

// The host's monotonic clock, started on construction.
class stopwatch {
 public:
  // User-provided, or an old nvcc takes a const stopwatch for uninitialised.
  stopwatch() : start_(clock::now()) {}

  double elapsed_us() const { return microseconds(clock::now() - start_).count(); }

  // The time so far; the watch starts again from the same instant.
  double lap_us() {
    const clock::time_point previous = start_;
    start_ = clock::now();
    return microseconds(start_ - previous).count();
  }

 private:
  using clock = std::chrono::steady_clock;
  using microseconds = std::chrono::duration<double, std::micro>;

  clock::time_point start_;
};

template <class Action>
double time_us(Action&& action) {
  const stopwatch watch;
  action();
  return watch.elapsed_us();
}

}  // namespace sdk
}  // namespace gpusweep
