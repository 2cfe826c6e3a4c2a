#pragma once

#include "targets/worker_client.hpp"

namespace gpusweep {

// The agent's current worker, set aside together with its client.
struct parked_client {
  parked_client(agent_client& agent, worker_client current)
      : client(std::move(current)), place(agent.park_worker()) {}

  // Makes it the current worker again, which kills the one that is.
  worker_client resume(agent_client& agent) && {
    agent.resume_worker(std::move(place));
    return std::move(client);
  }

  worker_client client;
  agent_client::parked_worker place;
};

}  // namespace gpusweep
