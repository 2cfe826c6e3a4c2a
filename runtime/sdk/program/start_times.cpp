#include "sdk/program/start_times.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>
#include <cmath>
#include <cstdlib>
#include <ctime>
#include <fstream>
#include <iterator>
#include <set>
#include <sstream>
#include <vector>

#include "support/failure.hpp"
#include "support/strings.hpp"
#include "support/system_files.hpp"

namespace gpusweep {
namespace sdk {
namespace {

std::vector<std::string> columns_of_line(const std::string& line) {
  std::istringstream words(line);
  return {std::istream_iterator<std::string>(words), std::istream_iterator<std::string>()};
}

// The numbers of their inodes.
std::set<std::string> sockets_at(const std::string& address) {
  std::set<std::string> all;
  std::ifstream local("/proc/net/unix");
  for (std::string line; std::getline(local, line);) {
    const std::vector<std::string> columns = columns_of_line(line);
    if (columns.size() > 7 && contains(line + '\n', concat(' ', address, '\n')))
      all.insert(columns[6]);
  }
  if (!starts_with(address, "localhost:")) return all;
  const auto port_of = [](const std::string& text, int base) {
    return std::strtoul(text.substr(text.find(':') + 1).c_str(), nullptr, base);
  };
  for (const char* table : {"tcp", "tcp6", "udp", "udp6"}) {
    std::ifstream file(concat("/proc/net/", table));
    for (std::string line; std::getline(file, line);) {
      const std::vector<std::string> columns = columns_of_line(line);
      if (columns.size() > 9 && port_of(columns[2], 16) == 0 &&
          port_of(columns[1], 16) == port_of(address, 10))
        all.insert(columns[9]);
    }
  }
  return all;
}

}  // namespace

double seconds_in(const timespec& time) {
  return static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_nsec) / 1e9;
}

double seconds_on(clockid_t clock) {
  timespec now = {};
  clock_gettime(clock, &now);
  return seconds_in(now);
}

double birth_of_file(const std::string& path) {
#ifdef STATX_BTIME
  struct statx status = {};
  if (statx(AT_FDCWD, path.c_str(), 0, STATX_BTIME, &status) == 0 &&
      (status.stx_mask & STATX_BTIME) != 0)
    return static_cast<double>(status.stx_btime.tv_sec) + status.stx_btime.tv_nsec / 1e9;
#else
  static_cast<void>(path);
#endif
  return NAN;
}

double start_of_process(const std::string& number) {
  const std::size_t start_column = 19;
  const std::string status = read_text(concat("/proc/", number, "/stat"));
  const std::vector<std::string> columns = columns_of_line(status.substr(status.rfind(')') + 1));
  if (columns.size() <= start_column) return NAN;
  return seconds_on(CLOCK_REALTIME) - seconds_on(CLOCK_BOOTTIME) +
         std::stod(columns[start_column]) / static_cast<double>(sysconf(_SC_CLK_TCK));
}

// A server's workers may be younger than the code that they run, so its oldest process counts.
double start_of_server(const std::string& address) {
  struct stat file = {};
  const bool is_file = starts_with(address, "/") && stat(address.c_str(), &file) == 0;
  // A server makes its socket's file as it starts.
  if (is_file && S_ISSOCK(file.st_mode)) return seconds_in(file.st_mtim);
  const bool is_pipe = is_file && S_ISFIFO(file.st_mode);
  const std::set<std::string> sockets = sockets_at(address);
  double oldest = NAN;
  if (sockets.empty() && !is_pipe) return oldest;
  for (const std::string& process : names_in_directory("/proc")) {
    const std::string directory = concat("/proc/", process, "/fd/");
    for (const std::string& descriptor : names_in_directory(directory)) {
      struct stat held = {};
      if (stat((directory + descriptor).c_str(), &held) != 0) continue;
      if (is_pipe ? held.st_dev == file.st_dev && held.st_ino == file.st_ino
                  : S_ISSOCK(held.st_mode) && sockets.count(concat(held.st_ino)) != 0)
        oldest = std::fmin(oldest, start_of_process(process));
    }
  }
  return oldest;
}

}  // namespace sdk
}  // namespace gpusweep
