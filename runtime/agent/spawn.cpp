#include "agent/spawn.hpp"

#include <sys/wait.h>
#include <unistd.h>
#include <cstdio>

namespace gpusweep {
namespace agent {

pid_t spawn(const std::vector<std::string>& command, const std::array<int, 3>& streams) {
  std::vector<char*> arguments;
  arguments.reserve(command.size() + 1);
  for (const std::string& each : command) arguments.push_back(const_cast<char*>(each.c_str()));
  arguments.push_back(nullptr);
  const pid_t child = fork();
  require(child >= 0, "fork");
  // In both processes, since either may run first.
  setpgid(child, child);
  if (child > 0) return child;
  for (std::size_t i = 0; i < streams.size(); ++i) dup2(streams[i], static_cast<int>(i));
  execv(arguments.front(), arguments.data());
  std::perror(arguments.front());
  _exit(127);
}

bool has_ended(pid_t child, bool& by_signal, int& number) {
  siginfo_t info;
  info.si_pid = 0;
  if (waitid(P_PID, static_cast<id_t>(child), &info, WEXITED | WNOHANG | WNOWAIT) != 0 ||
      info.si_pid == 0) {
    return false;
  }
  by_signal = info.si_code != CLD_EXITED;
  number = info.si_status;
  return true;
}

}  // namespace agent
}  // namespace gpusweep
