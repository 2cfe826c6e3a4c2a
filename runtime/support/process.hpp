#pragma once

#include <spawn.h>
#include <sys/types.h>
#include <functional>
#include <map>
#include <string>
#include <vector>

// Every process of the runtime is started through this. The caller kills and reaps it.
namespace gpusweep {
namespace sdk {

// A child inherits all that isn't set here, such as the working directory, the cores that the
// calling thread may use, and each descriptor without O_CLOEXEC.
struct process_options {
  std::vector<std::string> command;
  const std::vector<std::string>* environment =
      nullptr;  // in place of ours; must outlive the start

  // The child's number for each descriptor of ours. They are copied in the order of those numbers,
  // so none of ours may have the number of an earlier one.
  std::map<int, int> descriptors;

  bool searches_path = false;        // for a program whose name has no slash
  bool has_own_group = false;        // whose id is the child's
  bool has_default_signals = false;  // none is blocked or ignored
};

// Construction does all the preparing, so that a clock around a start measures only the start, and
// a forked child need not allocate.
class process_starter {
 public:
  explicit process_starter(process_options options);
  ~process_starter();
  process_starter(const process_starter&) = delete;
  process_starter& operator=(const process_starter&) = delete;

  // Starts the command, and gives an errno or 0. It runs none of our code in the child, so it is
  // safe beside threads and a CUDA context. Before glibc 2.24, a program that can't be executed
  // shows only as an exit with 127.
  int spawn(pid_t& child) const;

  // For a child that has something to do before exec(), or instead. It exits with what `body`
  // returns, and runs no destructors. In a process with threads, `body` must be async-signal-safe.
  // Gives -1 and sets errno if there is no child.
  pid_t fork(const std::function<int()>& body) const noexcept;

  // Turns a child of fork() into the command. It returns only if that fails, with errno set.
  void exec() const;

 private:
  char* const* environment() const;

  process_options options_;
  std::vector<char*> arguments_;
  std::vector<char*> variables_;
  posix_spawn_file_actions_t actions_;
  posix_spawnattr_t attributes_;
};

// Waits for a child's end, also through signals. Gives whether it exited with 0.
bool wait_for_exit(pid_t child);

// Runs a program to its end, with its output in the file `log`. Gives whether it exited with 0.
// Throws std::system_error if the machine lacks what it takes to start one.
bool run_program(const std::vector<std::string>& command, const std::string& log);

}  // namespace sdk
}  // namespace gpusweep
