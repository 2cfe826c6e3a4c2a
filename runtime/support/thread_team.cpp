#include "support/thread_team.hpp"

#include <atomic>
#include <exception>
#include <thread>

#include "support/failure.hpp"
#include "support/intervals.hpp"
#include "support/stopwatch.hpp"
#include "support/system.hpp"

namespace gpusweep {
namespace sdk {

double run_team(std::size_t count, const std::vector<std::uint64_t>& cores,
                const std::function<void(std::size_t)>& prepare,
                const std::function<void(std::size_t)>& work) {
  const stopwatch clock;
  std::atomic<std::size_t> ready(0);
  std::vector<std::exception_ptr> errors(count);
  std::vector<interval> spans(count);
  const auto attempt = [&](std::size_t i, const std::function<void()>& action) {
    try {
      if (!errors[i]) action();
    } catch (...) {
      errors[i] = std::current_exception();
    }
  };
  const auto member = [&](std::size_t i) {
    attempt(i, [&] {
      // A new thread inherits its creator's one core, and would manufacture contention there.
      const auto core = static_cast<std::size_t>(cores[i % cores.size()]);
      if (!pin_thread_to(core)) throw unsupported(concat("core ", core, " can't be used"));
      prepare(i);
    });
    for (++ready; ready < count;) std::this_thread::yield();
    spans[i].start = clock.elapsed_us();
    attempt(i, [&] { work(i); });
    spans[i].end = clock.elapsed_us();
  };

  std::vector<std::thread> others;
  others.reserve(count);
  for (std::size_t i = 1; i < count; ++i) others.emplace_back(member, i);
  member(0);
  for (std::thread& each : others) each.join();
  for (const std::exception_ptr& error : errors) {
    if (error) std::rethrow_exception(error);
  }
  return hull(spans).end - hull(spans).start;
}

}  // namespace sdk
}  // namespace gpusweep
