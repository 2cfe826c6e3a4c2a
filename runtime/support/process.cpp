#include "support/process.hpp"

#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>
#include <cerrno>
#include <csignal>
#include <system_error>

#include "support/machine_fault.hpp"

namespace gpusweep {
namespace sdk {
namespace {

std::vector<char*> pointers_to(const std::vector<std::string>& words) {
  std::vector<char*> all;
  all.reserve(words.size() + 1);
  for (const std::string& each : words) all.push_back(const_cast<char*>(each.c_str()));
  all.push_back(nullptr);
  return all;
}

}  // namespace

process_starter::process_starter(process_options options)
    : options_(std::move(options)), arguments_(pointers_to(options_.command)) {
  if (options_.environment != nullptr) variables_ = pointers_to(*options_.environment);
  posix_spawn_file_actions_init(&actions_);
  for (const auto& each : options_.descriptors)
    posix_spawn_file_actions_adddup2(&actions_, each.second, each.first);
  posix_spawnattr_init(&attributes_);
  sigset_t signals;
  sigemptyset(&signals);
  posix_spawnattr_setsigmask(&attributes_, &signals);
  sigfillset(&signals);
  posix_spawnattr_setsigdefault(&attributes_, &signals);
  int flags = options_.has_own_group ? POSIX_SPAWN_SETPGROUP : 0;
  if (options_.has_default_signals) flags |= POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF;
  posix_spawnattr_setflags(&attributes_, static_cast<short>(flags));
}

process_starter::~process_starter() {
  posix_spawnattr_destroy(&attributes_);
  posix_spawn_file_actions_destroy(&actions_);
}

char* const* process_starter::environment() const {
  return variables_.empty() ? environ : variables_.data();
}

int process_starter::spawn(pid_t& child) const {
  const auto start = options_.searches_path ? posix_spawnp : posix_spawn;
  return start(&child, arguments_[0], &actions_, &attributes_, arguments_.data(), environment());
}

pid_t process_starter::fork(const std::function<int()>& body) const noexcept {
  const pid_t child = ::fork();
  // In both processes, since either may run first.
  if (child >= 0 && options_.has_own_group) setpgid(child, child);
  if (child != 0) return child;
  for (const auto& each : options_.descriptors) dup2(each.second, each.first);
  if (options_.has_default_signals) {
    for (int number = 1; number < NSIG; ++number) static_cast<void>(std::signal(number, SIG_DFL));
    sigset_t none;
    sigemptyset(&none);
    pthread_sigmask(SIG_SETMASK, &none, nullptr);
  }
  _exit(body());
}

void process_starter::exec() const {
  const auto become = options_.searches_path ? execvpe : execve;
  become(arguments_[0], arguments_.data(), environment());
}

bool wait_for_exit(pid_t child) {
  int status = 1;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) {
  }
  return status == 0;
}

bool run_program(const std::vector<std::string>& command, const std::string& log) {
  process_options options;
  options.command = command;
  options.searches_path = true;
  const int output = open(log.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
  int error = output < 0 ? errno : 0;
  pid_t child = 0;
  if (output >= 0) {
    options.descriptors = {{STDOUT_FILENO, output}, {STDERR_FILENO, output}};
    error = process_starter(options).spawn(child);
    close(output);
  }
  if (is_shortage(error))
    throw std::system_error(error, std::generic_category(), "can't start " + command[0]);
  return error == 0 && wait_for_exit(child);
}

}  // namespace sdk
}  // namespace gpusweep
