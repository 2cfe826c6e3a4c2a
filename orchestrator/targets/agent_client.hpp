#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <vector>

#include "base/error.hpp"
#include "model/results/probe_result.hpp"
#include "targets/installation.hpp"
#include "targets/transport.hpp"

namespace gpusweep {

// The target's machine didn't answer, or stopped answering. It is never a cell's fault.
class unreachable_error : public environment_error {
 public:
  using environment_error::environment_error;
};

// The target's Slurm job didn't start in time.
class queue_error : public unreachable_error {
 public:
  using unreachable_error::unreachable_error;
};

// The target's deployment is missing, or was made from other sources.
class deployment_error : public environment_error {
 public:
  deployment_error(const target& where, bool is_missing);
  bool missing;
};

// What the connection was wanted for has been done elsewhere, while it waited.
class needless_wait : public std::exception {};

struct wait_policy {
  std::optional<deadline> limit;  // for a Slurm job to start, and for a busy device
  notifier notify;
  std::function<bool()> is_needless = [] { return false; };
};

// A connection to a target's agent (protocol/agent.hpp). Whatever the transport, it lasts for one
// run. Every call may throw unreachable_error.
class agent_client {
 public:
  agent_client(const target& where, installation programs, wait_policy waiting);
  ~agent_client();

  [[nodiscard]] const target& where() const { return *target_; }
  [[nodiscard]] const installation& programs() const { return programs_; }

  // The board, the physical GPU and the Slurm node, as far as they are known.
  [[nodiscard]] const fact_map& identity() const { return identity_; }

  // Takes the device for this connection, unless another measurement has it.
  bool try_lock();

  // Waits for the device, checks the deployment, and runs the target's `before`.
  void begin();

  // Ends the workers and runs the target's `after`. Throws environment_error if that fails. The
  // destructor does the same, and so does the agent if the connection is lost.
  void close();

  void check_deployment();
  bool exists(const std::string& path);
  std::vector<timing_hazard> hazards();
  telemetry sense();

  // Whether the target has killed a process for want of memory, since this was last asked.
  bool has_run_out_of_memory();

  // A directory on the target that lasts as long as this connection.
  const std::string& scratch();

  // The worker before is killed, but may linger until reap().
  void start_worker();
  void reap();
  void stop_worker();

  // A worker that lives on without being the current one, and what it had said.
  struct parked_worker {
    std::string number;
    std::string output;
    std::string errors;
    std::optional<child_process::ending> ending;
  };
  parked_worker park_worker();
  void resume_worker(parked_worker which);  // kills the current one
  void drop_worker(const parked_worker& which);

  // The current worker's streams, as child_process has them.
  void write(const std::string& bytes);
  child_process::read_result read_line(deadline limit);
  std::string take_errors();
  [[nodiscard]] const std::optional<child_process::ending>& ending() const { return ending_; }

 private:
  using message = std::vector<std::string>;
  struct reply {
    std::string status;
    std::string detail;
    fact_map facts;
    std::vector<timing_hazard> hazards;
  };

  [[noreturn]] void give_up_waiting();
  void greet();
  void send(const message& fields);
  std::optional<message> receive(deadline limit);
  void take_from_worker(const message& fields);
  reply request(const message& fields, std::chrono::seconds limit = std::chrono::seconds(60));
  reply demand(const message& fields);
  [[noreturn]] void lose(const std::string& cause);

  const target* target_;
  installation programs_;
  wait_policy waiting_;
  target_process process_;
  fact_map identity_;
  deadline next_ping_;
  bool connected_ = false;
  bool owes_after_ = false;
  std::string scratch_;
  std::string memory_kills_;
  std::string output_;
  std::string errors_;
  std::optional<child_process::ending> ending_;
};

}  // namespace gpusweep
