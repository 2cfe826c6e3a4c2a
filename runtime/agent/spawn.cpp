#include "agent/spawn.hpp"

#include <sys/wait.h>
#include <cstdio>

#include "support/process.hpp"

namespace gpusweep {
namespace agent {

pid_t spawn(const std::vector<std::string>& command, const std::array<int, 3>& streams) {
  sdk::process_options options;
  options.command = command;
  options.descriptors = {{0, streams[0]}, {1, streams[1]}, {2, streams[2]}};
  options.has_own_group = true;
  const sdk::process_starter starter(options);
  const pid_t child = starter.fork([&]() -> int {
    starter.exec();
    std::perror(command.front().c_str());
    return 127;
  });
  require(child >= 0, "fork");
  return child;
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
