#include <fcntl.h>
#include <sys/ptrace.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>
#include <array>
#include <cerrno>
#include <csignal>
#include <cstddef>
#include <cstdint>
#include <ctime>
#include <fstream>
#include <system_error>
#include <utility>

#include "launcher/call_filter.hpp"
#include "launcher/opened_files.hpp"
#include "launcher/servers.hpp"
#include "launcher/stopped_call.hpp"
#include "launcher/withheld_calls.hpp"
#include "protocol/launcher.hpp"
#include "support/failure.hpp"
#include "support/strings.hpp"
#include "support/system.hpp"

namespace gpusweep {
namespace launcher {
namespace {

const unsigned group_stop_event = 128;
const unsigned long end_of_call = SIGTRAP | 0x80U;
const unsigned long kill_with_tracer = 1UL << 20U;

// By its name, and by the one that links lead to.
void note_names(const std::string& mark, const std::string& path, path_set& opened) {
  opened.insert(mark + path);
  const std::string real = resolved(path);
  const std::string directory = real.empty() ? resolved(sdk::directory_of(path)) : "";
  if (!real.empty()) opened.insert(mark + real);
  if (!directory.empty()) opened.insert(mark + directory + path.substr(path.rfind('/')));
}

void note_file(const std::string& path, path_set& opened) {
  struct stat status = {};
  if (stat(path.c_str(), &status) != 0 || S_ISREG(status.st_mode)) note_names("", path, opened);
}

// It is static, since a launcher follows one program.
server_finder& servers() {
  static server_finder all;
  return all;
}

void note_server(const std::string& process, const std::string& name, path_set& opened) {
  if (!name.empty()) opened.insert(protocol::server_mark + name + '\n' + resolved(process + "exe"));
}

void note_written(char mark, const std::string& path, bool follows_link, path_set& opened) {
  const std::string real = real_name(path, follows_link);
  if (sdk::file_exists(sdk::directory_of(real))) opened.insert(mark + real);
}

// The digests that files had when the program, having read them, began to write them anew.
std::map<std::string, std::size_t>& replaced_contents() {
  static std::map<std::string, std::size_t> all;
  return all;
}

std::size_t digest_of_file(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  std::string piece(std::size_t(1) << 20U, '\0');
  std::size_t digest = 0;
  while (file.read(&piece.front(), static_cast<std::streamsize>(piece.size())).gcount() > 0)
    digest = 31 * digest + std::hash<std::string>()(piece.substr(0, file.gcount()));
  return digest;
}

void note_replacement(const std::string& path, const path_set& opened) {
  const std::string real = resolved(path);
  struct stat status = {};
  if (opened.count(protocol::found_mark + real) != 0 && replaced_contents().count(real) == 0 &&
      stat(real.c_str(), &status) == 0 && S_ISREG(status.st_mode))
    replaced_contents()[real] = digest_of_file(real);
}

void note_opening(const std::string& process, const std::string& path, unsigned long flags,
                  path_set& opened) {
  // What lies behind a standard stream isn't the program's choice.
  const bool is_stream = sdk::starts_with(path, "/dev/std") || sdk::starts_with(path, "/dev/fd/");
  const bool may_find = (flags & O_ACCMODE) != O_WRONLY && (flags & (O_TRUNC | O_DIRECTORY)) == 0;
  const std::string real = may_find ? resolved(path) : "";
  if (!real.empty() && opened.count(protocol::written_mark + real) == 0)
    opened.insert(protocol::found_mark + real);
  if ((flags & writing_flags) != 0 && (flags & O_DIRECTORY) == 0 && !is_stream) {
    if ((flags & O_TRUNC) != 0) note_replacement(path, opened);
    note_written((flags & O_APPEND) != 0 ? protocol::appended_mark : protocol::written_mark, path,
                 true, opened);
  }
  if ((flags & O_ACCMODE) != O_WRONLY) note_file(path, opened);
  if ((flags & O_DIRECTORY) != 0) note_names({protocol::tested_mark}, path, opened);
  if (!is_stream) note_server(process, servers().behind_pipe(path), opened);
}

// On the clock that dates files. The first call comes before the program starts.
std::pair<std::time_t, long> start_of_program() {
  static const timespec start = [] {
    timespec now = {};
    clock_gettime(CLOCK_REALTIME_COARSE, &now);
    return now;
  }();
  return {start.tv_sec, start.tv_nsec};
}

// A program that has just written a file may date it too, as `cp -p` does.
void note_new_times(const std::string& path, path_set& opened) {
  struct stat status = {};
  if (stat(path.c_str(), &status) == 0 &&
      std::make_pair(status.st_ctim.tv_sec, status.st_ctim.tv_nsec) < start_of_program())
    note_written(protocol::touched_mark, path, true, opened);
}

void note_descriptor(const stopped_call& call, path_set& opened) {
  if (call.kind == lists) {
    opened.insert(protocol::listed_mark + resolved(call.descriptor()));
    return;
  }
  // A socket that sends gets a port too, at which it may be answered.
  servers().add_socket(call.process(), call.descriptor(), call.kind == binds ? call.address() : "");
  if (call.kind == connects || call.kind == sends)
    note_server(call.process(), servers().at_address(call.process(), call.address()), opened);
}

void note_call(const stopped_call& call, path_set& opened) {
  if ((call.kind & of_descriptor) != 0) {
    note_descriptor(call, opened);
    return;
  }
  const std::string path = call.path_at(call.kind & place_bits);
  if (path.empty()) return;
  if (call.has(makes_name)) {
    note_replacement(path, opened);
    note_written(protocol::written_mark, path, false, opened);
  } else if (call.has(only_tests)) {
    note_names({protocol::tested_mark}, path, opened);
  } else if (call.has(makes_pipe)) {
    servers().add_pipe(path);
  } else if (call.has(sets_times)) {
    note_new_times(path, opened);
  } else {
    note_opening(call.process(), path, call.flags(), opened);
  }
}

// Gives whether the thread is to stop again when the call has ended.
bool take_call(pid_t thread, withheld_calls* withheld, path_set& opened) {
  unsigned long kind = 0;
  // It is no longer stopped if it has been killed meanwhile.
  const auto is_stopped = [&] { return ptrace(PTRACE_GETEVENTMSG, thread, nullptr, &kind) == 0; };
  if (!is_stopped()) return false;
  const stopped_call call(thread, kind);
  if (!call.is_readable()) {
    if (is_stopped()) throw std::system_error(ENOTSUP, std::generic_category(), "ptrace");
    return false;
  }
  if (withheld != nullptr) return withheld->begin_call(call);
  note_call(call, opened);
  return false;
}

}  // namespace

pid_t start_followed(const sdk::process_starter& program, stops where) {
  start_of_program();
  std::array<int, 2> ends = {};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
    throw std::system_error(errno, std::generic_category(), "socketpair");
  const pid_t child = program.fork([&]() -> int {
    close(ends[0]);
    if (install_filter(ends[1], where)) program.exec();
    return 127;
  });
  const unsigned long options = PTRACE_O_TRACESECCOMP | PTRACE_O_TRACESYSGOOD | PTRACE_O_TRACEEXEC |
                                PTRACE_O_TRACECLONE | PTRACE_O_TRACEFORK | PTRACE_O_TRACEVFORK |
                                kill_with_tracer;
  int error = child < 0 || ptrace(PTRACE_SEIZE, child, nullptr, options) != 0 ? errno : 0;
  close(ends[1]);
  if (error == 0 &&
      (write(ends[0], &error, sizeof(error)) <= 0 || read(ends[0], &error, sizeof(error)) <= 0))
    error = ECHILD;
  close(ends[0]);
  if (error != 0) throw std::system_error(error, std::generic_category(), "ptrace");
  return child;
}

void note_unchanged_contents(path_set& opened) {
  for (const auto& each : replaced_contents()) {
    if (digest_of_file(each.first) == each.second)
      opened.insert(protocol::touched_mark + each.first);
  }
}

void resume_followed(pid_t thread, int status, withheld_calls* withheld, path_set& opened) {
  const unsigned event = static_cast<unsigned>(status) >> 16U;
  const unsigned long signal_number = WSTOPSIG(status);
  if (event == group_stop_event && signal_number != SIGTRAP) {
    ptrace(PTRACE_LISTEN, thread, nullptr, nullptr);
    return;
  }
  const bool has_ended_call = signal_number == end_of_call && withheld != nullptr;
  if (has_ended_call) withheld->end_call(thread);
  if (event == PTRACE_EVENT_SECCOMP && take_call(thread, withheld, opened)) {
    ptrace(PTRACE_SYSCALL, thread, nullptr, nullptr);
    return;
  }
  // The kernel opens a script's interpreter by itself.
  if (event == PTRACE_EVENT_EXEC) {
    note_file(sdk::concat("/proc/", thread, "/exe"), opened);
    note_command(thread);
  }
  ptrace(PTRACE_CONT, thread, nullptr, event == 0 && !has_ended_call ? signal_number : 0UL);
}

}  // namespace launcher
}  // namespace gpusweep
