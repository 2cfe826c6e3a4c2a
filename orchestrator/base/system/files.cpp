#include "base/system/files.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>
#include <fstream>
#include <sstream>
#include <tuple>

#include "base/error.hpp"
#include "base/system/descriptor_buffer.hpp"
#include "base/system/interrupt.hpp"
#include "base/uuid.hpp"

namespace gpusweep {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void fail(std::string_view action, const fs::path& file,
                       const std::error_code& cause) {
  throw environment_error(fmt::format("can't {} {}: {}", action, file.string(), cause.message()));
}

// SQLite's logs hold what the database itself doesn't have yet.
void refuse_database(const fs::path& file) {
  const std::string name = file.string();
  for (const std::string_view log : {"", "-wal", "-shm", "-journal"}) {
    if (name.ends_with(log) && is_sqlite_file(name.substr(0, name.size() - log.size())))
      throw input_error(name + " is a database, and won't be overwritten; choose another name");
  }
}

// A scratch directory gets this ending once it is locked.
constexpr std::string_view held_suffix = ".gpusweep-scratch";

// Gives the descriptor that holds the lock, or -1.
int lock_directory(const fs::path& directory) {
  const int descriptor = open(directory.c_str(), O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
  if (descriptor < 0 || flock(descriptor, LOCK_EX | LOCK_NB) == 0) return descriptor;
  close(descriptor);
  return -1;
}

// Gives the errno of a failure, or 0. It closes the descriptor.
int fill(int descriptor, const std::function<void(std::ostream&)>& write) {
  descriptor_buffer buffer(descriptor);
  std::ostream out(&buffer);
  try {
    write(out);
  } catch (const std::exception&) {
    close(descriptor);
    throw;
  }
  out.flush();
  return close(descriptor) != 0 && buffer.error() == 0 ? errno : buffer.error();
}

}  // namespace

bool is_sqlite_file(const fs::path& path) {
  std::string start(16, '\0');
  if (std::error_code missing; fs::is_regular_file(path, missing))
    std::ifstream(path, std::ios::binary).read(start.data(), std::ssize(start));
  return start.starts_with("SQLite format 3");
}

bool is_our_database(const fs::path& path) {
  if (!is_sqlite_file(path)) return false;
  constexpr std::streamoff place_in_header = 68;
  std::ifstream in(path, std::ios::binary);
  in.seekg(place_in_header);
  std::int64_t id = 0;
  for (int i = 0; i < 4; ++i) id = id * 256 + in.get();
  return id == application_id;
}

void make_folder_for(const fs::path& file) {
  std::error_code error;
  fs::create_directories(fs::absolute(file).parent_path(), error);
  if (error) fail("make the folder of", file, error);
}

std::string read_whole(const fs::path& file) {
  const std::ifstream in(file, std::ios::binary);
  if (!in) fail("read", file, {errno, std::generic_category()});
  std::ostringstream bytes;
  bytes << in.rdbuf();
  return bytes.str();
}

void write_whole(const fs::path& file, const std::function<void(std::ostream&)>& write) {
  refuse_database(file);
  make_folder_for(file);
  const auto require = [&](int error) {
    if (error != 0) fail("write", file, {error, std::generic_category()});
  };
  constexpr int flags = O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC;
  struct stat before{};
  const bool exists = lstat(file.c_str(), &before) == 0;
  if (exists && !S_ISREG(before.st_mode)) {
    // A device or a link, such as /dev/stdout, must not be replaced.
    const int descriptor = open(file.c_str(), flags, 0666);
    require(descriptor < 0 ? errno : fill(descriptor, write));
    return;
  }
  if (exists && access(file.c_str(), W_OK) != 0) require(errno);
  const partial_file partial(fmt::format("{}.{}", file.string(), getpid()));
  const int descriptor = open(partial.name(), flags, exists ? 0600 : 0666);
  require(descriptor < 0 ? errno : fill(descriptor, write));
  if (exists) {
    // Only root may give a file away, and some file systems have no modes.
    std::ignore = chown(partial.name(), before.st_uid, before.st_gid);
    std::ignore = chmod(partial.name(), before.st_mode & 07777U);
  }
  if (rename(partial.name(), file.c_str()) != 0) require(errno);
}

void write_whole(const fs::path& file, std::string_view bytes) {
  write_whole(file, [&](std::ostream& out) { out << bytes; });
}

void remove_abandoned_scratch() {
  std::error_code ignored;
  for (const auto& each : fs::directory_iterator(fs::temp_directory_path(ignored), ignored)) {
    if (!each.path().string().ends_with(held_suffix)) continue;
    const int lock = lock_directory(each.path());
    if (lock < 0) continue;
    if (struct stat facts{}; fstat(lock, &facts) == 0 && facts.st_uid == geteuid())
      fs::remove_all(each.path(), ignored);
    close(lock);
  }
}

scratch_directory::scratch_directory(std::string_view prefix)
    : root_(fs::temp_directory_path() / (std::string(prefix) + random_uuid())) {
  if (mkdir(root_.c_str(), 0700) != 0) fail("make", root_, {errno, std::generic_category()});
  lock_ = lock_directory(root_);
  const std::string held = root_.string() + std::string(held_suffix);
  if (lock_ >= 0 && rename(root_.c_str(), held.c_str()) == 0) root_ = held;
}

scratch_directory::~scratch_directory() {
  std::error_code ignored;
  fs::remove_all(root_, ignored);
  if (lock_ >= 0) close(lock_);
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
