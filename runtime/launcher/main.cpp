// gpusweep-launcher runs one program, times it, and leaves none of its processes behind
// (protocol/launcher.hpp). It is a process of its own for two reasons. It outlives a worker that is
// killed at a timeout. And Linux counts the size of a process before exec in its peak afterwards,
// so a worker's CUDA runtime would show in the program's figure.
#include <fcntl.h>
#include <poll.h>
#include <sched.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <memory>
#include <sstream>
#include <string>
#include <system_error>

#include "launcher/descendants.hpp"
#include "launcher/opened_files.hpp"
#include "launcher/withheld_calls.hpp"
#include "protocol/launcher.hpp"
#include "support/failure.hpp"
#include "support/process.hpp"
#include "support/stopwatch.hpp"
#include "support/system.hpp"

namespace gpusweep {
namespace launcher {
namespace {

// The worker's thread is pinned to one of them, and a child inherits that.
void use_cores(const std::string& list) {
  cpu_set_t cores;
  CPU_ZERO(&cores);
  std::istringstream items(list);
  for (std::string item; std::getline(items, item, ',');) CPU_SET(std::stoul(item), &cores);
  sched_setaffinity(0, sizeof(cores), &cores);
}

// A descriptor that tells of a child's end, and of a request to stop.
int watch_signals() {
  static_cast<void>(std::signal(SIGCHLD, SIG_DFL));
  sigset_t watched;
  sigemptyset(&watched);
  for (const int number : {SIGCHLD, SIGTERM, SIGINT, SIGHUP, SIGPIPE}) sigaddset(&watched, number);
  pthread_sigmask(SIG_BLOCK, &watched, nullptr);
  return signalfd(-1, &watched, SFD_CLOEXEC);
}

// How the files that the program reads are learnt, if they are.
struct observation {
  bool follows = false;
  stops where = stops::at_all_uses;
  std::unique_ptr<withheld_calls> withheld;
  directory_watch directories;
  path_set opened;
};

// Gives the report if the program has ended.
std::string hear_children(pid_t child, const sdk::stopwatch& watch, observation& reads) {
  for (;;) {
    int status = 0;
    rusage used = {};
    const pid_t heard = wait4(-1, &status, WNOHANG | __WALL, &used);
    if (heard <= 0) return "";
    if (WIFSTOPPED(status)) {
      resume_followed(heard, status, reads.withheld.get(), reads.opened);
      if (reads.withheld && reads.withheld->files().has_seen_enough()) return "status 0 0 0";
      continue;
    }
    const double elapsed_us = watch.elapsed_us();
    note_ending(heard, status, reads.opened);
    if (heard == child) {
      return sdk::concat(WIFEXITED(status) ? "status " : "signal ",
                         WIFEXITED(status) ? WEXITSTATUS(status) : WTERMSIG(status), ' ',
                         elapsed_us, ' ', used.ru_maxrss);
    }
  }
}

std::string run_to_end(const std::vector<std::string>& command, observation& reads) {
  sdk::process_options options;
  options.command = command;
  options.searches_path = true;
  options.has_own_group = true;  // a script may end with `kill 0`
  options.has_default_signals = true;
  const sdk::process_starter program(std::move(options));
  const int signals = watch_signals();
  pid_t child = 0;
  const sdk::stopwatch watch;
  int error = signals < 0 ? errno : 0;
  if (error == 0 && reads.follows) child = start_followed(program, reads.where);
  if (error == 0 && !reads.follows) error = program.spawn(child);
  if (error != 0) return sdk::concat("error ", error, " 0 0");
  for (;;) {
    // The writing end of a pipe reports an error once its reader has gone.
    pollfd watched[] = {{signals, POLLIN, 0},
                        {protocol::launcher_report, 0, 0},
                        {reads.directories.descriptor(), POLLIN, 0}};
    if (poll(watched, 3, -1) <= 0) continue;
    if (watched[2].revents != 0) reads.directories.take_news(reads.opened);
    if (watched[0].revents == 0 && watched[1].revents == 0) continue;
    signalfd_siginfo heard = {};
    if (watched[1].revents != 0 || read(signals, &heard, sizeof(heard)) < 0 ||
        heard.ssi_signo != SIGCHLD) {
      kill(-child, SIGKILL);
      return sdk::concat("signal ", SIGKILL, " 0 0");
    }
    std::string report = hear_children(child, watch, reads);
    if (!report.empty()) return report;
  }
}

// NOLINTBEGIN(concurrency-mt-unsafe): it has one thread
std::string take_variable(const char* name) {
  std::string value = sdk::environment_value(name);
  unsetenv(name);
  return value;
}

std::string run_and_log_reads(const std::vector<std::string>& command, const std::string& log) {
  std::istringstream watched(take_variable(protocol::launcher_watched));
  observation reads;
  reads.follows = watched.str().empty();
  if (!take_variable(protocol::launcher_only_writes).empty()) reads.where = stops::at_writes;
  const std::string list = take_variable(protocol::launcher_withheld);
  if (!list.empty()) reads.where = stops::also_at_removals;
  try {
    if (!list.empty()) reads.withheld.reset(new withheld_calls(sdk::read_file(list)));
    for (std::string each; std::getline(watched, each);) reads.directories.add(each, reads.opened);
    std::string report = run_to_end(command, reads);
    reads.directories.take_news(reads.opened);
    note_unchanged_contents(reads.opened);
    if (reads.withheld) reads.withheld->files().note_findings(reads.opened);
    std::string bytes;
    for (const std::string& each : reads.opened) bytes += each + '\0';
    sdk::write_file(log, bytes);
    return report;
  } catch (const std::system_error& error) {
    return sdk::concat("unobserved ", error.code().value(), " 0 0");
  }
}

std::string launch(char** words, const std::vector<std::string>& command) {
  if (chdir(words[0]) != 0) return sdk::concat("error ", errno, " 0 0");
  setenv("PWD", words[0], 1);
  use_cores(words[1]);
  for (int i = 0;; ++i) {
    const std::string carrier = sdk::concat(protocol::launcher_variable, i);
    char* const variable = std::getenv(carrier.c_str());
    if (variable == nullptr) break;
    putenv(variable);  // it points into the first environment, which is never freed
    unsetenv(carrier.c_str());
  }
  adopt_orphans();
  const std::string log = take_variable(protocol::launcher_log);
  observation none;
  std::string report = log.empty() ? run_to_end(command, none) : run_and_log_reads(command, log);
  end_descendants();
  return report;
}
// NOLINTEND(concurrency-mt-unsafe)

}  // namespace
}  // namespace launcher
}  // namespace gpusweep

int main(int count, char** words) {
  using gpusweep::protocol::launcher_lock;
  using gpusweep::protocol::launcher_report;
  if (count < 4 || fcntl(launcher_report, F_SETFD, FD_CLOEXEC) != 0 ||
      fcntl(launcher_lock, F_SETFD, FD_CLOEXEC) != 0) {
    static_cast<void>(
        std::fputs("gpusweep-launcher is started by `gpusweep run`, not by hand\n", stderr));
    return 2;
  }
  try {
    const std::string report =
        gpusweep::launcher::launch(words + 1, {words + 3, words + count}) + '\n';
    return write(launcher_report, report.data(), report.size()) < 0 ? 1 : 0;
  } catch (const std::exception& error) {
    static_cast<void>(std::fprintf(stderr, "gpusweep-launcher: %s\n", error.what()));
    return 1;
  }
}
