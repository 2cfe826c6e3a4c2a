#pragma once

#include <ctime>
#include <string>

namespace gpusweep {
namespace sdk {

double seconds_in(const timespec& time);
double seconds_on(clockid_t clock);

// These are seconds since 1970 on this machine's clock, or NaN where that can't be learnt.

double start_of_process(const std::string& number);
double birth_of_file(const std::string& path);

// Of a server on this machine, by its address as the launcher gives it.
double start_of_server(const std::string& address);

}  // namespace sdk
}  // namespace gpusweep
