#include "worker/cores.hpp"

#include <sched.h>
#include <stdexcept>
#include <vector>

#include "sdk/system.hpp"

namespace gpusweep {
namespace worker {

std::string default_cores(unsigned offset) {
  cpu_set_t allowed;
  CPU_ZERO(&allowed);
  if (sched_getaffinity(0, sizeof(allowed), &allowed) != 0) {
    throw std::runtime_error("can't read which cores this process may use");
  }
  std::vector<int> cores;
  for (int core = CPU_SETSIZE - 1; core >= 0; --core) {
    if (CPU_ISSET(core, &allowed)) cores.push_back(core);
  }
  std::string list;
  for (std::size_t i = 0; i < cores.size(); ++i) {
    list += (i == 0 ? "" : ",") + std::to_string(cores[(i + offset) % cores.size()]);
  }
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
