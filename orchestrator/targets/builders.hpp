#pragma once

#include <deque>
#include <map>
#include <optional>

#include "targets/parked_client.hpp"

namespace gpusweep {

// Workers that never open the device, and only compile kernels and build programs, several at once.
// What they make is on the target's disk, where the measuring worker finds it. They work only
// within a call, so never while a cell is measured.
class builders {
 public:
  builders(agent_client& agent, std::set<std::string>& files_sent)
      : agent_(&agent), files_sent_(&files_sent) {}

  // The cells that will be measured next, in their order and of one plugin. The builders wait for
  // further ones only if `stay`, since each holds on to a compiler's memory.
  void expect(const std::vector<cell_request>& coming, bool stay);

  // If this cell needs a build, makes it together with those that follow. `facts` are the device's,
  // and without them nothing is built. Gives the compiler's errors for this cell. Any other failure
  // is left for the measuring worker to meet.
  std::optional<std::string> prepare(const cell_request& next, const fact_map& facts);

 private:
  void build(std::size_t count, std::size_t at_once, const fact_map& facts);
  worker_client take_one(const manifest& plugin);
  void await(const cell_request& asked, parked_client busy);

  agent_client* agent_;
  std::set<std::string>* files_sent_;
  std::deque<cell_request> waiting_;  // the first cell of each build
  std::set<std::string> known_builds_;
  std::map<const cell*, std::string> errors_;
  std::multimap<std::string, parked_client> idle_;  // by plugin
  bool stay_ = false;
};

// How many cells are worth building at once on such a target. 1 if the plugin builds nothing.
std::size_t builds_at_once(const manifest& plugin, const fact_map& facts);

}  // namespace gpusweep
