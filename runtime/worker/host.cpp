#include "worker/host.hpp"

#include <sched.h>
#include <sys/utsname.h>
#include <unistd.h>
#include <algorithm>
#include <array>
#include <cmath>
#include <fstream>
#include <stdexcept>
#include <vector>

#include "support/stopwatch.hpp"
#include "support/system.hpp"

namespace gpusweep {
namespace worker {
namespace {

std::string cpu_model(const std::string& otherwise) {
  std::ifstream info("/proc/cpuinfo");
  for (std::string line; std::getline(info, line);) {
    const std::size_t colon = line.find(": ");
    if (line.compare(0, 10, "model name") == 0 && colon != std::string::npos)
      return line.substr(colon + 2);
  }
  return otherwise;
}

// The usual step between two readings that differ: the clock's tick, or else the cost of reading
// it.
long clock_step_ns() {
  std::array<double, 31> steps{};
  sdk::stopwatch watch;
  for (double& step_us : steps) {
    while (step_us <= 0) step_us = watch.lap_us();
  }
  std::sort(steps.begin(), steps.end());
  return std::lround(1e3 * steps[steps.size() / 2]);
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
  facts["host_memory_gib"] =
      std::to_string(sysconf(_SC_PHYS_PAGES) / ((1L << 30U) / sysconf(_SC_PAGESIZE)));
  facts["host_tick_ns"] = std::to_string(clock_step_ns());
  facts["device"] = facts["host_cpu"];
  for (char* const* entry = environ; *entry != nullptr; ++entry) {
    const std::string variable = *entry;
    const std::size_t equals = variable.find('=');
    if (variable.compare(0, 5, "CUDA_") == 0 && equals != std::string::npos)
      facts[variable.substr(0, equals)] = variable.substr(equals + 1);
  }
  return facts;
}

std::string default_cores(unsigned offset) {
  cpu_set_t allowed;
  CPU_ZERO(&allowed);
  if (sched_getaffinity(0, sizeof(allowed), &allowed) != 0)
    throw std::runtime_error("can't read which cores this process may use");
  std::vector<int> cores;
  for (int core = CPU_SETSIZE - 1; core >= 0; --core) {
    if (CPU_ISSET(core, &allowed)) cores.push_back(core);
  }
  std::string list;
  for (std::size_t i = 0; i < cores.size(); ++i)
    list += (i == 0 ? "" : ",") + std::to_string(cores[(i + offset) % cores.size()]);
  return list;
}

int pin_to_first(const std::string& cores) {
  const int core = std::stoi(cores);
  if (!sdk::pin_thread_to(static_cast<std::size_t>(core))) {
    throw std::runtime_error("core " + std::to_string(core) +
                             " is offline or not ours to use; correct the target's `cpus`");
  }
  return core;
}

}  // namespace worker
}  // namespace gpusweep
