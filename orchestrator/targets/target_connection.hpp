#pragma once

#include <optional>
#include <set>
#include <vector>

#include "runner/schedule.hpp"
#include "runner/worker_client.hpp"

namespace gpusweep {

class run_observer {
 public:
  run_observer() = default;
  run_observer(const run_observer&) = delete;
  run_observer& operator=(const run_observer&) = delete;
  virtual ~run_observer() = default;

  // A worker has opened the device. This comes before its cells, and may throw to stop the run.
  virtual void on_device(const fact_map& facts) = 0;

  // One round of one cell has ended. The job is already up to date.
  virtual void on_round(std::size_t index, int round, const round_outcome& outcome) = 0;

  // A later pass has ended, over a cell whose round was ok. Its status isn't the cell's.
  virtual void on_extra_pass(std::size_t index, int round, pass which,
                             const round_outcome& outcome) = 0;
};

// Takes jobs through their rounds on one target. Each round has fresh workers, and a worker is
// replaced after any failure.
class runner {
 public:
  runner(agent_client& agent, std::int64_t seed) : agent_(&agent), seed_(seed) {}

  // Throws environment_error if the target can't be used, and interrupted_error on Ctrl-C.
  void run(std::vector<job>& jobs, run_observer& observer);

 private:
  void check_plugins(const std::vector<job>& jobs);
  round_outcome measure(const job& next, int round, run_observer& observer);
  void take_extra_passes(const std::vector<job>& jobs, const batch& indices, int round,
                         run_observer& observer);
  [[nodiscard]] bool wants(const job& next, int round, pass which) const;
  round_outcome take_pass(const job& next, int round, pass which, run_observer& observer);
  round_outcome replace_worker(const job& next, run_observer& observer);

  agent_client* agent_;
  std::int64_t seed_;
  std::set<std::string> built_;
  std::set<std::string> files_sent_;
  bool can_trace_ = true;
  fact_map target_facts_;
  std::optional<worker_client> worker_;
  bool worker_is_usable_ = false;
};

}  // namespace gpusweep
