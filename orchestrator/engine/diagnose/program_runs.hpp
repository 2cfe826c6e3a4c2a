#pragma once

#include "exchange/traces/own_records.hpp"
#include "experiment/experiment_file.hpp"
#include "explain/trace/measured_gains.hpp"
#include "targets/target_connection.hpp"

namespace gpusweep {

// The program of one cell, as `diagnose` and `capture` execute it on a target.
class program_runs {
 public:
  program_runs(target_connection& connected, manifest_ptr plugin, cell which,
               measure_settings settings);

  enum class instrument : std::uint8_t { trace, calls };

  // Until it ends, the time is up, or the user presses Ctrl-C.
  own_recording record(instrument under, std::optional<std::chrono::nanoseconds> longest);

  // Likewise, with the options of the first step. Gives its records.
  std::string execute(const fact_map& options, std::optional<std::chrono::nanoseconds> longest);

  // Takes one step of the pass, and gives the attachments.
  fact_map ask(const fact_map& options);

  // Whether its plugin has the parameter `what_if`, and the cell hasn't used it up.
  [[nodiscard]] bool can_change() const;

  // How often try_changes() executes it at most.
  static std::size_t executions_for(std::size_t changes, int rounds);

  // As many as keep that to about 25.
  static int usual_rounds_for(std::size_t changes);

  // Each round executes it once as it is written and once with each change, in an order that
  // turns. `length` is how long one execution has taken.
  std::vector<change_trial> try_changes(const std::vector<protocol::change>& changes, int rounds,
                                        std::chrono::nanoseconds length);

 private:
  target_connection* connected_;
  manifest_ptr plugin_;
  cell which_;
  measure_settings settings_;
};

// It has no `what_if`.
bool is_as_written(const cell& which);

}  // namespace gpusweep
