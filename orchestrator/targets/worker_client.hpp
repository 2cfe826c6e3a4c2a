#pragma once

#include <set>

#include "model/round_outcome.hpp"
#include "runner/agent_client.hpp"
#include "runner/reply_reader.hpp"
#include "runner/schedule.hpp"

namespace gpusweep {

enum class pass : std::uint8_t { timed, trace, timeline };

// A new worker process on the agent's target, with one plugin loaded. It replaces the one before.
// Whatever the plugin does comes back as an outcome. After one that is a failure, the worker must
// not be used again.
class worker_client {
 public:
  // Throws environment_error if the worker or the plugin can't be loaded, or don't match ours.
  worker_client(agent_client& agent, const manifest& plugin);

  // Readies the device for the cells that share `example`'s process-wide parameters.
  round_outcome open(const cell& example);

  // Gives the target what the job's kernel needs, less the digests in `sent`, and adds to those.
  // Throws environment_error.
  void send_files(const job& next, std::set<std::string>& sent);

  // The job's manifest may be another copy of the worker's.
  round_outcome measure(const job& next, int round, std::int64_t seed, pass which);

 private:
  void greet();
  void add(const std::vector<std::string>& fields);
  void add_shadowed(const manifest& plugin);
  void send_file(const kernel_file& file);
  reply_reader await_reply(std::chrono::nanoseconds timeout);

  agent_client* agent_;
  const manifest* plugin_;
  std::string request_;  // sent in one piece
};

}  // namespace gpusweep
