#include "launcher/call_filter.hpp"

#include <linux/audit.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>
#include <cerrno>
#include <cstddef>
#include <map>
#include <vector>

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

// Those that remove a name or empty a file, and those that make a folder or set a mode.
std::map<std::uint32_t, std::uint32_t> calls_that_remove() {
  const std::uint32_t moves = makes_name | removes;
  std::map<std::uint32_t, std::uint32_t> all = {{SYS_unlinkat, 1 | has_directory | removes},
                                                {SYS_truncate, removes},
                                                {SYS_fchmodat, 1 | has_directory | sets_times},
                                                {SYS_mkdirat, 1 | has_directory | makes_folder}};
#ifdef SYS_open
  all.insert({{SYS_unlink, removes},
              {SYS_chmod, sets_times},
              {SYS_rmdir, removes},
              {SYS_rename, 1 | moves},
              {SYS_mkdir, makes_folder}});
#endif
#ifdef SYS_truncate64
  all[SYS_truncate64] = removes;
#endif
#ifdef SYS_renameat
  all[SYS_renameat] = 3 | has_directory | moves;
#endif
#ifdef SYS_renameat2
  all[SYS_renameat2] = 3 | has_directory | moves;
#endif
  return all;
}

// Other calls run at full speed. The first answer for a call counts.
std::vector<sock_filter> filter_of_opens(stops where) {
  const bool only_writes = where == stops::at_writes;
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
  if (where == stops::also_at_removals) {
    for (const auto& call : calls_that_remove())
      answer(call.first, SECCOMP_RET_TRACE | call.second);
  }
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

}  // namespace

bool install_filter(int parent, stops where) {
  std::vector<sock_filter> steps = filter_of_opens(where);
  const sock_fprog filter = {static_cast<unsigned short>(steps.size()), steps.data()};
  int error = 0;
  if (read(parent, &error, sizeof(error)) <= 0) return false;
  if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) != 0 ||
      prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter) != 0)
    error = errno;
  return write(parent, &error, sizeof(error)) > 0 && error == 0;
}

}  // namespace launcher
}  // namespace gpusweep
