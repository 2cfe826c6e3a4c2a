#include "sdk/program/file_log.hpp"

#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>
#include <algorithm>
#include <fstream>
#include <map>

#include "protocol/launcher.hpp"
#include "support/failure.hpp"
#include "support/strings.hpp"
#include "support/system.hpp"

namespace gpusweep {
namespace sdk {
namespace {

std::string program_name(const std::string& path) {
  return path.substr(path.rfind('/') + 1);
}

bool is_client_program(const std::string& path) {
  static const std::set<std::string> names = {
      "docker", "docker-compose", "docker-buildx", "podman", "nerdctl", "kubectl", "ssh"};
  struct stat status = {};
  return names.count(program_name(path)) != 0 && stat(path.c_str(), &status) == 0 &&
         (status.st_mode & S_IXUSR) != 0;
}

// Those of the driver, of names and accounts, of logs and of the desktop run no user's code.
bool is_service(const std::string& address) {
  for (const char* start : {"/run/nvidia", "/run/nvgpu", "/tmp/nvidia-mps/", "/tmp/argus_socket",
                            "/tmp/nvscsock", "@cuda", "@nvidia", "/run/nscd/", "/var/lib/sss/",
                            "/run/nslcd/", "/run/munge/", "/run/avahi-daemon/", "/dev/log",
                            "/run/systemd/", "/run/dbus/", "/tmp/.X11-unix/", "@/tmp/.X11-unix/"}) {
    if (starts_with(replaced(address, "/var/run/", "/run/"), start)) return true;
  }
  const std::string mps = environment_value("CUDA_MPS_PIPE_DIRECTORY");
  return (!mps.empty() && starts_with(address, mps)) || contains(address + '\n', ":53\n") ||
         (starts_with(address, "/run/user/") &&
          (program_name(address) == "bus" || contains(address, "/wayland-")));
}

}  // namespace

file_log::file_log(const std::string& path) {
  const std::map<char, std::set<std::string>*> marked = {
      {protocol::written_mark, &written}, {protocol::appended_mark, &appended},
      {protocol::found_mark, &found},     {protocol::tested_mark, &tested},
      {protocol::listed_mark, &listed},   {protocol::succeeded_mark, &succeeded},
      {protocol::failed_mark, &failed},   {protocol::touched_mark, &touched},
      {protocol::remade_mark, &remade}};
  std::ifstream file(path, std::ios::binary);
  for (std::string entry; std::getline(file, entry, '\0');) {
    if (marked.count(entry[0]) != 0) {
      marked.at(entry[0])->insert(entry.substr(1));
    } else if (entry[0] == protocol::server_mark) {
      const std::string address = entry.substr(1, entry.rfind('\n') - 1);
      if (!is_service(address) && !is_client_program(entry.substr(address.size() + 2)))
        servers.insert(address);
    } else {
      read.insert(entry);
      if (is_client_program(entry)) clients.insert(program_name(entry));
    }
  }
}

bool needs_privileges(const std::string& path) {
  struct stat status = {};
  return geteuid() != 0 && stat(path.c_str(), &status) == 0 &&
         ((status.st_mode & S_ISUID) != 0 ||
          getxattr(path.c_str(), "security.capability", nullptr, 0) > 0);
}

// Under ptrace, a program that can't be started only exits with 127.
bool may_be_hindered(const execution& done, const file_log& log) {
  if (std::any_of(log.read.begin(), log.read.end(), needs_privileges)) return true;
  return contains(done.failure, "can't be observed") ||
         (contains(done.failure, "status 127") && done.end_of_output.empty()) ||
         (!done.failure.empty() &&
          (contains(done.end_of_output, "ptrace") || contains(done.end_of_output, "PTRACE")));
}

executor noting_writes(const executor& starter, const std::string& log_path) {
  return starter.with_launcher_variables({concat(protocol::launcher_log, '=', log_path),
                                          concat(protocol::launcher_only_writes, "=1")});
}

// AddressSanitizer reads that variable too.
void turn_leak_check_off(program_job::command& command) {
  const std::string start = "LSAN_OPTIONS=";
  std::string variable = start + environment_value("LSAN_OPTIONS");
  for (const std::string& each : command.variables) {
    if (starts_with(each, start)) variable = each;
  }
  command.variables.push_back(variable + ":detect_leaks=0");
}

}  // namespace sdk
}  // namespace gpusweep
