#include "launcher/servers.hpp"

#include <arpa/inet.h>
#include <netinet/in.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>
#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <iterator>
#include <sstream>
#include <vector>

#include "support/failure.hpp"
#include "support/strings.hpp"
#include "support/system.hpp"
#include "support/system_files.hpp"

namespace gpusweep {
namespace launcher {
namespace {

const char* const this_machine = "localhost";

template <class Address>
Address address_from(const std::string& bytes) {
  Address made = {};
  std::memcpy(&made, bytes.data(), std::min(bytes.size(), sizeof(made)));
  return made;
}

// The file itself need not exist yet.
std::string in_real_directory(const std::string& path) {
  const std::string directory = sdk::directory_of(path);
  if (!sdk::file_exists(directory)) return path;
  return sdk::real_path(directory) + path.substr(path.rfind('/'));
}

// A path, or an abstract name with @ for each NUL, as /proc has it. Empty for another family.
std::string local_name(const std::string& process, const std::string& address) {
  const std::size_t start = offsetof(sockaddr_un, sun_path);
  if (address.size() <= start || address_from<sockaddr>(address).sa_family != AF_UNIX) return "";
  std::string name = address.substr(start);
  if (name[0] == '\0') {
    std::replace(name.begin(), name.end(), '\0', '@');
    return name;
  }
  name.resize(std::strlen(name.c_str()));
  return in_real_directory(name[0] == '/' ? name : sdk::concat(process, "cwd/", name));
}

// The words of each line of a table of sockets.
std::vector<std::vector<std::string>> sockets_in(const std::string& table) {
  std::vector<std::vector<std::string>> all;
  std::ifstream file(table);
  for (std::string line; std::getline(file, line);) {
    std::istringstream words(line);
    all.emplace_back(std::istream_iterator<std::string>(words),
                     std::istream_iterator<std::string>());
  }
  return all;
}

bool is_bound(const std::string& process, const std::string& name) {
  if (name[0] != '@') return sdk::file_exists(name);
  const std::string table = sdk::read_text(process + "net/unix") + '\n';
  return table.size() == 1 || sdk::contains(table, sdk::concat(' ', name, '\n'));
}

// Only such an address can be bound. Both families have the port in the same place.
bool is_of_this_machine(const std::string& address) {
  auto any_port = address_from<sockaddr_in6>(address);
  any_port.sin6_port = 0;
  const int probe = socket(any_port.sin6_family, SOCK_DGRAM | SOCK_CLOEXEC, 0);
  if (probe < 0) return false;
  const bool is_ours =
      bind(probe, reinterpret_cast<const sockaddr*>(&any_port), sizeof(any_port)) == 0;
  close(probe);
  return is_ours;
}

}  // namespace

void server_finder::add_socket(const std::string& process, const std::string& descriptor,
                               const std::string& address) {
  struct stat status = {};
  if (stat(descriptor.c_str(), &status) == 0) own_.insert(sdk::concat(status.st_ino));
  own_.insert(local_name(process, address));
}

void server_finder::add_pipe(const std::string& path) {
  own_.insert(in_real_directory(path));
}

std::string server_finder::behind_pipe(const std::string& path) const {
  struct stat status = {};
  if (sdk::starts_with(path, "/proc/") || lstat(path.c_str(), &status) != 0 ||
      !S_ISFIFO(status.st_mode))
    return "";
  const std::string name = in_real_directory(path);
  return own_.count(name) == 0 ? name : "";
}

std::string server_finder::at_address(const std::string& process,
                                      const std::string& address) const {
  std::array<char, INET6_ADDRSTRLEN> host = {};
  const auto four = address_from<sockaddr_in>(address);
  const auto six = address_from<sockaddr_in6>(address);
  if (four.sin_family == AF_INET) {
    inet_ntop(AF_INET, &four.sin_addr, host.data(), host.size());
    return at_port(process, is_of_this_machine(address) ? this_machine : host.data(),
                   ntohs(four.sin_port));
  }
  if (six.sin6_family == AF_INET6) {
    inet_ntop(AF_INET6, &six.sin6_addr, host.data(), host.size());
    return at_port(process, is_of_this_machine(address) ? this_machine : host.data(),
                   ntohs(six.sin6_port));
  }
  const std::string name = local_name(process, address);
  return !name.empty() && own_.count(name) == 0 && is_bound(process, name) ? name : "";
}

// A program's own server may be reached by any of the machine's addresses, so the port decides.
std::string server_finder::at_port(const std::string& process, const std::string& host,
                                   unsigned port) const {
  const std::size_t inode_column = 9;
  bool is_known = false;
  bool is_served = false;
  for (const char* table : {"net/tcp", "net/tcp6", "net/udp", "net/udp6"}) {
    for (const std::vector<std::string>& each : sockets_in(process + table)) {
      is_known = true;
      // A connection has a port at its other end too.
      if (each.size() <= inode_column || !sdk::contains(each[2], ":0000") ||
          std::strtoul(each[1].substr(each[1].find(':') + 1).c_str(), nullptr, 16) != port)
        continue;
      if (own_.count(each[inode_column]) != 0) return "";
      is_served = true;
    }
  }
  // The C library connects to port 0 to learn a route.
  if (port == 0 || (host == this_machine && is_known && !is_served)) return "";
  return sdk::concat(host, ':', port);
}

}  // namespace launcher
}  // namespace gpusweep
