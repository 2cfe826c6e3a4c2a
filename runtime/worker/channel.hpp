#pragma once

#include <cstdio>

#include "protocol/worker.hpp"

namespace gpusweep {
namespace worker {

// The worker's end of the connection. It takes over stdin and stdout, and leaves the plugin
// /dev/null and stderr in their place, so that a printf can't corrupt a message.
class channel {
 public:
  channel();

  // False when the orchestrator has gone.
  bool receive(protocol::message& next);
  void send(const protocol::message& fields);

  // Starts a thread that ends the process when the connection closes, even inside a hung plugin.
  void exit_on_hangup() const;

 private:
  std::FILE* in_;
  std::FILE* out_;
};

}  // namespace worker
}  // namespace gpusweep
