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
#include <array>
#include <cerrno>
#include <climits>
#include <csignal>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <system_error>
#include <vector>

#include "launcher/opened_files.hpp"
#include "protocol/launcher.hpp"
#include "support/failure.hpp"
#include "support/strings.hpp"
#include "support/system.hpp"

namespace gpusweep {
namespace launcher {
namespace {

#ifdef __x86_64__
const std::uint32_t own_architecture = AUDIT_ARCH_X86_64;
#elif defined(__aarch64__)
const std::uint32_t own_architecture = AUDIT_ARCH_AARCH64;
#elif defined(__arm__)
const std::uint32_t own_architecture = AUDIT_ARCH_ARM;
#else
const std::uint32_t own_architecture = 0;
#endif

// Old headers lack these, and they are the same on every architecture.
const std::uint32_t io_uring_setup_call = 425;
const std::uint32_t openat2_call = 437;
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
  const auto stop_if_writing = [&](std::uint32_t call, std::uint32_t kind) {
    const auto flags = static_cast<std::uint32_t>(
        offsetof(seccomp_data, args) + sizeof(std::uint64_t) * ((kind & place_bits) + 1));
    steps.push_back(BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, call, 0, 4));
    steps.push_back(BPF_STMT(BPF_LD | BPF_W | BPF_ABS, flags));
    steps.push_back(BPF_JUMP(BPF_JMP | BPF_JSET | BPF_K, writing_flags, 0, 1));
    steps.push_back(BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_TRACE | kind));
    steps.push_back(BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW));
  };
  for (const auto& call : calls_with_paths()) {
    if (only_writes && (call.second & has_flags) != 0) {
      stop_if_writing(call.first, call.second);
    } else {
      answer(call.first, SECCOMP_RET_TRACE | call.second);
    }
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

std::string text_at(pid_t thread, unsigned long address) {
  std::string text;
  const std::size_t before = address % sizeof(long);
  for (unsigned long at = address - before; text.size() < PATH_MAX; at += sizeof(long)) {
    errno = 0;
    const long word = ptrace(PTRACE_PEEKDATA, thread, at, nullptr);
    if (errno != 0) break;
    std::array<char, sizeof(long)> bytes = {};
    std::memcpy(bytes.data(), &word, sizeof(word));
    text.append(bytes.data(), bytes.size());
    const std::size_t end = text.find('\0', before);
    if (end != std::string::npos) return text.substr(before, end - before);
  }
  return "";
}

// Empty if there is no such file.
std::string resolved(const std::string& path) {
  std::array<char, PATH_MAX> whole = {};
  return realpath(path.c_str(), whole.data()) != nullptr ? whole.data() : "";
}

void note_file(const std::string& path, path_set& opened) {
  struct stat status = {};
  const bool exists = stat(path.c_str(), &status) == 0;
  if (exists && !S_ISREG(status.st_mode)) return;
  opened.insert(path);
  const std::string real = resolved(exists ? path : sdk::directory_of(path));
  if (!real.empty()) opened.insert(exists ? real : real + path.substr(path.rfind('/')));
}

// Opening a file goes through a link, and making a name doesn't.
void note_written(char mark, std::string path, bool follows_link, path_set& opened) {
  while (path.size() > 1 && path.back() == '/') path.pop_back();
  const std::string real = follows_link ? resolved(path) : "";
  const std::string directory = resolved(sdk::directory_of(path));
  if (!directory.empty())
    opened.insert(mark + (real.empty() ? directory + path.substr(path.rfind('/')) : real));
}

// False if the call can't be read.
bool note_call(pid_t thread, unsigned long kind, path_set& opened) {
  const std::string process = sdk::concat("/proc/", thread, '/');
  long number = -1;
  std::array<unsigned long long, 5> values = {};
  std::ifstream call(process + "syscall");
  call >> number >> std::hex;
  for (unsigned long long& each : values) call >> each;
  if (!call || number < 0 || (kind & is_foreign) != 0) return false;
  const std::size_t place = kind & place_bits;
  std::string path = text_at(thread, static_cast<unsigned long>(values.at(place)));
  if (path.empty()) return true;
  if (path[0] != '/') {
    const int from =
        (kind & has_directory) == 0 ? AT_FDCWD : static_cast<int>(values.at(place - 1));
    path.insert(0, resolved(process + (from == AT_FDCWD ? "cwd" : sdk::concat("fd/", from))) + '/');
  }
  // What lies behind a standard stream isn't the program's choice.
  const bool is_stream = sdk::starts_with(path, "/dev/std") || sdk::starts_with(path, "/dev/fd/");
  path = sdk::replaced(path, "/proc/self/", process);
  if ((kind & makes_name) != 0) {
    note_written(protocol::written_mark, path, false, opened);
    return true;
  }
  auto flags = static_cast<unsigned long>(values.at(place + 1));
  if ((kind & points_to_flags) != 0) {
    flags = static_cast<unsigned long>(ptrace(PTRACE_PEEKDATA, thread, flags, nullptr));
  } else if ((kind & has_flags) == 0) {
    flags = O_RDONLY;
  }
  if ((flags & writing_flags) != 0 && (flags & O_DIRECTORY) == 0 && !is_stream) {
    note_written((flags & O_APPEND) != 0 ? protocol::appended_mark : protocol::written_mark, path,
                 true, opened);
  }
  if ((flags & O_ACCMODE) != O_WRONLY) note_file(path, opened);
  return true;
}

}  // namespace

pid_t start_followed(const sdk::process_starter& program, bool only_writes) {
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
  if (event == PTRACE_EVENT_EXEC) note_file(sdk::concat("/proc/", thread, "/exe"), opened);
  ptrace(PTRACE_CONT, thread, nullptr, event == 0 ? signal_number : 0UL);
}

}  // namespace launcher
}  // namespace gpusweep
