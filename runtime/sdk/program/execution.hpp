#pragma once

#include <atomic>
#include <functional>
#include <string>
#include <vector>

#include "program_spec/program_job.hpp"
#include "protocol/secrets.hpp"
#include "sdk/api/cell.hpp"
#include "support/machine_fault.hpp"
#include "support/stopwatch.hpp"

namespace gpusweep {
namespace sdk {

struct execution {
  double wall_us;
  double max_rss_bytes;
  std::string failure;     // "exited with status 3"; empty if it succeeded
  std::string last_words;  // "; its last output was: ...", or empty
  std::string end_of_output;
  int start_error;  // an errno, if it couldn't be started

  // Prints that, and so makes it the cell's attachment `log`.
  void log_output() const;
};

// Starts a cell's programs through gpusweep-launcher. They get the target's cores, and the
// environment that the worker had before it opened the device.
class executor {
 public:
  // Hears the output as it comes, less colour codes: stream 0 is stdout, and 1 is stderr. It may
  // throw.
  using listener = std::function<void(std::size_t stream, const char* bytes, std::size_t size)>;

  // Make it as the cell begins, since it counts towards the timeout from then.
  explicit executor(const settings& options);

  // When it returns, nothing that the program started is left. It checks the machine if the program
  // failed.
  execution run(const program_job::command& command, const std::string& directory,
                const listener& hear = nullptr) const;

  // One whose launcher gets these, each as NAME=VALUE.
  executor with_launcher_variables(const std::vector<std::string>& variables) const;

  // One that kills its program once that flag is set, which is then no failure.
  executor stopped_by(const std::atomic<bool>& flag) const;

  // Throws machine_fault if that is why an execution didn't give what it should.
  void check_machine(const execution& done) const;

 private:
  const settings* options_;
  machine_watch machine_;
  stopwatch since_start_;
  std::vector<std::string> launcher_variables_;
  const std::atomic<bool>* stop_ = nullptr;
};

// Those that a command has in its environment.
protocol::secret_mask secrets_of(const program_job::command& command);

// A file that is installed beside the worker.
std::string beside_worker(const std::string& name);

}  // namespace sdk
}  // namespace gpusweep
