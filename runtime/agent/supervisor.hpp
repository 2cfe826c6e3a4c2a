#pragma once

#include <sys/types.h>
#include <string>
#include <vector>

#include "agent/uplink.hpp"

namespace gpusweep {
namespace agent {

// Runs one worker at a time, and relays its streams. It reads none of what it relays.
class supervisor {
 public:
  explicit supervisor(uplink& link) : link_(&link) {}

  // Kills the current worker first. A context takes a while to go, so that one may linger.
  void start(const std::string& program);

  void write(const std::string& bytes) { unsent_ += bytes; }

  // Sleeps until the worker or the orchestrator has something to say, and relays the worker's part.
  void relay();

  void kill_current();

  // Waits until every killed worker is gone. False if one is stuck in the driver.
  bool reap();

 private:
  void relay_errors();
  void report_end();

  uplink* link_;
  pid_t current_ = 0;
  int input_ = -1;
  int output_ = -1;
  int errors_ = -1;
  std::string unsent_;
  std::vector<pid_t> killed_;
};

}  // namespace agent
}  // namespace gpusweep
