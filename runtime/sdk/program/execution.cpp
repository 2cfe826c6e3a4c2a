#include "sdk/program/execution.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/file.h>
#include <unistd.h>
#include <array>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstring>
#include <system_error>

#include "program_spec/escape_filter.hpp"
#include "protocol/launcher.hpp"
#include "sdk/program/output_tail.hpp"
#include "support/failure.hpp"
#include "support/process.hpp"
#include "support/strings.hpp"
#include "support/system.hpp"

namespace gpusweep {
namespace sdk {
namespace {

// Taken as the plugin is loaded. Opening a GPU then sets CUDA_MODULE_LOADING, which would make a
// program such as PyTorch load all its kernels at its start.
// NOLINTNEXTLINE(cert-err58-cpp,bugprone-throwing-static-initialization): only if out of memory
const std::vector<std::string> first_environment = [] {
  std::vector<std::string> all;
  for (char* const* entry = environ; *entry != nullptr; ++entry) all.emplace_back(*entry);
  return all;
}();

// Numbered above the launcher's own descriptors, so that handing one over overwrites no other.
class owned_descriptor {
 public:
  owned_descriptor() = default;
  owned_descriptor(const owned_descriptor&) = delete;
  owned_descriptor& operator=(const owned_descriptor&) = delete;
  ~owned_descriptor() { release(); }

  void adopt(int opened) {
    number_ = opened < 0 ? -1 : fcntl(opened, F_DUPFD_CLOEXEC, protocol::launcher_lock + 1);
    if (number_ < 0) throw std::system_error(errno, std::generic_category(), "can't open a file");
    close(opened);
  }
  void release() {
    if (number_ >= 0) close(number_);
    number_ = -1;
  }
  int number() const { return number_; }

 private:
  int number_ = -1;
};

// The launcher, with pipes from the program's stdout and stderr and for the report.
class launched_program {
 public:
  static const std::size_t report = 2;

  launched_program(const std::vector<std::string>& words,
                   const std::vector<std::string>& environment, const std::string& scratch) {
    std::array<owned_descriptor, 4> theirs;  // the launcher's descriptors 1 to 4
    for (std::size_t i = 0; i < ours_.size(); ++i) {
      int ends[2] = {-1, -1};
      ours_[i].adopt(pipe2(ends, O_CLOEXEC) == 0 ? ends[0] : -1);
      theirs[i].adopt(ends[1]);
    }
    theirs.back().adopt(open(scratch.c_str(), O_RDONLY | O_CLOEXEC));
    flock(theirs.back().number(), LOCK_SH);

    process_options options;
    options.command = words;
    options.environment = &environment;
    for (std::size_t i = 0; i < theirs.size(); ++i)
      options.descriptors[static_cast<int>(i) + 1] = theirs[i].number();
    options.has_own_group = true;  // the worker's group is killed at a timeout
    const int error = process_starter(options).spawn(launcher_);
    if (error != 0)
      throw std::system_error(error, std::generic_category(), "can't start " + words[0]);
  }
  launched_program(const launched_program&) = delete;
  launched_program& operator=(const launched_program&) = delete;

  ~launched_program() {
    for (owned_descriptor& each : ours_) each.release();
    wait_for_exit(launcher_);
  }

  // Passes on what comes within that time, or within any if it is negative. False after the end.
  bool relay(int milliseconds, const executor::listener& hear) {
    const bool has_ended = ours_[report].number() < 0;
    std::array<pollfd, 3> watched = {};
    for (std::size_t i = 0; i < ours_.size(); ++i) watched[i] = {ours_[i].number(), POLLIN, 0};
    if (poll(watched.data(), watched.size(), has_ended ? 0 : milliseconds) == 0) return !has_ended;
    for (std::size_t i = 0; i < ours_.size(); ++i) {
      if (watched[i].revents == 0) continue;
      const ssize_t size = read(watched[i].fd, chunk_.data(), chunk_.size());
      if (size > 0) hear(i, chunk_.data(), static_cast<std::size_t>(size));
      if (size == 0 || (size < 0 && errno != EINTR)) ours_[i].release();
    }
    return true;
  }

 private:
  std::array<owned_descriptor, 3> ours_;
  pid_t launcher_ = 0;
  std::vector<char> chunk_ = std::vector<char>(65536);
};

execution read_report(const std::string& report, const output_tail& tail) {
  execution done = {0, 0, "", tail.last_words(), tail.text(), 0};
  std::string ending;
  int number = 0;
  std::istringstream(report) >> ending >> number >> done.wall_us >> done.max_rss_bytes;
  done.max_rss_bytes *= 1024;
  if (ending == "status") {
    if (number != 0) done.failure = concat("exited with status ", number);
  } else if (ending == "error") {
    done.start_error = number;
    done.failure = concat("can't be started: ", std::generic_category().message(number),
                          number == ENOENT ? ". A file of your own must be listed in `files`, "
                                             "and named with a slash, as in ./program"
                                           : "");
  } else if (ending == "unobserved") {
    done.failure = "can't be observed: " + std::generic_category().message(number);
  } else if (ending == "signal") {
    // NOLINTNEXTLINE(concurrency-mt-unsafe): only this thread calls it
    done.failure = concat("was killed by signal ", number, " (", strsignal(number), ')');
    // A job's cancellation or a shutdown signals every process in turn. If the worker's turn comes,
    // the program's end is no fault of its cell.
    if (number == SIGTERM || number == SIGKILL || number == SIGHUP) poll(nullptr, 0, 1000);
  } else {
    done.failure = "lost the launcher that watched it";
  }
  return done;
}

}  // namespace

void execution::log_output() const {
  static_cast<void>(std::fwrite(end_of_output.data(), 1, end_of_output.size(), stderr));
}

executor::executor(const settings& options) : options_(&options) {}

executor executor::with_launcher_variables(const std::vector<std::string>& variables) const {
  executor made = *this;
  made.launcher_variables_ = variables;
  return made;
}

executor executor::stopped_by(const std::atomic<bool>& flag) const {
  executor made = *this;
  made.stop_ = &flag;
  return made;
}

execution executor::run(const program_job::command& command, const std::string& directory,
                        const listener& hear) const {
  std::vector<std::string> words = {beside_worker("gpusweep-launcher"), directory,
                                    options_->text("cores")};
  words.insert(words.end(), command.arguments.begin(), command.arguments.end());
  std::vector<std::string> environment = first_environment;
  environment.insert(environment.end(), launcher_variables_.begin(), launcher_variables_.end());
  for (std::size_t i = 0; i < command.variables.size(); ++i)
    environment.push_back(concat(protocol::launcher_variable, i, '=', command.variables[i]));

  std::string report;
  output_tail tail(secrets_of(command));
  std::array<escape_filter, 2> filters;
  const listener sort_out = [&](std::size_t stream, const char* bytes, std::size_t size) {
    if (stream == launched_program::report) {
      report.append(bytes, size);
      return;
    }
    const std::string& plain = filters.at(stream).plain(bytes, size);
    tail.add(stream, plain.data(), plain.size());
    if (hear) hear(stream, plain.data(), plain.size());
  };
  const auto milliseconds_until_late = [&] {
    return 0.8 * static_cast<double>(options_->count("timeout_ns")) / 1e6 -
           since_start_.elapsed_us() / 1e3;
  };

  launched_program program(words, environment, options_->text("scratch"));
  bool goes_on = true;
  while (goes_on && stop_ != nullptr) {
    if (*stop_) return {0, 0, "", tail.last_words(), tail.text(), 0};
    goes_on = program.relay(20, sort_out);
  }
  while (goes_on && milliseconds_until_late() > 0)
    goes_on =
        program.relay(static_cast<int>(std::min(milliseconds_until_late(), 1e6)) + 1, sort_out);
  // The worker is killed at the timeout, and what it printed last becomes the cell's detail.
  if (goes_on) {
    static_cast<void>(std::fprintf(stderr, "%s is still running%s\n", command.arguments[0].c_str(),
                                   tail.last_words().c_str()));
  }
  while (goes_on) goes_on = program.relay(-1, sort_out);
  execution done = read_report(report, tail);
  if (!done.failure.empty()) check_machine(done);
  return done;
}

void executor::check_machine(const execution& done) const {
  machine_.check(concat(done.failure, '\n', done.end_of_output), options_->text("scratch"));
}

protocol::secret_mask secrets_of(const program_job::command& command) {
  protocol::secret_mask secrets = protocol::secrets_of_process();
  for (const std::string& each : command.variables) secrets.add_variable(each);
  // The program may repeat what follows an option such as --token.
  const std::string arguments = "'" + joined(command.arguments, "', '") + "'";
  for (const auto& place : protocol::secrets_by_shape(arguments))
    secrets.add_value(arguments.substr(place.first, place.second - place.first));
  return secrets;
}

std::string beside_worker(const std::string& name) {
  return directory_of(real_path("/proc/self/exe")) + '/' + name;
}

}  // namespace sdk
}  // namespace gpusweep
