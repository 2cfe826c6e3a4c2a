#include "launcher/withheld_calls.hpp"

#include <elf.h>
#include <sys/ptrace.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/utsname.h>
#include <algorithm>
#include <cerrno>
#include <cstring>
#include <sstream>
#include <system_error>

#include "launcher/call_filter.hpp"

namespace gpusweep {
namespace launcher {
namespace {

using act = withheld_files::act;

// Places among a thread's registers.
#ifdef __x86_64__
const std::array<std::size_t, 4> argument_registers = {{14, 13, 12, 7}};
const std::size_t result_register = 10;
const std::size_t stack_register = 19;
#else
const std::array<std::size_t, 4> argument_registers = {{0, 1, 2, 3}};
const std::size_t result_register = 0;
const std::size_t stack_register = sizeof(long) == 8 ? 31 : 13;
#endif

// A thread that has been killed meanwhile makes no call.
void require_traced(long result) {
  if (result != 0 && errno != ESRCH)
    throw std::system_error(errno, std::generic_category(), "ptrace");
}

class thread_registers {
 public:
  explicit thread_registers(pid_t thread) : thread_(thread) {
    require_traced(ptrace(PTRACE_GETREGSET, thread_, NT_PRSTATUS, &place_));
  }

  unsigned long& operator[](std::size_t place) { return values_.at(place); }

  void store() { require_traced(ptrace(PTRACE_SETREGSET, thread_, NT_PRSTATUS, &place_)); }

  // The kernel skips a call whose number is -1, and leaves the result's register as it is.
  void skip_call(long result) {
    values_[result_register] = static_cast<unsigned long>(result);
#ifdef __x86_64__
    const std::size_t orig_rax = 15;
    values_[orig_rax] = ~0UL;
#elif defined(__aarch64__)
    const unsigned long number_of_call = 0x404;  // NT_ARM_SYSTEM_CALL
    int none = -1;
    iovec number = {&none, sizeof(none)};
    require_traced(ptrace(PTRACE_SETREGSET, thread_, number_of_call, &number));
#else
    const auto set_call = static_cast<__ptrace_request>(23);  // 32-bit Arm's PTRACE_SET_SYSCALL
    require_traced(ptrace(set_call, thread_, nullptr, -1L));
#endif
    store();
  }

 private:
  pid_t thread_;
  std::array<unsigned long, 64> values_ = {};
  iovec place_ = {values_.data(), sizeof(values_)};
};

// Gives the text's address, which lies below that one.
unsigned long put_below(pid_t thread, unsigned long address, std::string text) {
  text.resize((text.size() / sizeof(long) + 1) * sizeof(long), '\0');
  address = (address - text.size()) / sizeof(long) * sizeof(long);
  for (std::size_t at = 0; at < text.size(); at += sizeof(long)) {
    long word = 0;
    std::memcpy(&word, &text.at(at), sizeof(word));
    require_traced(ptrace(PTRACE_POKEDATA, thread, address + at, word));
  }
  return address;
}

bool is_of_network(const std::string& address) {
  sockaddr start = {};
  std::memcpy(&start, address.data(), std::min(address.size(), sizeof(start)));
  return start.sa_family == AF_INET || start.sa_family == AF_INET6;
}

bool makes_hard_link(const stopped_call& call) {
#ifdef SYS_link
  if (call.number == SYS_link) return true;
#endif
  return call.number == SYS_linkat;
}

}  // namespace

// Before Linux 4.8, the next stop would come before the call and not after it.
withheld_calls::withheld_calls(const std::string& list) : files_(list) {
  utsname system = {};
  uname(&system);
  std::istringstream release(static_cast<const char*>(system.release));
  std::pair<int, int> version;
  char dot = 0;
  release >> version.first >> dot >> version.second;
  if (version < std::make_pair(4, 8))
    throw std::system_error(ENOTSUP, std::generic_category(), "ptrace");
}

withheld_files::answer withheld_calls::answer_to_opening(const stopped_call& call,
                                                         const std::string& path) {
  const unsigned long flags = call.flags();
  if ((flags & writing_flags) == 0 || (flags & O_DIRECTORY) != 0) {
    const withheld_files::answer found = files_.to(act::looking, path, true);
    // A thread has other registers once it has executed a program.
    const bool executes = (call.kind & ~(place_bits | has_directory)) == 0;
    return executes && !found.path.empty() ? withheld_files::answer{false, "", -ENOENT} : found;
  }
  const bool replaces =
      (flags & (O_TRUNC | O_EXCL)) != 0 || (flags & (O_ACCMODE | O_APPEND)) == O_WRONLY;
  return files_.to(replaces ? act::replacing : act::updating, path, true, (flags & O_CREAT) != 0);
}

withheld_calls::answers withheld_calls::answers_to(const stopped_call& call) {
  if (call.kind == lists) return {{0, files_.to(act::listing, call.descriptor(), true)}};
  if (call.kind == connects || call.kind == sends)
    return {{0, files_.to_connection(is_of_network(call.address()))}};
  const std::size_t place = call.kind & place_bits;
  const std::string path = (call.kind & of_descriptor) != 0 ? "" : call.path_at(place);
  if (path.empty()) return {};
  if (call.has(makes_folder)) return {{place, files_.to(act::making_folder, path, false)}};
  if (call.has(sets_times)) return {{place, files_.to(act::touching, path, true)}};
  if (call.has(makes_name) || call.has(makes_pipe)) {
    answers all = {{place, files_.to(act::replacing, path, call.is_creat())}};
    // Through such a link, it could write to any file.
    if (makes_hard_link(call)) return {{0, {false, "", -EPERM}}};
    const std::size_t from = place - (call.has(has_directory) ? 2 : 1);
    if (call.has(removes)) all[from] = files_.to(act::moving_away, call.path_at(from), false);
    return all;
  }
  if (call.has(removes)) return {{place, files_.to(act::removing, path, call.is_truncate())}};
  return {{place, answer_to_opening(call, path)}};
}

bool withheld_calls::begin_call(const stopped_call& call) {
  const answers all = answers_to(call);
  thread_registers registers(call.thread);
  for (const auto& each : all) {
    if (each.second.is_made) continue;
    registers.skip_call(each.second.result);
    return false;
  }
  // A function may keep data just below the stack.
  const unsigned long red_zone = 256;
  unsigned long free_below = registers[stack_register] - red_zone;
  for (const auto& each : all) {
    if (each.second.path.empty()) continue;
    free_below = put_below(call.thread, free_below, each.second.path);
    registers[argument_registers.at(each.first)] = free_below;
    changed_[call.thread] = call.values;
  }
  if (changed_.count(call.thread) == 0) return false;
  registers.store();
  return true;
}

void withheld_calls::end_call(pid_t thread) {
  const auto before = changed_.find(thread);
  if (before == changed_.end()) return;
  thread_registers registers(thread);
  for (std::size_t i = 0; i < argument_registers.size(); ++i) {
    if (argument_registers.at(i) != result_register)
      registers[argument_registers.at(i)] = static_cast<unsigned long>(before->second.at(i));
  }
  changed_.erase(before);
  registers.store();
}

}  // namespace launcher
}  // namespace gpusweep
