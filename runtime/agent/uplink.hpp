#pragma once

#include <chrono>
#include <string>

#include "protocol/agent.hpp"

namespace gpusweep {
namespace agent {

// The agent's end of the connection, on stdin and stdout. It is lost when stdin closes, when a
// write fails, at a termination signal, or when the orchestrator is silent for too long: a pulled
// cable closes nothing.
class uplink {
 public:
  uplink();

  // Zero is for ever.
  void set_patience(unsigned seconds) { patience_seconds_ = seconds; }

  // Takes what has arrived, without waiting.
  void receive();

  // False if no whole message has been received.
  bool next(protocol::message& into);

  void send(const protocol::message& fields);
  bool is_lost() const;

 private:
  using clock = std::chrono::steady_clock;

  std::string received_;
  clock::time_point last_heard_ = clock::now();
  unsigned patience_seconds_ = 0;
  bool closed_ = false;
  bool writable_ = true;
};

}  // namespace agent
}  // namespace gpusweep
