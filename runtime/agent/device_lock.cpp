#include "agent/device_lock.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <cerrno>
#include <system_error>

#include "support/system.hpp"

namespace gpusweep {
namespace agent {
namespace {

// build/install.sh makes the same choice. /tmp comes second, since services and batch jobs may
// each have their own.
std::string lock_directory() {
  std::string chosen = sdk::environment_value("GPUSWEEP_LOCK_DIR");
  if (!chosen.empty()) return chosen;
  struct stat status;
  return stat("/run/lock", &status) == 0 && (status.st_mode & S_ISVTX) != 0 ? "/run/lock" : "/tmp";
}

int open_lock(const std::string& name) {
  const std::string path = lock_directory() + "/gpusweep-" + name + ".lock";
  const int flags = O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK;
  // Creating comes apart from opening: in a shared directory, O_CREAT fails on another user's file.
  const mode_t mask = umask(0);
  int descriptor = open(path.c_str(), flags | O_CREAT | O_EXCL, 0444);
  umask(mask);
  if (descriptor < 0 && errno == EEXIST) descriptor = open(path.c_str(), flags);
  if (descriptor < 0) {
    throw std::system_error(errno, std::generic_category(),
                            "can't open the lock " + path + " (GPUSWEEP_LOCK_DIR moves it)");
  }
  return descriptor;
}

bool take(int descriptor, int mode) {
  if (flock(descriptor, mode | LOCK_NB) == 0) return true;
  if (errno == EWOULDBLOCK) return false;
  throw std::system_error(errno, std::generic_category(),
                          "can't take a lock in " + lock_directory());
}

}  // namespace

device_lock::device_lock(const std::string& gpu)
    : machine_(open_lock("machine")), gpu_(gpu.empty() ? -1 : open_lock(gpu)) {}

bool device_lock::try_lock() const {
  if (gpu_ < 0) return take(machine_, LOCK_EX);
  return take(gpu_, LOCK_EX) && take(machine_, LOCK_SH);
}

}  // namespace agent
}  // namespace gpusweep
