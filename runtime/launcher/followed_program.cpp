#include <fcntl.h>
#include <linux/audit.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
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
#include <vector>

#include "launcher/opened_files.hpp"
#include "launcher/servers.hpp"
#include "protocol/launcher.hpp"
#include "support/failure.hpp"
#include "support/strings.hpp"
#include "support/system.hpp"

namespace gpusweep {
namespace launcher {
namespace {

#ifdef __x86_64__
const std::uint32_t own_architecture = AUDIT_ARCH_X86_64;
const std::uint32_t statx_call = 332;
#elif defined(__aarch64__)
const std::uint32_t own_architecture = AUDIT_ARCH_AARCH64;
const std::uint32_t statx_call = 291;
#elif defined(__arm__)
const std::uint32_t own_architecture = AUDIT_ARCH_ARM;
const std::uint32_t statx_call = 397;
#else
const std::uint32_t own_architecture = 0;
const std::uint32_t statx_call = 0;
#endif

// Old headers lack these, and they are the same on every architecture.
const std::uint32_t io_uring_setup_call = 425;
const std::uint32_t openat2_call = 437;
const std::uint32_t faccessat2_call = 439;
const unsigned group_stop_event = 128;
const unsigned long kill_with_tracer = 1UL << 20U;

// What the filter says of a call at which it stops a thread. The lowest bits are the path's place
// among the arguments.
const std::uint32_t place_bits = 3;
const std::uint32_t has_directory = 4;     // a descriptor comes before the path
const std::uint32_t has_flags = 8;         // those of open() come after it
const std::uint32_t points_to_flags = 16;  // their address does
const std::uint32_t makes_name = 32;
const std::uint32_t is_foreign = 64;  // of another architecture, whose calls have other numbers
const std::uint32_t only_tests = 128;
const std::uint32_t makes_pipe = 256;
const std::uint32_t sets_times = 512;  // of the descriptor's own file, if the path is null

// These have a descriptor first, and no path.
const std::uint32_t lists = 1024;
const std::uint32_t binds = 2048;
const std::uint32_t listens = 4096;
const std::uint32_t connects = 8192;
const std::uint32_t sends = 16384;

using call_arguments = std::array<unsigned long long, 6>;

const std::uint32_t writing_flags = O_WRONLY | O_RDWR | O_CREAT | O_TRUNC;

// Each by its number, with what the filter says of it.
std::map<std::uint32_t, std::uint32_t> calls_with_paths() {
  std::map<std::uint32_t, std::uint32_t> all = {{SYS_openat, 1 | has_directory | has_flags},
                                                {openat2_call, 1 | has_directory | points_to_flags},
                                                {SYS_execve, 0},
                                                {SYS_linkat, 3 | has_directory | makes_name},
                                                {SYS_symlinkat, 2 | has_directory | makes_name}};
#ifdef SYS_open
  all.insert({{SYS_open, has_flags},
              {SYS_creat, makes_name},
              {SYS_rename, 1 | makes_name},
              {SYS_link, 1 | makes_name},
              {SYS_symlink, 1 | makes_name}});
#endif
#ifdef SYS_execveat
  all[SYS_execveat] = 1 | has_directory;
#endif
#ifdef SYS_renameat
  all[SYS_renameat] = 3 | has_directory | makes_name;
#endif
#ifdef SYS_renameat2
  all[SYS_renameat2] = 3 | has_directory | makes_name;
#endif
  return all;
}

// Those by which a program learns of a file, or has another process work, without opening it.
std::map<std::uint32_t, std::uint32_t> calls_without_opening() {
  const std::uint32_t tests_in_directory = 1 | has_directory | only_tests;
  std::map<std::uint32_t, std::uint32_t> all = {{SYS_faccessat, tests_in_directory},
                                                {faccessat2_call, tests_in_directory},
                                                {SYS_readlinkat, tests_in_directory},
                                                {SYS_chdir, only_tests},
                                                {SYS_getdents64, lists},
                                                {SYS_mknodat, 1 | has_directory | makes_pipe},
                                                {SYS_utimensat, 1 | has_directory | sets_times},
                                                {SYS_bind, binds},
                                                {SYS_listen, listens},
                                                {SYS_connect, connects}};
#ifdef SYS_open
  all.insert({{SYS_stat, only_tests},
              {SYS_lstat, only_tests},
              {SYS_access, only_tests},
              {SYS_readlink, only_tests},
              {SYS_getdents, lists},
              {SYS_mknod, makes_pipe},
              {SYS_utimes, sets_times}});
#endif
#ifdef SYS_utime
  all[SYS_utime] = sets_times;
#endif
#ifdef SYS_stat64
  all.insert(
      {{SYS_stat64, only_tests}, {SYS_lstat64, only_tests}, {SYS_fstatat64, tests_in_directory}});
#else
  all[SYS_newfstatat] = tests_in_directory;
#endif
  all[statx_call] = tests_in_directory;
  return all;
}

// Other calls run at full speed.
std::vector<sock_filter> filter_of_opens(bool only_writes) {
  std::vector<sock_filter> steps = {
      BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, arch)),
      BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, own_architecture, 1, 0),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_TRACE | is_foreign),
      BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, nr))};
  const auto answer = [&](std::uint32_t call, std::uint32_t action) {
    steps.push_back(BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, call, 0, 1));
    steps.push_back(BPF_STMT(BPF_RET | BPF_K, action));
  };
  const auto stop_if_any = [&](std::uint32_t call, std::uint32_t kind, std::size_t argument,
                               std::uint32_t bits) {
    const auto place =
        static_cast<std::uint32_t>(offsetof(seccomp_data, args) + sizeof(std::uint64_t) * argument);
    steps.push_back(BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, call, 0, 4));
    steps.push_back(BPF_STMT(BPF_LD | BPF_W | BPF_ABS, place));
    steps.push_back(BPF_JUMP(BPF_JMP | BPF_JSET | BPF_K, bits, 0, 1));
    steps.push_back(BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_TRACE | kind));
    steps.push_back(BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW));
  };
  for (const auto& call : calls_with_paths()) {
    if (only_writes && (call.second & has_flags) != 0) {
      stop_if_any(call.first, call.second, (call.second & place_bits) + 1, writing_flags);
    } else {
      answer(call.first, SECCOMP_RET_TRACE | call.second);
    }
  }
  if (!only_writes) {
    for (const auto& call : calls_without_opening())
      answer(call.first, SECCOMP_RET_TRACE | call.second);
    stop_if_any(SYS_sendto, sends, 5, ~0U);  // the length of an address
  }
  // A ring opens files without a call. Libraries do without one, as on an old kernel.
  answer(io_uring_setup_call, SECCOMP_RET_ERRNO | ENOSYS);
  steps.push_back(BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW));
  return steps;
}

// It waits for the parent's word, and answers with an errno if the filter is refused.
bool install_filter(int parent, bool only_writes) {
  std::vector<sock_filter> steps = filter_of_opens(only_writes);
  const sock_fprog filter = {static_cast<unsigned short>(steps.size()), steps.data()};
  int error = 0;
  if (read(parent, &error, sizeof(error)) <= 0) return false;
  if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) != 0 ||
      prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter) != 0)
    error = errno;
  return write(parent, &error, sizeof(error)) > 0 && error == 0;
}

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

void note_descriptor(pid_t thread, unsigned long kind, const call_arguments& values,
                     path_set& opened) {
  const std::string process = sdk::concat("/proc/", thread, '/');
  const std::string descriptor = sdk::concat(process, "fd/", static_cast<int>(values[0]));
  if (kind == lists) {
    opened.insert(protocol::listed_mark + resolved(descriptor));
    return;
  }
  const std::size_t place = kind == sends ? 4 : 1;
  const auto size =
      std::min<std::size_t>(static_cast<socklen_t>(values.at(place + 1)), sizeof(sockaddr_storage));
  const std::string address =
      kind == listens ? ""
                      : bytes_at(thread, static_cast<unsigned long>(values.at(place)), size, false);
  // A socket that sends gets a port too, at which it may be answered.
  servers().add_socket(process, descriptor, kind == binds ? address : "");
  if (kind == connects || kind == sends)
    note_server(process, servers().at_address(process, address), opened);
}

// Opening a file goes through a link, and making a name doesn't.
void note_written(char mark, std::string path, bool follows_link, path_set& opened) {
  while (path.size() > 1 && path.back() == '/') path.pop_back();
  const std::string real = follows_link ? resolved(path) : "";
  const std::string directory = resolved(sdk::directory_of(path));
  if (!directory.empty())
    opened.insert(mark + (real.empty() ? directory + path.substr(path.rfind('/')) : real));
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

// False if the call can't be read.
bool note_call(pid_t thread, unsigned long kind, path_set& opened) {
  const std::string process = sdk::concat("/proc/", thread, '/');
  long number = -1;
  call_arguments values = {};
  std::ifstream call(process + "syscall");
  call >> number >> std::hex;
  for (unsigned long long& each : values) call >> each;
  if (!call || number < 0 || (kind & is_foreign) != 0) return false;
  if (kind >= lists) {
    note_descriptor(thread, kind, values, opened);
    return true;
  }
  const std::size_t place = kind & place_bits;
  std::string path = bytes_at(thread, static_cast<unsigned long>(values.at(place)), PATH_MAX, true);
  if (kind == (1 | has_directory | sets_times) && values[1] == 0)
    path = sdk::concat(process, "fd/", static_cast<int>(values[0]));
  if (path.empty()) return true;
  if (path[0] != '/') {
    const int from =
        (kind & has_directory) == 0 ? AT_FDCWD : static_cast<int>(values.at(place - 1));
    path.insert(0, resolved(process + (from == AT_FDCWD ? "cwd" : sdk::concat("fd/", from))) + '/');
  }
  path = sdk::replaced(path, "/proc/self/", process);
  if ((kind & makes_name) != 0) {
    note_written(protocol::written_mark, path, false, opened);
  } else if ((kind & only_tests) != 0) {
    note_names({protocol::tested_mark}, path, opened);
  } else if ((kind & makes_pipe) != 0) {
    servers().add_pipe(path);
  } else if ((kind & sets_times) != 0) {
    note_new_times(path, opened);
  } else {
    auto flags = static_cast<unsigned long>(values.at(place + 1));
    if ((kind & points_to_flags) != 0)
      flags = static_cast<unsigned long>(ptrace(PTRACE_PEEKDATA, thread, flags, nullptr));
    note_opening(process, path, (kind & (has_flags | points_to_flags)) != 0 ? flags : 0, opened);
  }
  return true;
}

}  // namespace

pid_t start_followed(const sdk::process_starter& program, bool only_writes) {
  start_of_program();
  std::array<int, 2> ends = {};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
    throw std::system_error(errno, std::generic_category(), "socketpair");
  const pid_t child = program.fork([&]() -> int {
    close(ends[0]);
    if (install_filter(ends[1], only_writes)) program.exec();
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

void resume_followed(pid_t thread, int status, path_set& opened) {
  const unsigned event = static_cast<unsigned>(status) >> 16U;
  const unsigned long signal_number = WSTOPSIG(status);
  if (event == group_stop_event && signal_number != SIGTRAP) {
    ptrace(PTRACE_LISTEN, thread, nullptr, nullptr);
    return;
  }
  unsigned long kind = 0;
  // It is no longer stopped if it has been killed meanwhile.
  const auto is_stopped = [&] { return ptrace(PTRACE_GETEVENTMSG, thread, nullptr, &kind) == 0; };
  if (event == PTRACE_EVENT_SECCOMP && is_stopped() && !note_call(thread, kind, opened) &&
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
