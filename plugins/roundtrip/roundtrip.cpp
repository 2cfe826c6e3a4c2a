#include <thread>

#include "roundtrip/dispatcher.hpp"
#include "sdk/plugin.hpp"

namespace gpusweep {
namespace sdk {

// Time from the host's request until the host sees every block's result.
void measure(const cell& cell, recorder& out) {
  workload work(cell, out);
  const std::unique_ptr<dispatcher> dispatch = make_dispatcher(cell, work);

  std::vector<std::string> metrics = {"round_trip", "launch_call"};
  if (cell.is("dispatch", "persistent")) metrics.pop_back();
  const std::chrono::nanoseconds period(cell.count("period"));
  auto last_start = std::chrono::steady_clock::now();

  out.sample_all(metrics, [&](std::vector<double>& readings) {
    if (period.count() > 0) {
      std::this_thread::sleep_until(last_start + period);
      last_start = std::chrono::steady_clock::now();
    }
    readings.front() = time_us([&] { readings.back() = dispatch->run_once(); });
  });

  // A resident kernel stays resident while its inputs change, so a stale read shows.
  work.verify([&] { dispatch->run_once(); }, static_cast<unsigned>(cell.count("chain")));
}

}  // namespace sdk
}  // namespace gpusweep
