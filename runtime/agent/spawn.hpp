#pragma once

#include <sys/types.h>
#include <array>
#include <cerrno>
#include <string>
#include <system_error>
#include <vector>

namespace gpusweep {
namespace agent {

// Starts a program in a process group of its own, with these as its stdin, stdout and stderr.
// If it can't be executed, it says why on that stderr and exits with 127.
pid_t spawn(const std::vector<std::string>& command, const std::array<int, 3>& streams);

// Whether a child has ended. It is left unreaped, so that its group can still be killed safely.
bool has_ended(pid_t child, bool& by_signal, int& number);

inline void require(bool succeeded, const char* action) {
  if (!succeeded) throw std::system_error(errno, std::generic_category(), action);
}

}  // namespace agent
}  // namespace gpusweep
