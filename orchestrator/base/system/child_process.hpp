#pragma once

#include <chrono>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace gpusweep {

using deadline = std::chrono::steady_clock::time_point;

inline deadline after(std::chrono::nanoseconds wait) {
  return std::chrono::steady_clock::now() + wait;
}

// A program in a session of its own, with its three standard streams connected to us. Destroying
// this kills its process group.
class child_process {
 public:
  enum class read_status : std::uint8_t { line, closed, timed_out, too_long };
  struct read_result {
    read_status status;
    std::string line;  // without its newline
  };
  struct ending {
    bool by_signal = false;
    int number = 0;  // of the signal, or the exit status

    [[nodiscard]] bool succeeded() const { return !by_signal && number == 0; }
    [[nodiscard]] std::string text() const;
  };

  static constexpr std::size_t most_line_bytes = std::size_t{32} << 20U;
  static constexpr std::size_t most_error_bytes = std::size_t{64} * 1024;

  // Searches PATH. `env` adds to our own variables. Throws environment_error if it can't start.
  explicit child_process(const std::vector<std::string>& command,
                         const std::map<std::string, std::string>& env = {});
  ~child_process();

  // Never blocks: the text is delivered during later reads.
  void write(const std::string& text);
  void close_input();

  // Throws interrupted_error on Ctrl-C, unless that is ignored so as to clean up after it.
  read_result read_line(deadline limit);
  void ignore_interrupts();

  // The end of what it has written to stderr since the last call.
  std::string take_errors();

  // Empty if it is still running at the deadline.
  std::optional<ending> wait(deadline limit);
  void terminate();

 private:
  class state;  // keeps Asio, which is slow to compile, out of this header
  std::unique_ptr<state> state_;
};

}  // namespace gpusweep
