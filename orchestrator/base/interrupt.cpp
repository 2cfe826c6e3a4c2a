#include "base/interrupt.hpp"

#include <sys/eventfd.h>
#include <unistd.h>
#include <atomic>
#include <csignal>
#include <cstdint>

#include "base/error.hpp"

namespace gpusweep {
namespace {

std::atomic<int> descriptor{-1};
std::atomic<bool> interrupted{false};

extern "C" void on_signal(int /*number*/) {
  const std::uint64_t one = 1;
  if (descriptor < 0 || interrupted.exchange(true) || write(descriptor, &one, sizeof(one)) < 0)
    _exit(130);
}

}  // namespace

void exit_on_interrupt() {
  struct sigaction action{};
  action.sa_handler = on_signal;
  action.sa_flags = SA_RESTART;
  sigaction(SIGINT, &action, nullptr);
  sigaction(SIGTERM, &action, nullptr);
  // Under nohup a hangup is ignored, and must stay so.
  struct sigaction hangup{};
  sigaction(SIGHUP, nullptr, &hangup);
  if (hangup.sa_handler != SIG_IGN) sigaction(SIGHUP, &action, nullptr);
}

void defer_interrupts() {
  if (descriptor < 0) descriptor = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
  exit_on_interrupt();
}

int interrupt_descriptor() {
  return descriptor;
}

void throw_if_interrupted() {
  if (interrupted) throw interrupted_error();
}

}  // namespace gpusweep
