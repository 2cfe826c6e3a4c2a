#include "agent/uplink.hpp"

#include <poll.h>
#include <unistd.h>
#include <array>
#include <csignal>

namespace gpusweep {
namespace agent {
namespace {

volatile std::sig_atomic_t signalled = 0;

extern "C" void note_signal(int /*number*/) {
  signalled = 1;
}

}  // namespace

uplink::uplink() {
  // Without SA_RESTART, so that a signal also ends a write that is stuck. Handlers, unlike ignored
  // signals, don't pass to children.
  struct sigaction action;
  action.sa_handler = note_signal;
  action.sa_flags = 0;
  sigemptyset(&action.sa_mask);
  for (const int number : {SIGTERM, SIGINT, SIGHUP, SIGALRM}) sigaction(number, &action, nullptr);
  action.sa_handler = [](int /*number*/) {};
  sigaction(SIGPIPE, &action, nullptr);
  // Ends a banner's last line, if it had no newline.
  send({""});
  send({protocol::agent_hello, protocol::agent_version});
}

void uplink::receive() {
  pollfd input = {STDIN_FILENO, POLLIN, 0};
  std::array<char, 65536> chunk;
  while (!closed_ && poll(&input, 1, 0) > 0) {
    const ssize_t size = read(STDIN_FILENO, chunk.data(), chunk.size());
    closed_ = size <= 0;
    if (!closed_) received_.append(chunk.data(), static_cast<std::size_t>(size));
    last_heard_ = clock::now();
  }
}

bool uplink::next(protocol::message& into) {
  const std::size_t end = received_.find('\n');
  if (end == std::string::npos) return false;
  into = protocol::decode(received_.substr(0, end));
  received_.erase(0, end + 1);
  return true;
}

void uplink::send(const protocol::message& fields) {
  const std::string line = protocol::encode(fields);
  alarm(patience_seconds_);
  for (std::size_t sent = 0; writable_ && sent < line.size();) {
    const ssize_t size = write(STDOUT_FILENO, line.data() + sent, line.size() - sent);
    sent += size > 0 ? static_cast<std::size_t>(size) : 0;
    writable_ = size > 0 && (signalled == 0 || sent == line.size());
  }
  alarm(0);
}

bool uplink::is_lost() const {
  return closed_ || !writable_ || signalled != 0 ||
         (patience_seconds_ > 0 &&
          clock::now() - last_heard_ > std::chrono::seconds(patience_seconds_));
}

}  // namespace agent
}  // namespace gpusweep
