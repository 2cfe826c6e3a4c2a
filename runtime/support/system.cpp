#include "support/system.hpp"

#include <dirent.h>
#include <ftw.h>
#include <glob.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>
#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <memory>
#include <sstream>
#include <system_error>

#include "support/failure.hpp"
#include "support/machine_fault.hpp"

namespace gpusweep {
namespace sdk {
namespace {

[[noreturn]] void fail(const char* what, const std::string& path) {
  throw std::system_error(errno, std::generic_category(), concat("can't ", what, ' ', path));
}

std::string bytes_in(std::istream& file) {
  std::string all;
  all.reserve(static_cast<std::size_t>(std::max<std::streamsize>(file.rdbuf()->in_avail(), 0)));
  prefer_huge_pages(&all[0], all.capacity());  // NOLINT(readability-container-data-pointer): C++11
  std::array<char, 16384> piece;  // NOLINT(cppcoreguidelines-pro-type-member-init): it is read into
  while (file.read(piece.data(), piece.size()).gcount() > 0)
    all.append(piece.data(), static_cast<std::size_t>(file.gcount()));
  return all;
}

bool try_directories(const std::string& path) {
  if (file_exists(path)) return true;
  if (directory_of(path) != path) try_directories(directory_of(path));
  return mkdir(path.c_str(), 0700) == 0 || errno == EEXIST;
}

std::string choose_cache() {
  std::string chosen = environment_value("GPUSWEEP_CACHE");
  if (!chosen.empty()) return chosen;
  const std::string xdg = environment_value("XDG_CACHE_HOME");
  const std::string home = environment_value("HOME");
  chosen = (xdg.empty() ? home + "/.cache" : xdg) + "/gpusweep";
  if (!(xdg + home).empty() && try_directories(chosen) && access(chosen.c_str(), W_OK) == 0)
    return chosen;
  // A cluster's nodes may mount the home directory read-only. Code is loaded from the cache, so a
  // directory that someone else made there won't do.
  chosen = concat("/tmp/gpusweep-cache-", getuid());
  struct stat status;
  if (!try_directories(chosen) || lstat(chosen.c_str(), &status) != 0 ||
      status.st_uid != getuid()) {
    throw machine_fault("there is no directory to keep kernels in; set GPUSWEEP_CACHE");
  }
  return chosen;
}

}  // namespace

std::string environment_value(const char* name) {
  const char* value = std::getenv(name);  // NOLINT(concurrency-mt-unsafe): nothing sets one now
  return value != nullptr ? value : "";
}

bool file_exists(const std::string& path) {
  return access(path.c_str(), F_OK) == 0;
}

std::string directory_of(const std::string& path) {
  const std::size_t slash = path.rfind('/');
  if (slash == std::string::npos) return ".";
  return slash == 0 ? "/" : path.substr(0, slash);
}

std::vector<std::string> matching(const std::string& directory, const std::string& pattern) {
  std::string literal;
  for (const char c : directory) {
    if (std::string("*?[\\").find(c) != std::string::npos) literal += '\\';
    literal += c;
  }
  glob_t found;
  // NOLINTNEXTLINE(concurrency-mt-unsafe): it is safe without GLOB_TILDE
  if (glob((literal + '/' + pattern).c_str(), 0, nullptr, &found) != 0) return {};
  std::vector<std::string> paths(found.gl_pathv, found.gl_pathv + found.gl_pathc);
  globfree(&found);
  return paths;
}

std::vector<std::string> names_in_directory(const std::string& directory) {
  std::vector<std::string> names;
  DIR* const listing = opendir(directory.c_str());
  if (listing == nullptr) return names;
  // NOLINTNEXTLINE(concurrency-mt-unsafe): no other thread has this listing
  while (const dirent* entry = readdir(listing)) {
    const std::string name = entry->d_name;
    if (name != "." && name != "..") names.push_back(name);
  }
  closedir(listing);
  std::sort(names.begin(), names.end());
  return names;
}

void prefer_huge_pages(void* start, std::size_t bytes) {
  const std::size_t huge_page = std::size_t(2) << 20U;
  if (bytes >= 8 * huge_page && std::align(huge_page, huge_page, start, bytes) != nullptr)
    madvise(start, bytes / huge_page * huge_page, MADV_HUGEPAGE);
}

std::string read_file(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  if (!file) fail("read", path);
  try {
    return bytes_in(file);
  } catch (const std::bad_alloc&) {
    errno = ENOMEM;
    fail("read", path);
  }
}

void write_file(const std::string& path, const std::string& bytes) {
  make_directories(directory_of(path));
  // A name of its own, since the nodes of a cluster share the cache but not their process ids.
  std::string part = path + ".XXXXXX";
  const int descriptor = mkstemp(&part.front());
  if (descriptor < 0) fail("write", path);
  close(descriptor);
  std::ofstream file(part, std::ios::binary);
  file << bytes;
  file.close();
  if (file && std::rename(part.c_str(), path.c_str()) == 0) return;
  const int cause = errno;
  unlink(part.c_str());
  errno = cause;
  fail("write", path);
}

void make_directories(const std::string& path) {
  if (!try_directories(path)) fail("make", path);
}

std::string real_path(const std::string& path) {
  char* absolute = realpath(path.c_str(), nullptr);
  if (absolute == nullptr) fail("find", path);
  std::string whole = absolute;
  std::free(absolute);
  return whole;
}

// NOLINTBEGIN(concurrency-mt-unsafe): nftw is safe without FTW_CHDIR
void remove_tree(const std::string& path) {
  const auto open_up = [](const char* name, const struct stat* /*status*/, int kind,
                          FTW* /*place*/) -> int {
    if (kind == FTW_D || kind == FTW_DNR) chmod(name, 0700);
    return 0;
  };
  const auto remove_one = [](const char* name, const struct stat* /*status*/, int /*kind*/,
                             FTW* /*place*/) -> int {
    static_cast<void>(std::remove(name));
    return 0;
  };
  nftw(path.c_str(), open_up, 16, FTW_PHYS);
  nftw(path.c_str(), remove_one, 16, FTW_DEPTH | FTW_PHYS);
}
// NOLINTEND(concurrency-mt-unsafe)

std::string cache_directory() {
  static const std::string chosen = [] {
    const std::string path = choose_cache();
    make_directories(path);
    return real_path(path);
  }();
  return chosen;
}

std::string cached_file(const std::string& digest) {
  return cache_directory() + "/files/" + digest;
}

work_directory::work_directory() : path_(cache_directory() + "/work-XXXXXX") {
  if (mkdtemp(&path_.front()) == nullptr) fail("make", path_);
}

work_directory::~work_directory() {
  remove_tree(path_);
}

bool pin_thread_to(std::size_t core) {
  cpu_set_t only;
  CPU_ZERO(&only);
  CPU_SET(core, &only);
  return sched_setaffinity(0, sizeof(only), &only) == 0;
}

}  // namespace sdk
}  // namespace gpusweep
