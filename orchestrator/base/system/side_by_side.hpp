#pragma once

#include <cstddef>
#include <functional>
#include <future>
#include <vector>

namespace gpusweep {

// Runs task(0) to task(count - 1), each on a thread of its own. All have ended before the first
// one's exception is passed on.
inline void side_by_side(std::size_t count, const std::function<void(std::size_t)>& task) {
  std::vector<std::future<void>> running;
  running.reserve(count);
  for (std::size_t i = 0; i < count; ++i)
    running.push_back(std::async(std::launch::async, task, i));
  for (std::future<void>& each : running) each.get();
}

}  // namespace gpusweep
