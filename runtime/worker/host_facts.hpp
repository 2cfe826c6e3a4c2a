#pragma once

#include <map>
#include <string>

namespace gpusweep {
namespace worker {

// The host, its CPU and system, and the CUDA_* variables. `device` is the CPU until a plugin says
// otherwise.
std::map<std::string, std::string> host_facts();

}  // namespace worker
}  // namespace gpusweep
