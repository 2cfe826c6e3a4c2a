#include "support/machine_fault.hpp"

#include <sys/mman.h>
#include <sys/statvfs.h>
#include <unistd.h>
#include <algorithm>
#include <cerrno>
#include <sstream>
#include <system_error>

#include "support/failure.hpp"
#include "support/process.hpp"
#include "support/strings.hpp"
#include "support/system_files.hpp"

namespace gpusweep {
namespace sdk {
namespace {

// In the words of the C library, the loader, shells, GCC and the CUDA driver.
const char* const fault_reports[] = {"no space left on device",
                                     "quota exceeded",
                                     "read-only file system",
                                     ": file too large",
                                     "] file too large",
                                     "file size limit exceeded",
                                     "too many open files",
                                     "shared object file: error 24",
                                     "cannot allocate memory",
                                     "memory exhausted",
                                     "out of memory allocating",
                                     "failed to map segment from shared object",
                                     "killed signal terminated program",
                                     "cannot fork",
                                     "can't start new thread",
                                     "no cuda-capable device is detected",
                                     "cudaerrornodevice",
                                     "cuda_error_no_device",
                                     "cuda driver version is insufficient",
                                     "couldn't communicate with the nvidia driver",
                                     "driver/library version mismatch",
                                     "gpu is lost",
                                     "uncorrectable ecc error"};

// EAGAIN has harmless meanings too. Beside one of these, it means that no process is left.
const char* const process_starts[] = {"fork", "spawn", "exec", "clone", "thread", "started"};

bool reports_fault(std::string line) {
  for (char& c : line) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
  const auto is_there = [&](const char* words) { return contains(line, words); };
  return std::any_of(std::begin(fault_reports), std::end(fault_reports), is_there) ||
         (is_there("resource temporarily unavailable") &&
          std::any_of(std::begin(process_starts), std::end(process_starts), is_there));
}

// Another build may have freed a little since the disk was full.
bool is_nearly_full(const std::string& directory) {
  const double little_bytes = 16 << 20U;
  struct statvfs disk = {};
  if (statvfs(directory.c_str(), &disk) != 0) return false;
  const auto available = static_cast<double>(disk.f_bavail);
  return available * static_cast<double>(disk.f_frsize) < little_bytes &&
         available < static_cast<double>(disk.f_blocks) / 4;
}

}  // namespace

bool is_shortage(int error) {
  return error == ENOSPC || error == EDQUOT || error == EFBIG || error == EROFS ||
         error == EMFILE || error == ENFILE || error == ENOMEM || error == EAGAIN;
}

std::string machine_fault_in(const std::string& output) {
  std::istringstream lines(output);
  for (std::string line; std::getline(lines, line);) {
    // Compilers and tracebacks indent the source that they quote, and C++ an uncaught exception.
    const bool is_quotation = starts_with(line, "  ") && !starts_with(line, "  what():");
    if (!is_quotation && reports_fault(line)) return trimmed(line).substr(0, 300);
  }
  return "";
}

std::uint64_t memory_kills() {
  std::istringstream counters(read_text(environment_value("GPUSWEEP_SYSROOT") + "/proc/vmstat"));
  std::uint64_t count = 0;
  for (std::string name; counters >> name >> count;) {
    if (name == "oom_kill") return count;
  }
  return 0;
}

bool has_some_memory() {
  const std::size_t some_memory = std::size_t(32) << 20U;
  void* const memory =
      mmap(nullptr, some_memory, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  return memory != MAP_FAILED && munmap(memory, some_memory) == 0;
}

void require_resources(const std::string& directory) {
  if (!has_some_memory()) throw machine_fault("no memory is left");
  if (is_nearly_full(directory))
    throw machine_fault(concat("can't write in ", directory, ": No space left on device"));
  try {
    const std::string trial = concat(directory, "/room-", getpid());
    write_file(trial, std::string(std::size_t(64) << 10U, 'x'));
    unlink(trial.c_str());
    if (!run_program({"/bin/sh", "-c", ": | :"}, "/dev/null"))
      throw machine_fault("no more processes can be started");
  } catch (const std::system_error& error) {
    if (is_shortage(error.code().value())) throw machine_fault(error.what());
  }
}

void machine_watch::check(const std::string& output, const std::string& directory) const {
  const std::string reported = machine_fault_in(output);
  if (!reported.empty()) throw machine_fault(reported);
  if (memory_kills() > memory_kills_)
    throw machine_fault("memory ran out, and the kernel killed a process");
  require_resources(directory);
}

}  // namespace sdk
}  // namespace gpusweep
