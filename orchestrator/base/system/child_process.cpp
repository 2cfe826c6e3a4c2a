#include "base/system/child_process.hpp"

#include <utility>  // Boost 1.74's Asio needs it, but doesn't include it

#include <fcntl.h>
#include <fmt/format.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>
#include <array>
#include <boost/asio/executor_work_guard.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/local/stream_protocol.hpp>
#include <boost/asio/posix/stream_descriptor.hpp>
#include <csignal>
#include <cstring>

#include "base/error.hpp"
#include "base/system/interrupt.hpp"
#include "base/transformed.hpp"

namespace gpusweep {
namespace {

namespace asio = boost::asio;
using socket_type = asio::local::stream_protocol::socket;
using boost::system::error_code;
using namespace std::chrono_literals;

[[noreturn]] void fail_to_start(const std::string& program, int error) {
  throw environment_error(
      fmt::format("can't start {}: {}", program, std::generic_category().message(error)));
}

std::vector<char*> pointers_to(std::vector<std::string>& strings) {
  auto pointers = transformed(strings, [](std::string& each) { return each.data(); });
  pointers.push_back(nullptr);
  return pointers;
}

std::vector<std::string> environment_with(const std::map<std::string, std::string>& added) {
  std::vector<std::string> all;
  for (char* const* entry = environ; *entry != nullptr; ++entry) {
    const std::string variable = *entry;
    if (!added.contains(variable.substr(0, variable.find('=')))) all.push_back(variable);
  }
  for (const auto& [name, value] : added) all.push_back(fmt::format("{}={}", name, value));
  return all;
}

// Without a terminal it can't prompt, and Ctrl-C doesn't reach it: we decide when it ends.
int spawn(pid_t& pid, std::vector<std::string> command, std::vector<std::string> variables,
          const std::array<int, 3>& streams) {
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (std::size_t i = 0; i < streams.size(); ++i)
    posix_spawn_file_actions_adddup2(&actions, streams.at(i), static_cast<int>(i));
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID);
  const int error = posix_spawnp(&pid, command.front().c_str(), &actions, &attributes,
                                 pointers_to(command).data(), pointers_to(variables).data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  return error;
}

}  // namespace

class child_process::state {
 public:
  state(const std::vector<std::string>& command, const std::map<std::string, std::string>& env) {
    // A socket for stdin, since writing to a dead child's pipe would raise SIGPIPE.
    std::array<int, 2> in{};
    std::array<int, 2> out{};
    std::array<int, 2> err{};
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, in.data()) != 0 ||
        pipe2(out.data(), O_CLOEXEC) != 0 || pipe2(err.data(), O_CLOEXEC) != 0) {
      fail_to_start(command.front(), errno);
    }
    input_.assign(asio::local::stream_protocol(), in[0]);
    output_.descriptor.assign(out[0]);
    errors_.descriptor.assign(err[0]);
    const std::array<int, 3> theirs{in[1], out[1], err[1]};
    const int error = spawn(pid_, command, environment_with(env), theirs);
    for (const int descriptor : theirs) close(descriptor);
    if (error != 0) fail_to_start(command.front(), error);

    if (interrupt_descriptor() >= 0) {
      interrupt_.assign(fcntl(interrupt_descriptor(), F_DUPFD_CLOEXEC, 0));
      interrupt_.async_wait(asio::posix::stream_descriptor::wait_read, [](error_code /*woken*/) {});
    }
  }

  void write(const std::string& text) { unsent_ += text; }

  void close_input() {
    closing_input_ = true;
    start_operations();
  }

  read_result read_line(deadline limit) {
    for (std::size_t searched = 0;;) {
      if (interruptible_) throw_if_interrupted();
      std::string& text = output_.text;
      if (const auto end = text.find('\n', searched); end != std::string::npos) {
        std::string line = text.substr(0, end);
        text.erase(0, end + 1);
        return {read_status::line, std::move(line)};
      }
      searched = text.size();
      if (text.size() > most_line_bytes) return {read_status::too_long, ""};
      if (output_.closed) return {read_status::closed, std::exchange(text, "")};
      if (std::chrono::steady_clock::now() >= limit) return {read_status::timed_out, ""};
      step(limit);
    }
  }

  void ignore_interrupts() { interruptible_ = false; }

  std::string take_errors() {
    // Bounded, since the child may never stop writing.
    for (int i = 0; i < 16; ++i) {
      start_operations();
      if (io_.poll() == 0) break;
    }
    return std::exchange(errors_.text, "");
  }

  std::optional<ending> wait(deadline limit) {
    while (!ended_) {
      siginfo_t info{};
      // Left unreaped, so that the group's id can't be reused before the group is killed.
      if (waitid(P_PID, static_cast<id_t>(pid_), &info, WEXITED | WNOHANG | WNOWAIT) != 0) {
        ended_ = ending{};
      } else if (info.si_pid != 0) {
        kill();
        waitpid(pid_, nullptr, 0);
        ended_ = ending{info.si_code != CLD_EXITED, info.si_status};
      } else if (std::chrono::steady_clock::now() >= limit) {
        break;
      } else {
        step(after(1ms));
      }
    }
    return ended_;
  }

  void kill(int signal = SIGKILL) const {
    if (!ended_) ::kill(signal == SIGKILL ? -pid_ : pid_, signal);
  }

 private:
  struct inbox {
    explicit inbox(asio::io_context& io) : descriptor(io) {}
    asio::posix::stream_descriptor descriptor;
    std::array<char, 65536> chunk{};
    std::string text;
    bool reading = false;
    bool closed = false;
  };

  void step(deadline limit) {
    start_operations();
    io_.run_one_until(limit);
  }

  void start_operations() {
    if (output_.text.size() <= most_line_bytes) start_read(output_);
    if (errors_.text.size() > most_error_bytes)
      errors_.text.erase(0, errors_.text.size() - most_error_bytes);
    start_read(errors_);
    start_write();
  }

  static void start_read(inbox& box) {
    if (box.reading || box.closed) return;
    box.reading = true;
    box.descriptor.async_read_some(asio::buffer(box.chunk),
                                   [&box](error_code error, std::size_t size) {
                                     box.reading = false;
                                     box.closed = error.failed();
                                     box.text.append(box.chunk.data(), size);
                                   });
  }

  void start_write() {
    if (writing_ || !input_.is_open()) return;
    sending_ += std::exchange(unsent_, "");
    if (sending_.empty()) {
      if (closing_input_) input_.close();
      return;
    }
    writing_ = true;
    input_.async_write_some(asio::buffer(sending_), [this](error_code error, std::size_t size) {
      writing_ = false;
      // A child that has stopped reading shows by its output closing.
      sending_.erase(0, error ? std::string::npos : size);
    });
  }

  asio::io_context io_{1};
  asio::executor_work_guard<asio::io_context::executor_type> keep_waiting_{io_.get_executor()};
  socket_type input_{io_};
  inbox output_{io_};
  inbox errors_{io_};
  asio::posix::stream_descriptor interrupt_{io_};
  std::string unsent_;
  std::string sending_;
  bool writing_ = false;
  bool closing_input_ = false;
  bool interruptible_ = true;
  pid_t pid_ = 0;
  std::optional<ending> ended_;
};

std::string child_process::ending::text() const {
  if (!by_signal) return fmt::format("exited with status {}", number);
  // sigabbrev_np() came only with glibc 2.32, and the packages run on older ones.
  static const std::map<int, std::string> names{
      {SIGHUP, "HUP"},   {SIGINT, "INT"},   {SIGQUIT, "QUIT"}, {SIGILL, "ILL"},   {SIGTRAP, "TRAP"},
      {SIGABRT, "ABRT"}, {SIGBUS, "BUS"},   {SIGFPE, "FPE"},   {SIGKILL, "KILL"}, {SIGUSR1, "USR1"},
      {SIGSEGV, "SEGV"}, {SIGUSR2, "USR2"}, {SIGPIPE, "PIPE"}, {SIGALRM, "ALRM"}, {SIGTERM, "TERM"},
      {SIGXCPU, "XCPU"}, {SIGXFSZ, "XFSZ"}, {SIGSYS, "SYS"}};
  return names.contains(number) ? "was killed by SIG" + names.at(number)
                                : fmt::format("was killed by signal {}", number);
}

child_process::child_process(const std::vector<std::string>& command,
                             const std::map<std::string, std::string>& env)
    : state_(std::make_unique<state>(command, env)) {}

child_process::~child_process() {
  state_->kill();
  try {
    state_->wait(after(5s));
  } catch (...) {  // NOLINT(bugprone-empty-catch): it is killed, and only its reaping is lost
  }
}

void child_process::write(const std::string& text) {
  state_->write(text);
}

void child_process::close_input() {
  state_->close_input();
}

child_process::read_result child_process::read_line(deadline limit) {
  return state_->read_line(limit);
}

std::string child_process::take_errors() {
  return state_->take_errors();
}

std::optional<child_process::ending> child_process::wait(deadline limit) {
  return state_->wait(limit);
}

void child_process::ignore_interrupts() {
  state_->ignore_interrupts();
}

void child_process::terminate() {
  state_->kill(SIGTERM);
}

}  // namespace gpusweep
