#pragma once

#include <map>

#include "targets/parked_client.hpp"

namespace gpusweep {

// Workers that never open the device, and only compile kernels and build programs, several at once.
// What they make is on the target's disk, where the measuring worker finds it. They work only
// within a call, so never while a cell is measured.
class builders {
 public:
  explicit builders(agent_client& agent) : agent_(&agent) {}

  // The requests are of one plugin, and `facts` are its device's. Gives the compiler's errors, by
  // the cells' keys. Any other failure is left for the measuring worker to meet.
  std::map<std::string, std::string> build(const std::vector<cell_request>& wanted,
                                           const fact_map& facts,
                                           std::set<std::string>& files_sent);

 private:
  worker_client take_one(const manifest& plugin);

  agent_client* agent_;
  std::multimap<std::string, parked_client> idle_;  // by plugin
};

// How many cells are worth building at once on such a target. 1 if the plugin builds nothing.
std::size_t builds_at_once(const manifest& plugin, const fact_map& facts);

}  // namespace gpusweep
