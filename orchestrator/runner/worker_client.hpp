#pragma once

#include "model/cell.hpp"
#include "model/measure_settings.hpp"
#include "model/round_outcome.hpp"
#include "runner/agent_client.hpp"
#include "runner/reply_reader.hpp"

namespace gpusweep {

// A new worker process on the agent's target, with one plugin loaded. It replaces the one before.
// Whatever the plugin does comes back as an outcome. After one that is a failure, the worker must
// not be used again.
class worker_client {
 public:
  // Throws environment_error if the worker or the plugin can't be loaded, or don't match ours.
  worker_client(agent_client& agent, const manifest& plugin);

  // Readies the device for the cells that share `example`'s process-wide parameters.
  round_outcome open(const cell& example);

  round_outcome measure(const cell& which, const measure_settings& settings, int round,
                        std::int64_t seed);

 private:
  void greet();
  void add(const std::vector<std::string>& fields);
  reply_reader await_reply(std::chrono::nanoseconds timeout);

  agent_client* agent_;
  const manifest* plugin_;
  std::string request_;  // sent in one piece
};

}  // namespace gpusweep
