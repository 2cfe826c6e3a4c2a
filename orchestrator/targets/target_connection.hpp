#pragma once

#include <functional>
#include <optional>
#include <set>

#include "targets/builders.hpp"
#include "targets/spare_workers.hpp"

namespace gpusweep {

// Cells may share a worker if this is equal. It holds all that a worker is set up by, so no cell's
// setting up depends on its neighbours: the plugin, whether the cell has one stream, the values of
// process-wide parameters and of `own_worker`, and the shared libraries of its host functions.
std::string worker_key(const manifest& plugin, const cell& which);

// Holds a target's device, and measures any cell that it is handed, in any order. It replaces the
// worker when a cell can't share it, after a failure, and before timing follows a later pass. Every
// call throws environment_error if the target can't be used, and interrupted_error on Ctrl-C.
class target_connection {
 public:
  // Hears of each worker that has opened the device, before its cells. It may throw to stop them.
  using device_listener = std::function<void(const fact_map&)>;

  // Waits for the device, and runs the target's `before`.
  target_connection(const target& where, installation programs, wait_policy waiting,
                    device_listener on_device);

  std::vector<timing_hazard> hazards() { return agent_.hazards(); }

  // False if the plugin measures only GPUs, and the target is a CPU. Loading a plugin takes
  // milliseconds, so ask before a long run, to hear early of one that is stale or missing.
  bool can_load(const manifest& plugin);

  // The next cell gets a new process, as each round of a cell must.
  void retire_worker() { worker_key_.clear(); }

  // A fault of the machine is an environment_error too, and never an outcome. Neither is a failure
  // in a step that the plugin has called a risk: the cell then starts over without that step.
  round_outcome measure(cell_request next);

  // These cells will be measured next, each for the first time and in this order. What they need is
  // built on the target's idle cores, between two measurements. `more_follow` keeps those workers.
  void build_ahead(const std::vector<cell_request>& coming, bool more_follow) {
    builders_.expect(coming, more_follow);
  }

  // From here on, workers open the device without timing anything, as under a profiler.
  void expect_profiler() { is_profiled_ = true; }

  // Runs the target's `after`.
  void close() { agent_.close(); }

 private:
  round_outcome attempt(const cell_request& next);
  void replace_worker(const cell_request& next, const std::string& key);
  void open_worker(const cell_request& next);

  agent_client agent_;
  spare_workers spares_{agent_};
  std::map<std::pair<const manifest*, std::string>, subject_spec::names_seen> names_seen_;
  std::set<std::string> files_sent_;
  builders builders_{agent_, files_sent_};
  fact_map device_facts_;
  device_listener on_device_;
  fact_map target_facts_;
  std::map<std::string, bool> loadable_;
  std::map<std::pair<const subject_spec*, std::string>, std::set<std::string>> avoided_steps_;
  std::optional<worker_client> worker_;
  std::string worker_key_;  // empty if the worker must not be used again
  bool worker_was_observed_ = false;
  bool is_profiled_ = false;
};

}  // namespace gpusweep
