#pragma once

#include <set>

#include "model/cell.hpp"
#include "model/measure_settings.hpp"
#include "model/output_baseline.hpp"
#include "model/results/round_outcome.hpp"
#include "targets/agent_client.hpp"
#include "targets/reply_reader.hpp"

namespace gpusweep {

// A screening looks at many cells, of which only a few will count. So they may share a worker with
// earlier batches, are examined less, and their builds needn't be kept.
enum class round_purpose : std::uint8_t { figure, screening };

// One round of one cell, or a later pass over that round.
struct cell_request {
  const manifest* plugin;  // an experiment's own copy, if it has a subject of its own
  const measure_settings* settings;
  const cell* which;
  int round;
  std::int64_t seed;
  const pass* later_pass = nullptr;
  std::size_t cells_before = 0;  // that have had that pass in this run
  std::size_t cells_after = 0;   // that get it next
  round_purpose purpose = round_purpose::figure;
  const fact_map* memos = nullptr;  // that the cell's earlier rounds have left
  const output_baseline* baseline = nullptr;
  const std::set<std::string>* avoided = nullptr;  // the risky steps that have ended a worker

  // How many workers like its own the run will need from here on, if they may start together.
  int workers_ahead = 1;

  const std::vector<kernel_file>* further_files = nullptr;  // that the target needs for the pass
};

// A new worker process on the agent's target, with one plugin loaded. It replaces the one before.
// Whatever the plugin does comes back as an outcome. After one that is a failure, the worker must
// not be used again.
class worker_client {
 public:
  // Throws environment_error if the worker or the plugin can't be loaded, or don't match ours.
  worker_client(agent_client& agent, const manifest& plugin);

  // Readies the device for the cells that share `example`'s process-wide parameters.
  round_outcome open(const cell& example) {
    begin_opening({plugin_, nullptr, &example, 0, 0}, false);
    return await_opening();
  }

  // The same in two steps, between which the worker may be parked. Nothing can be timed while the
  // device `is_crowded`.
  void begin_opening(const cell_request& first, bool is_crowded);
  round_outcome await_opening();

  // Gives the target what the cell's kernel or program needs, less the digests in `sent`, and adds
  // to those. Throws environment_error.
  void send_files(const cell_request& next, std::set<std::string>& sent);

  // Throws environment_error at a fault of the machine, which is never a cell's outcome.
  round_outcome measure(const cell_request& next);

  // Only builds what the cell needs, for a device with these facts. The worker needn't have opened
  // one, and may be parked between the two steps.
  void begin_building(const cell_request& next, const fact_map& facts);
  round_outcome await_building(const cell_request& next);

 private:
  void greet();
  void add_cell(const cell_request& next);
  void add(const std::vector<std::string>& fields);
  void add_shadowed(const manifest& plugin, const std::string& prefix);
  void add_history(const cell_request& next);
  void add_values(const manifest& plugin, const cell& which, const std::string& prefix);
  void send_file(const kernel_file& file);
  reply_reader await_reply(std::chrono::nanoseconds timeout, bool is_pass = false);

  agent_client* agent_;
  const manifest* plugin_;  // that of the latest cell, since experiments may add metrics
  std::string request_;     // sent in one piece
};

}  // namespace gpusweep
