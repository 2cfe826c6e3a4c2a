#include "base/system/interrupt.hpp"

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
std::atomic<bool> awaits_stop{false};

// One slot is enough: a command writes its files in turn, and threads defer their interrupts.
std::atomic<const char*> unfinished{nullptr};

// Unlike an ignored signal, a handled one doesn't pass to the programs that we start.
void survive(int signal) {
  struct sigaction action{};
  action.sa_handler = [](int /*number*/) {};
  action.sa_flags = SA_RESTART;
  sigaction(signal, &action, nullptr);
}

extern "C" void on_signal(int number) {
  if (number == SIGINT && awaits_stop.exchange(false)) return;
  const std::uint64_t one = 1;
  if (descriptor < 0 || interrupted.exchange(true) || write(descriptor, &one, sizeof(one)) < 0) {
    if (const char* name = unfinished) unlink(name);
    _exit(130);
  }
}

}  // namespace

void exit_on_interrupt() {
  survive(SIGXFSZ);  // so that the write fails, and can say why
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
  survive(SIGPIPE);
  if (descriptor < 0) descriptor = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
  exit_on_interrupt();
}

int interrupt_descriptor() {
  return descriptor;
}

void throw_if_interrupted() {
  if (interrupted) throw interrupted_error();
}

stop_request::stop_request() {
  awaits_stop = true;
}

stop_request::~stop_request() {
  awaits_stop = false;
}

bool stop_request::has_come() {
  return !awaits_stop;
}

partial_file::partial_file(std::string name) : name_(std::move(name)) {
  const char* none = nullptr;
  unfinished.compare_exchange_strong(none, name_.c_str());
}

partial_file::~partial_file() {
  unlink(name());
  const char* own = name();
  unfinished.compare_exchange_strong(own, nullptr);
}

}  // namespace gpusweep
