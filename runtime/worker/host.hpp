#pragma once

#include <map>
#include <string>

namespace gpusweep {
namespace worker {

// The host, its CPU and system, and the CUDA_* variables. `device` is the CPU until a plugin says
// otherwise.
std::map<std::string, std::string> host_facts();

// The cores that this process may use, as a comma-separated list, best first. The highest come
// first, since core 0 takes most interrupts, and each GPU of a machine has its own `offset`.
std::string default_cores(unsigned offset);

// Pins the calling thread to the first core of such a list, and returns that core.
int pin_to_first(const std::string& cores);

}  // namespace worker
}  // namespace gpusweep
