#include <fcntl.h>
#include <sys/ptrace.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>
#include <algorithm>
#include <array>
#include <cerrno>
#include <climits>
#include <csignal>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <ctime>
#include <fstream>
#include <system_error>
#include <utility>

#include "launcher/call_filter.hpp"
#include "launcher/opened_files.hpp"
#include "launcher/servers.hpp"
#include "launcher/withheld_files.hpp"
#include "protocol/launcher.hpp"
#include "support/failure.hpp"
#include "support/strings.hpp"
#include "support/system.hpp"

namespace gpusweep {
namespace launcher {
namespace {

const unsigned group_stop_event = 128;
const unsigned long kill_with_tracer = 1UL << 20U;

using call_arguments = std::array<unsigned long long, 6>;

// Up to `size` bytes, or for a text up to the first NUL. Empty if they can't be read.
std::string bytes_at(pid_t thread, unsigned long address, std::size_t size, bool is_text) {
  std::string text;
  const std::size_t before = address % sizeof(long);
  for (unsigned long at = address - before; text.size() < before + size; at += sizeof(long)) {
    errno = 0;
    const long word = ptrace(PTRACE_PEEKDATA, thread, at, nullptr);
    if (errno != 0) return "";
    std::array<char, sizeof(long)> bytes = {};
    std::memcpy(bytes.data(), &word, sizeof(word));
    text.append(bytes.data(), bytes.size());
    const std::size_t end = is_text ? text.find('\0', before) : std::string::npos;
    if (end != std::string::npos) return text.substr(before, end - before);
  }
  return text.empty() ? "" : text.substr(before, size);
}

// Empty if there is no such file.
std::string resolved(const std::string& path) {
  std::array<char, PATH_MAX> whole = {};
  return realpath(path.c_str(), whole.data()) != nullptr ? whole.data() : "";
}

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

// Opening a file goes through a link, and making a name doesn't. Empty if its folder is missing.
std::string real_name(std::string path, bool follows_link) {
  while (path.size() > 1 && path.back() == '/') path.pop_back();
  std::string real = follows_link ? resolved(path) : "";
  const std::string directory = resolved(sdk::directory_of(path));
  if (!real.empty() || directory.empty()) return real;
  return (directory == "/" ? "" : directory) + path.substr(path.rfind('/'));
}

void note_written(char mark, const std::string& path, bool follows_link, path_set& opened) {
  const std::string real = real_name(path, follows_link);
  if (!real.empty()) opened.insert(mark + real);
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

// A call at which a thread has stopped.
struct stopped_call {
  pid_t thread;
  unsigned long kind;
  call_arguments values;

  bool has(std::uint32_t bits) const { return (kind & bits) == bits; }
  std::string process() const { return sdk::concat("/proc/", thread, '/'); }
  std::string descriptor() const {
    return sdk::concat(process(), "fd/", static_cast<int>(values[0]));
  }

  // Absolute, or empty if there is none.
  std::string path_at(std::size_t place) const {
    if (kind == (1 | has_directory | sets_times) && values[1] == 0) return descriptor();
    std::string path =
        bytes_at(thread, static_cast<unsigned long>(values.at(place)), PATH_MAX, true);
    if (!path.empty() && path[0] != '/') {
      const int from = has(has_directory) ? static_cast<int>(values.at(place - 1)) : AT_FDCWD;
      path.insert(
          0, resolved(process() + (from == AT_FDCWD ? "cwd" : sdk::concat("fd/", from))) + '/');
    }
    return sdk::replaced(path, "/proc/self/", process());
  }

  unsigned long flags() const {
    const auto given = static_cast<unsigned long>(values.at((kind & place_bits) + 1));
    if (has(points_to_flags))
      return static_cast<unsigned long>(ptrace(PTRACE_PEEKDATA, thread, given, nullptr));
    return has(has_flags) ? given : 0;
  }

  // That of a call which binds, connects or sends.
  std::string address() const {
    const std::size_t place = kind == sends ? 4 : 1;
    const auto size = std::min<std::size_t>(static_cast<socklen_t>(values.at(place + 1)),
                                            sizeof(sockaddr_storage));
    return bytes_at(thread, static_cast<unsigned long>(values.at(place)), size, false);
  }
};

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

bool is_of_network(const std::string& address) {
  sockaddr start = {};
  std::memcpy(&start, address.data(), std::min(address.size(), sizeof(start)));
  return start.sa_family == AF_INET || start.sa_family == AF_INET6;
}

long answer_to(const stopped_call& call, withheld_files& withheld, path_set& opened) {
  using act = withheld_files::act;
  const auto ask = [&](act what, const std::string& path, bool follows_link) {
    const std::string real = path.empty() ? "" : real_name(path, follows_link);
    return real.empty() ? withheld_files::permitted : withheld.answer(what, real, opened);
  };
  if (call.kind == lists) return ask(act::listing, call.descriptor(), true);
  if ((call.kind == connects || call.kind == sends) && is_of_network(call.address()))
    return -ENETUNREACH;
  if ((call.kind & of_descriptor) != 0) return withheld_files::permitted;
  const std::size_t place = call.kind & place_bits;
  const std::string path = call.path_at(place);
  if (call.has(makes_folder)) return ask(act::making_folder, path, false);
  if (call.has(makes_name) || call.has(makes_pipe)) {
    const long made = ask(act::writing, path, false);
    if (made != withheld_files::permitted || !call.has(removes)) return made;
    return ask(act::removing, call.path_at(place - (call.has(has_directory) ? 2 : 1)), false);
  }
  if (call.has(removes)) return ask(act::removing, path, false);
  const unsigned long flags = call.flags();
  const bool is_unnamed = (flags & O_DIRECTORY) != 0;
  // Only a call that would create a missing file tries to make it.
  const long found =
      (flags & O_CREAT) != 0 ? withheld_files::permitted : ask(act::looking, path, true);
  if (found != withheld_files::permitted || (flags & writing_flags) == 0 || is_unnamed)
    return found;
  return ask(act::writing, path, true);
}

// False if the call can't be read.
bool take_call(pid_t thread, unsigned long kind, withheld_files* withheld, path_set& opened) {
  stopped_call call = {thread, kind, {}};
  long number = -1;
  std::ifstream text(call.process() + "syscall");
  text >> number >> std::hex;
  for (unsigned long long& each : call.values) text >> each;
  if (!text || number < 0 || call.has(is_foreign)) return false;
  if (withheld == nullptr) {
    note_call(call, opened);
    return true;
  }
  const long answer = answer_to(call, *withheld, opened);
  if (answer != withheld_files::permitted) skip_call(thread, answer);
  return true;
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
  const unsigned long options = PTRACE_O_TRACESECCOMP | PTRACE_O_TRACEEXEC | PTRACE_O_TRACECLONE |
                                PTRACE_O_TRACEFORK | PTRACE_O_TRACEVFORK | kill_with_tracer;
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

void resume_followed(pid_t thread, int status, withheld_files* withheld, path_set& opened) {
  const unsigned event = static_cast<unsigned>(status) >> 16U;
  const unsigned long signal_number = WSTOPSIG(status);
  if (event == group_stop_event && signal_number != SIGTRAP) {
    ptrace(PTRACE_LISTEN, thread, nullptr, nullptr);
    return;
  }
  unsigned long kind = 0;
  // It is no longer stopped if it has been killed meanwhile.
  const auto is_stopped = [&] { return ptrace(PTRACE_GETEVENTMSG, thread, nullptr, &kind) == 0; };
  if (event == PTRACE_EVENT_SECCOMP && is_stopped() && !take_call(thread, kind, withheld, opened) &&
      is_stopped())
    throw std::system_error(ENOTSUP, std::generic_category(), "ptrace");
  // The kernel opens a script's interpreter by itself.
  if (event == PTRACE_EVENT_EXEC) {
    note_file(sdk::concat("/proc/", thread, "/exe"), opened);
    note_command(thread);
  }
  ptrace(PTRACE_CONT, thread, nullptr, event == 0 ? signal_number : 0UL);
}

}  // namespace launcher
}  // namespace gpusweep
