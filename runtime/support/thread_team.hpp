#pragma once

#include <cstdint>
#include <functional>
#include <vector>

namespace gpusweep {
namespace sdk {

// Runs `prepare(i)` and then `work(i)` on `count` threads, each pinned to its own of the `cores` as
// far as they go. The calling thread is number 0. All start their work together. Gives the
// microseconds from then until the last has ended, and rethrows what any of them threw.
double run_team(std::size_t count, const std::vector<std::uint64_t>& cores,
                const std::function<void(std::size_t)>& prepare,
                const std::function<void(std::size_t)>& work);

}  // namespace sdk
}  // namespace gpusweep
