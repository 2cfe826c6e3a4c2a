#include "base/files.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <unistd.h>
#include <fstream>
#include <sstream>

#include "base/error.hpp"
#include "base/uuid.hpp"

namespace gpusweep {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void fail(std::string_view action, const fs::path& file,
                       const std::error_code& cause) {
  throw environment_error(fmt::format("can't {} {}: {}", action, file.string(), cause.message()));
}

}  // namespace

std::string read_whole(const fs::path& file) {
  const std::ifstream in(file, std::ios::binary);
  if (!in) fail("read", file, {errno, std::generic_category()});
  std::ostringstream bytes;
  bytes << in.rdbuf();
  return bytes.str();
}

void write_whole(const fs::path& file, const std::function<void(std::ostream&)>& write) {
  // A device, such as /dev/stdout, must not be replaced.
  std::error_code ignored;
  const bool in_place = fs::is_other(file, ignored) || fs::is_symlink(file, ignored);
  const fs::path partial =
      in_place ? file : fs::path(fmt::format("{}.{}", file.string(), getpid()));
  try {
    std::ofstream out(partial, std::ios::binary);
    if (out) write(out);
    if (!out.flush()) fail("write", file, {errno, std::generic_category()});
    std::error_code error;
    if (!in_place) fs::rename(partial, file, error);
    if (error) fail("write", file, error);
  } catch (const std::exception&) {
    if (!in_place) fs::remove(partial, ignored);
    throw;
  }
}

void write_whole(const fs::path& file, std::string_view bytes) {
  std::error_code error;
  fs::create_directories(fs::absolute(file).parent_path(), error);
  if (error) fail("write", file, error);
  write_whole(file, [&](std::ostream& out) { out << bytes; });
}

scratch_directory::scratch_directory(std::string_view prefix)
    : root_(fs::temp_directory_path() / (std::string(prefix) + random_uuid())) {
  if (std::error_code error; !fs::create_directory(root_, error)) fail("make", root_, error);
}

scratch_directory::~scratch_directory() {
  std::error_code ignored;
  fs::remove_all(root_, ignored);
}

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
