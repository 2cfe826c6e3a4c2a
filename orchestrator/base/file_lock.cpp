#include "runner/file_lock.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <unistd.h>

#include "model/error.hpp"

namespace gpusweep {

file_lock::file_lock(const std::filesystem::path& file)
    : descriptor_(open(file.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666)),
      held_(descriptor_ >= 0 && flock(descriptor_, LOCK_EX | LOCK_NB) == 0) {
  if (held_ || (descriptor_ >= 0 && errno == EWOULDBLOCK)) return;
  const std::string cause = std::generic_category().message(errno);
  if (descriptor_ >= 0) close(descriptor_);
  throw environment_error(fmt::format("can't lock {}: {}", file.string(), cause));
}

file_lock::~file_lock() {
  close(descriptor_);
}

}  // namespace gpusweep
