#include "worker/channel.hpp"

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>
#include <cerrno>
#include <csignal>
#include <stdexcept>
#include <thread>

namespace gpusweep {
namespace worker {
namespace {

std::FILE* take_over(int descriptor, int replacement, const char* mode) {
  const int copy = fcntl(descriptor, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
  const bool replaced = copy >= 0 && replacement >= 0 && dup2(replacement, descriptor) >= 0;
  std::FILE* own = replaced ? fdopen(copy, mode) : nullptr;
  if (own == nullptr) throw std::runtime_error("can't take over the standard streams");
  return own;
}

}  // namespace

channel::channel()
    : in_(take_over(STDIN_FILENO, open("/dev/null", O_RDONLY | O_CLOEXEC), "r")),
      out_(take_over(STDOUT_FILENO, STDERR_FILENO, "w")) {
  // What a plugin printed just before it crashed is the best clue to why.
  static_cast<void>(std::setvbuf(stdout, nullptr, _IOLBF, BUFSIZ));
  send({protocol::hello, protocol::version});
}

bool channel::receive(protocol::message& next) {
  std::string line;
  for (int c = std::getc(in_); c != '\n'; c = std::getc(in_)) {
    if (c == EOF) return false;
    line += static_cast<char>(c);
  }
  next = protocol::decode(line);
  return true;
}

void channel::send(const protocol::message& fields) {
  const std::string line = protocol::encode(fields);
  if (std::fwrite(line.data(), 1, line.size(), out_) != line.size() || std::fflush(out_) != 0)
    _exit(1);
}

void channel::exit_on_hangup() const {
  const int descriptor = fileno(in_);
  std::thread([descriptor] {
    pollfd hangup = {descriptor, POLLRDHUP, 0};
    while (poll(&hangup, 1, -1) < 0 && errno == EINTR) {
    }
    // As the leader of its group, the worker takes along whatever the plugin started.
    if (getpgrp() == getpid()) kill(0, SIGKILL);
    _exit(0);
  }).detach();
}

}  // namespace worker
}  // namespace gpusweep
