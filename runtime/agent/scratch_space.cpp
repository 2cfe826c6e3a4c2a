#include "agent/scratch_space.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/file.h>
#include <unistd.h>
#include <cstdlib>

#include "agent/spawn.hpp"
#include "support/stopwatch.hpp"
#include "support/system.hpp"

namespace gpusweep {
namespace agent {

const std::string& scratch_space::path() {
  if (!path_.empty()) return path_;
  const std::string chosen = sdk::environment_value("TMPDIR");
  const std::string parent = chosen.empty() ? "/tmp" : chosen;
  std::string name = parent + "/gpusweep-run-XXXXXX";
  require(mkdtemp(&name.front()) != nullptr,
          ("can't make a directory in " + parent + "; set TMPDIR in the target's env").c_str());
  return path_ = sdk::real_path(name);
}

bool scratch_space::await_idle() const {
  const int directory = open(path_.c_str(), O_RDONLY | O_CLOEXEC);
  if (directory < 0) return true;
  const auto is_busy = [&] {
    return flock(directory, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
  };
  const double most_us = 30e6;
  for (const sdk::stopwatch watch; is_busy() && watch.elapsed_us() < most_us;) poll(nullptr, 0, 1);
  const bool is_idle = !is_busy();
  close(directory);
  return is_idle;
}

void scratch_space::remove() {
  if (!path_.empty()) sdk::remove_tree(path_);
  path_.clear();
}

}  // namespace agent
}  // namespace gpusweep
