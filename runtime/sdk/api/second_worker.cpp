#include "sdk/api/second_worker.hpp"

#include <dlfcn.h>
#include <sched.h>
#include <sys/socket.h>
#include <unistd.h>
#include <array>
#include <csignal>
#include <cstring>
#include <system_error>

#include "protocol/worker.hpp"
#include "support/failure.hpp"
#include "support/machine_fault.hpp"
#include "support/process.hpp"
#include "support/system.hpp"

namespace gpusweep {
namespace sdk {
namespace {

std::string requests_for(const cell& asked, const std::string& pass) {
  Dl_info library = {};
  dladdr(reinterpret_cast<void*>(&requests_for), &library);
  std::string values;
  for (const auto& each : asked.all())
    values += protocol::encode({"parameter", each.first, each.second});
  for (const auto& each : asked.options().all()) {
    if (each.first != "pass") values += protocol::encode({"option", each.first, each.second});
  }
  return protocol::encode({"load", library.dli_fname}) + values +
         protocol::encode({"option", "crowded", "true"}) + protocol::encode({"open"}) + values +
         (pass.empty() ? "" : protocol::encode({"option", "pass", pass})) +
         protocol::encode({"measure"});
}

}  // namespace

second_worker::second_worker(const cell& asked) : second_worker(asked, "", {}) {}

second_worker::second_worker(const cell& asked, const std::string& pass,
                             std::vector<std::string> command) {
  int ends[2] = {-1, -1};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
    throw std::system_error(errno, std::generic_category(), "can't connect a second worker");
  socket_ = ends[0];
  cpu_set_t own_cores;
  cpu_set_t all_cores;
  std::memset(&all_cores, 0xFF, sizeof(all_cores));
  sched_getaffinity(0, sizeof(own_cores), &own_cores);
  if (!command.empty()) sched_setaffinity(0, sizeof(all_cores), &all_cores);
  process_options options;
  options.command = std::move(command);
  options.command.push_back(real_path("/proc/self/exe"));
  options.descriptors = {{STDIN_FILENO, ends[1]}, {STDOUT_FILENO, ends[1]}};
  const int error = process_starter(options).spawn(process_);
  sched_setaffinity(0, sizeof(own_cores), &own_cores);
  close(ends[1]);
  if (error != 0) {
    close(socket_);
    throw std::system_error(error, std::generic_category(), "can't start a second worker");
  }
  // If this fails, the worker has died, and has_ended() says so.
  const std::string requests = requests_for(asked, pass);
  static_cast<void>(send(socket_, requests.data(), requests.size(), MSG_NOSIGNAL));
}

second_worker::~second_worker() {
  if (process_ != 0) kill(process_, SIGKILL);
  dismiss();
}

void second_worker::dismiss() {
  if (process_ == 0) return;
  close(socket_);
  wait_for_exit(process_);
  process_ = 0;
}

void second_worker::take(const std::string& line) {
  const protocol::message fields = protocol::decode(line);
  if (fields.size() != 3 || fields[0] != "done") return;
  --replies_due_;
  if (fields[1] == "unsupported") throw unsupported(fields[2]);
  if (fields[1] == "wrong_result") throw wrong_result(fields[2]);
  if (fields[1] == protocol::machine_fault_status) throw machine_fault(fields[2]);
  if (fields[1] != "ok") throw std::runtime_error(fields[2]);
}

bool second_worker::has_ended() {
  std::array<char, 4096> chunk;
  while (replies_due_ > 0) {
    const ssize_t size = recv(socket_, chunk.data(), chunk.size(), MSG_DONTWAIT);
    if (size < 0 && (errno == EAGAIN || errno == EINTR)) return false;
    if (size <= 0) throw std::runtime_error("its process died");
    unread_.append(chunk.data(), static_cast<std::size_t>(size));
    for (auto end = unread_.find('\n'); end != std::string::npos; end = unread_.find('\n')) {
      take(unread_.substr(0, end));
      unread_.erase(0, end + 1);
    }
  }
  return true;
}

}  // namespace sdk
}  // namespace gpusweep
