#include "launcher/withheld_files.hpp"

#include <elf.h>
#include <sys/ptrace.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <array>
#include <cerrno>
#include <sstream>
#include <system_error>

#include "protocol/launcher.hpp"
#include "support/strings.hpp"
#include "support/system_files.hpp"

namespace gpusweep {
namespace launcher {
namespace {

bool is_within_any(std::string path, const path_set& folders) {
  for (; !path.empty(); path.erase(path.rfind('/'))) {
    if (folders.count(path) != 0) return true;
  }
  return false;
}

bool is_folder(const std::string& path) {
  struct stat status = {};
  return stat(path.c_str(), &status) == 0 && S_ISDIR(status.st_mode);
}

}  // namespace

withheld_files::withheld_files(const std::string& list) : writable_{"/dev", "/proc"} {
  std::istringstream entries(list);
  for (std::string each; std::getline(entries, each, '\0');) {
    if (each[0] == protocol::written_mark) {
      writable_.insert(each.substr(1));
    } else {
      hidden_.insert(each);
    }
  }
}

bool withheld_files::is_own(const std::string& path) const {
  const bool is_shared_memory = sdk::starts_with(path, "/dev/shm/") && writable_.count(path) == 0;
  return is_within_any(path, created_) || (!is_shared_memory && is_within_any(path, writable_));
}

long withheld_files::answer_for_hidden(act what, const std::string& path, path_set& opened) {
  if (what == act::making_folder) {
    hidden_.erase(path);
    return 0;
  }
  if (what == act::writing) {
    opened.insert(protocol::remade_mark + path);
    has_tried_to_make_ = true;
    return -EACCES;
  }
  last_sought_ = path;
  return what == act::listing ? 0 : -ENOENT;
}

long withheld_files::answer(act what, const std::string& path, path_set& opened) {
  if (hidden_.count(path) != 0) return answer_for_hidden(what, path, opened);
  if (what == act::looking || what == act::listing || is_own(path)) return permitted;
  struct stat status = {};
  if (lstat(path.c_str(), &status) == 0)
    return what == act::making_folder || S_ISFIFO(status.st_mode) ? permitted : -EACCES;
  if (errno == ENOENT && what != act::removing && is_folder(sdk::directory_of(path)))
    created_.insert(path);
  return permitted;
}

void withheld_files::finish(path_set& opened) const {
  if (!last_sought_.empty()) opened.insert(protocol::sought_mark + last_sought_);
  for (const std::string& path : created_) sdk::remove_tree(path);
}

void skip_call(pid_t thread, long result) {
  std::array<long, 64> registers = {};
  iovec place = {registers.data(), sizeof(registers)};
  bool is_done = ptrace(PTRACE_GETREGSET, thread, NT_PRSTATUS, &place) == 0;
  // The kernel skips a call whose number is -1, and leaves the result's register as it is.
#ifdef __x86_64__
  const std::size_t rax = 10;
  const std::size_t orig_rax = 15;
  registers[rax] = result;
  registers[orig_rax] = -1;
#elif defined(__aarch64__)
  const unsigned long number_of_call = 0x404;  // NT_ARM_SYSTEM_CALL
  int none = -1;
  iovec number = {&none, sizeof(none)};
  registers[0] = result;
  is_done = is_done && ptrace(PTRACE_SETREGSET, thread, number_of_call, &number) == 0;
#else
  const auto set_call = static_cast<__ptrace_request>(23);  // 32-bit Arm's PTRACE_SET_SYSCALL
  registers[0] = result;
  is_done = is_done && ptrace(set_call, thread, nullptr, -1L) == 0;
#endif
  is_done = is_done && ptrace(PTRACE_SETREGSET, thread, NT_PRSTATUS, &place) == 0;
  if (!is_done && errno != ESRCH) throw std::system_error(errno, std::generic_category(), "ptrace");
}

}  // namespace launcher
}  // namespace gpusweep
