#include <thread>

#include "dispatcher.hpp"
#include "sdk/plugin.hpp"

namespace gpusweep {
namespace sdk {

namespace {

// Lets round trips start one period apart.
class pacer {
 public:
  explicit pacer(const cell& cell) : period_(cell.count("period")) {}

  void await_turn() {
    if (period_.count() == 0) return;
    std::this_thread::sleep_until(last_start_ + period_);
    last_start_ = std::chrono::steady_clock::now();
  }

 private:
  std::chrono::nanoseconds period_;
  std::chrono::steady_clock::time_point last_start_ = std::chrono::steady_clock::now();
};

// After a pause, the first few hundred round trips take up to 8% longer than those of a running
// loop.
void settle(workload& work, dispatcher& dispatch) {
  const int most_runs = 1000;
  const double most_us = 10000;
  const stopwatch watch;
  for (int i = 0; i < most_runs && watch.elapsed_us() < most_us; ++i) {
    work.restore();
    dispatch.run_once();
  }
}

}  // namespace

// Time from the host's request until the host sees every block's result.
void measure(const cell& cell, recorder& out) {
  const bool persists = cell.is("dispatch", "persistent");
  workload work(cell, out, persists ? stream_choice::fresh : stream_choice::lasting);
  work.announce_resets(out, cell.count("chain"));
  const std::unique_ptr<dispatcher> dispatch = make_dispatcher(cell, work);

  std::vector<std::string> metrics = {"round_trip", "launch_call"};
  if (persists) metrics.pop_back();
  settle(work, *dispatch);
  pacer pace(cell);

  out.sample_all(metrics, [&](std::vector<double>& readings) {
    work.restore();
    pace.await_turn();
    readings.front() = time_us([&] { readings.back() = dispatch->run_once(); });
  });

  work.check_timed_outputs();
  // A resident kernel stays resident while its inputs change, so a stale read shows.
  work.verify([&] { dispatch->run_once(); }, static_cast<unsigned>(cell.count("chain")));
}

void offer_loop(const cell& cell, recorder& out, const loop_watcher& watch) {
  if (cell.is("dispatch", "persistent")) return;  // one kernel spans all the round trips
  workload work(cell, out);
  work.announce_resets(out, cell.count("chain"));
  const std::unique_ptr<dispatcher> dispatch = make_dispatcher(cell, work);
  pacer pace(cell);
  const auto prepare = [&] {
    work.restore();
    pace.await_turn();
  };
  loop turn = {prepare, [&] { dispatch->run_once(); }, [&] { work.wait(); }, nullptr};
  const auto paced = [&] {
    pace.await_turn();
    dispatch->run_once();
  };
  if (work.behaviour().resets.empty()) turn.repeat = paced;
  watch(turn);
}

}  // namespace sdk
}  // namespace gpusweep
