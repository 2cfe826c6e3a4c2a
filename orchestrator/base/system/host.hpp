#pragma once

#include <string>

namespace gpusweep {

std::string host_name();

// Empty if it isn't set.
std::string environment_variable(const char* name);

// Names this process in a way that no later one repeats: host, boot, process id and start time.
std::string process_identity();

// Whether that process has certainly ended. One on another host can't be seen, and so hasn't.
bool has_ended(const std::string& identity);

}  // namespace gpusweep
