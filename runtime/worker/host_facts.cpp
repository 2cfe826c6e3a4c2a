#include "worker/host_facts.hpp"

#include <sys/utsname.h>
#include <unistd.h>
#include <fstream>

namespace gpusweep {
namespace worker {
namespace {

std::string cpu_model(const std::string& otherwise) {
  std::ifstream info("/proc/cpuinfo");
  for (std::string line; std::getline(info, line);) {
    const std::size_t colon = line.find(": ");
    if (line.compare(0, 10, "model name") == 0 && colon != std::string::npos) {
      return line.substr(colon + 2);
    }
  }
  return otherwise;
}

}  // namespace

std::map<std::string, std::string> host_facts() {
  utsname system = {};
  uname(&system);
  std::map<std::string, std::string> facts;
  facts["host"] = system.nodename;
  facts["host_system"] = std::string(system.sysname) + " " + system.release + " " + system.machine;
  facts["host_cpu"] = cpu_model(system.machine);
  facts["host_cores"] = std::to_string(sysconf(_SC_NPROCESSORS_ONLN));
  facts["device"] = facts["host_cpu"];
  for (char* const* entry = environ; *entry != nullptr; ++entry) {
    const std::string variable = *entry;
    const std::size_t equals = variable.find('=');
    if (variable.compare(0, 5, "CUDA_") == 0 && equals != std::string::npos) {
      facts[variable.substr(0, equals)] = variable.substr(equals + 1);
    }
  }
  return facts;
}

}  // namespace worker
}  // namespace gpusweep
