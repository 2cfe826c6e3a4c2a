#include "launcher/descendants.hpp"

#include <poll.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>
#include <csignal>
#include <fstream>
#include <sstream>

#include "support/system.hpp"

namespace gpusweep {
namespace launcher {
namespace {

// A line of stat reads "PID (NAME) STATE PARENT ...", and the name may hold anything.
std::vector<pid_t> children() {
  std::vector<pid_t> all;
  for (const std::string& path : sdk::matching("/proc", "[0-9]*/stat")) {
    std::ostringstream whole;
    whole << std::ifstream(path).rdbuf();
    const std::string text = whole.str();
    std::istringstream rest(text.substr(text.rfind(')') + 1));
    char state = 0;
    pid_t parent = 0;
    if (rest >> state >> parent && parent == getpid()) all.push_back(std::stoi(text));
  }
  return all;
}

// Gives whether any are left.
bool reap_ended() {
  pid_t ended = 1;
  while (ended > 0) ended = waitpid(-1, nullptr, WNOHANG | __WALL);
  return ended == 0;
}

}  // namespace

void adopt_orphans() {
  prctl(PR_SET_CHILD_SUBREAPER, 1);
}

// Only children are killed, since a child's id can't pass to another process before it is reaped.
// Their own children then come next.
void end_descendants() {
  while (reap_ended()) {
    bool killed_any = false;
    for (const pid_t each : children()) killed_any = kill(each, SIGKILL) == 0 || killed_any;
    if (!killed_any) return;
    poll(nullptr, 0, 1);
  }
}

}  // namespace launcher
}  // namespace gpusweep
