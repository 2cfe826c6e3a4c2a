#pragma once

#include <string>

// Ctrl-C, SIGTERM and SIGHUP.

namespace gpusweep {

// The process exits with status 130 at once. A database transaction survives that as it does a
// crash.
void exit_on_interrupt();

// The first signal only makes waits throw interrupted_error, so that a run can be closed properly.
// A second one exits at once. From here on, an output that was closed no longer ends the process.
void defer_interrupts();

// Becomes readable, and stays so, at the first deferred signal. -1 before defer_interrupts().
int interrupt_descriptor();

void throw_if_interrupted();

// While one lives, the first Ctrl-C interrupts nothing. It only asks for an orderly stop.
class stop_request {
 public:
  stop_request();
  ~stop_request();
  stop_request(const stop_request&) = delete;
  stop_request& operator=(const stop_request&) = delete;

  static bool has_come();
};

// The name of a file that is being written. What has that name is removed when this is destroyed,
// or when a signal ends the process.
class partial_file {
 public:
  explicit partial_file(std::string name);
  ~partial_file();
  partial_file(const partial_file&) = delete;
  partial_file& operator=(const partial_file&) = delete;

  [[nodiscard]] const char* name() const { return name_.c_str(); }

 private:
  std::string name_;
};

}  // namespace gpusweep
