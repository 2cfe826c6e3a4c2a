#pragma once

#include <sys/types.h>
#include <array>
#include <string>
#include <vector>

namespace gpusweep {
namespace agent {

// Starts a program in a process group of its own, with these as its stdin, stdout and stderr.
pid_t spawn(const std::vector<std::string>& command, const std::array<int, 3>& streams);

// Whether a child has ended. It is left unreaped, so that its group can still be killed safely.
bool has_ended(pid_t child, bool& by_signal, int& number);

// Throws std::system_error, from errno, unless the call succeeded.
void require(bool succeeded, const char* action);

}  // namespace agent
}  // namespace gpusweep
