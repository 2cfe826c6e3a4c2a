#include "launcher/stopped_call.hpp"

#include <sys/ptrace.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>
#include <algorithm>
#include <cerrno>
#include <climits>
#include <cstdlib>
#include <cstring>
#include <fstream>

#include "launcher/call_filter.hpp"
#include "support/failure.hpp"
#include "support/strings.hpp"
#include "support/system.hpp"

namespace gpusweep {
namespace launcher {
namespace {

// Up to `size` bytes, or for a text up to the first NUL. Empty if they can't be read.
std::string bytes_at(pid_t thread, unsigned long address, std::size_t size, bool is_text) {
  std::string text;
  const std::size_t before = address % sizeof(long);
  for (unsigned long at = address - before; text.size() < before + size; at += sizeof(long)) {
    errno = 0;
    const long word = ptrace(PTRACE_PEEKDATA, thread, at, nullptr);
    if (errno != 0) return "";
    std::array<char, sizeof(long)> bytes = {};
    std::memcpy(bytes.data(), &word, sizeof(word));
    text.append(bytes.data(), bytes.size());
    const std::size_t end = is_text ? text.find('\0', before) : std::string::npos;
    if (end != std::string::npos) return text.substr(before, end - before);
  }
  return text.empty() ? "" : text.substr(before, size);
}

// As Linux limits a chain of links.
const int most_links = 40;

}  // namespace

stopped_call::stopped_call(pid_t of, unsigned long its_kind) : thread(of), kind(its_kind) {
  std::ifstream text(process() + "syscall");
  text >> number >> std::hex;
  for (unsigned long long& each : values) text >> each;
  if (!text) number = -1;
}

bool stopped_call::is_readable() const {
  return number >= 0 && !has(is_foreign);
}

bool stopped_call::is_creat() const {
#ifdef SYS_creat
  return number == SYS_creat;
#else
  return false;
#endif
}

bool stopped_call::is_truncate() const {
#ifdef SYS_truncate64
  if (number == SYS_truncate64) return true;
#endif
  return number == SYS_truncate;
}

std::string stopped_call::process() const {
  return sdk::concat("/proc/", thread, '/');
}

std::string stopped_call::descriptor() const {
  return sdk::concat(process(), "fd/", static_cast<int>(values[0]));
}

std::string stopped_call::path_at(std::size_t place) const {
  if (kind == (1 | has_directory | sets_times) && values[1] == 0) return descriptor();
  std::string path = bytes_at(thread, static_cast<unsigned long>(values.at(place)), PATH_MAX, true);
  if (!path.empty() && path[0] != '/') {
    const int from = has(has_directory) ? static_cast<int>(values.at(place - 1)) : AT_FDCWD;
    path.insert(0,
                resolved(process() + (from == AT_FDCWD ? "cwd" : sdk::concat("fd/", from))) + '/');
  }
  return sdk::replaced(path, "/proc/self/", process());
}

unsigned long stopped_call::flags() const {
  const auto given = static_cast<unsigned long>(values.at((kind & place_bits) + 1));
  if (has(points_to_flags))
    return static_cast<unsigned long>(ptrace(PTRACE_PEEKDATA, thread, given, nullptr));
  return has(has_flags) ? given : 0;
}

std::string stopped_call::address() const {
  const std::size_t place = kind == sends ? 4 : 1;
  const auto size =
      std::min<std::size_t>(static_cast<socklen_t>(values.at(place + 1)), sizeof(sockaddr_storage));
  return bytes_at(thread, static_cast<unsigned long>(values.at(place)), size, false);
}

std::string resolved(const std::string& path) {
  std::array<char, PATH_MAX> whole = {};
  return realpath(path.c_str(), whole.data()) != nullptr ? whole.data() : "";
}

std::string real_name(std::string path, bool follows_link) {
  for (int links = 0;; ++links) {
    while (path.size() > 1 && path.back() == '/') path.pop_back();
    if (path == "/") return path;
    const std::string name = path.substr(path.rfind('/'));
    const bool is_dots = name == "/." || name == "/..";
    std::string real = follows_link || is_dots ? resolved(path) : "";
    if (!real.empty()) return real;
    const std::string folder = real_name(sdk::directory_of(path), true);
    if (is_dots) return name == "/." ? folder : sdk::directory_of(folder);
    path = (folder == "/" ? "" : folder) + name;
    // A file is created where a link leads, even if nothing is there yet.
    std::array<char, PATH_MAX> target = {};
    if (!follows_link || links == most_links || sdk::starts_with(path, "/proc/") ||
        readlink(path.c_str(), target.data(), target.size() - 1) <= 0)
      return path;
    path = (target[0] == '/' ? "" : folder + '/') + target.data();
  }
}

}  // namespace launcher
}  // namespace gpusweep
