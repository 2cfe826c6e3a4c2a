#pragma once

#include <set>
#include <string>

namespace gpusweep {
namespace launcher {

// Tells the servers that a followed program turns to from its own processes. A `process` is a
// directory under /proc, with a last slash, and an `address` has the bytes of a sockaddr.
class server_finder {
 public:
  // What the program itself is about to make. The address is empty unless it binds one.
  void add_socket(const std::string& process, const std::string& descriptor,
                  const std::string& address);
  void add_pipe(const std::string& path);

  // These give the server's name, or nothing if it is the program's own or there is none.
  std::string at_address(const std::string& process, const std::string& address) const;
  std::string behind_pipe(const std::string& path) const;

 private:
  std::string at_port(const std::string& process, const std::string& host, unsigned port) const;

  std::set<std::string> own_;  // the names of pipes and sockets, and the sockets' inodes
};

}  // namespace launcher
}  // namespace gpusweep
