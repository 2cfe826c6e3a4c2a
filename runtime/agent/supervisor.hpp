#pragma once

#include <sys/types.h>
#include <map>
#include <string>
#include <vector>

#include "agent/uplink.hpp"

namespace gpusweep {
namespace agent {

// Relays the streams of the current worker, and reads none of what it relays. Others may be parked.
class supervisor {
 public:
  explicit supervisor(uplink& link) : link_(&link) {}

  // Kills the current worker first. A context takes a while to go, so that one may linger.
  void start(const std::string& program);

  void write(const std::string& bytes) { current_.unsent += bytes; }

  // Sets the current worker aside, alive, and gives the number by which it is resumed or dropped.
  int park();
  void resume(int number);
  void drop(int number);

  // Sleeps until the worker or the orchestrator has something to say, and relays the worker's part.
  void relay();

  void kill_current() { kill_worker(current_); }
  void kill_all();

  // Waits until every killed worker is gone. False if one is stuck in the driver.
  bool reap();

 private:
  struct worker {
    pid_t process = 0;
    int input = -1;
    int output = -1;
    int errors = -1;
    std::string unsent;
  };

  void kill_worker(worker& which);
  void send_input();
  void relay_errors();
  void report_end();

  uplink* link_;
  worker current_;
  std::map<int, worker> parked_;
  int last_number_ = 0;
  std::vector<pid_t> killed_;
};

}  // namespace agent
}  // namespace gpusweep
