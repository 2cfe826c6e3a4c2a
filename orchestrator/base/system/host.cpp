#include "base/system/host.hpp"

#include <sys/utsname.h>
#include <unistd.h>
#include <cstdlib>
#include <fstream>

#include "base/text.hpp"

namespace gpusweep {
namespace {

std::string first_line(const std::string& path) {
  std::string line;
  std::ifstream file(path);
  std::getline(file, line);
  return line;
}

std::string identity_of(const std::string& pid) {
  // The fields after the command's name, which may itself hold spaces and brackets.
  const std::string stat = first_line("/proc/" + pid + "/stat");
  const auto fields = split(trim(std::string_view(stat).substr(stat.rfind(')') + 1)), ' ');
  constexpr std::size_t start_time = 19;
  const bool alive = fields.size() > start_time && fields[0] != "Z";
  return join({host_name(), first_line("/proc/sys/kernel/random/boot_id"), pid,
               alive ? fields[start_time] : "gone"},
              " ");
}

}  // namespace

std::string host_name() {
  utsname names{};
  uname(&names);
  return static_cast<const char*>(names.nodename);
}

std::string environment_variable(const char* name) {
  const char* value = std::getenv(name);  // NOLINT(concurrency-mt-unsafe): we never set one
  return value != nullptr ? value : "";
}

std::string process_identity() {
  return identity_of(std::to_string(getpid()));
}

bool has_ended(const std::string& identity) {
  const auto parts = split(identity, ' ');
  if (parts.size() != 4) return true;
  return parts[0] == host_name() && identity_of(parts[2]) != identity;
}

}  // namespace gpusweep
