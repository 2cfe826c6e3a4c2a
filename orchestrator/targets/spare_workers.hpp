#pragma once

#include <map>
#include <optional>

#include "targets/parked_client.hpp"

namespace gpusweep {

// Workers that have opened the device before their turn. Contexts are made, and torn down, far
// sooner together than one after another. All of that happens within a call, so never while a cell
// is measured. `key` is a worker_key().
class spare_workers {
 public:
  explicit spare_workers(agent_client& agent) : agent_(&agent) {}

  // How many the device has room for. Only the first word on that counts.
  void allow(std::size_t most) { most_ = most_.value_or(most); }

  [[nodiscard]] bool holds_any() const { return !ready_.empty() || !spent_.empty(); }

  // Unless one is ready for that key, opens as many as the request foresees and as fit.
  void prepare(const cell_request& next, const std::string& key);

  // Makes one the current worker, if there is one. The worker before stays, idle, until the next
  // ones are prepared.
  std::optional<worker_client> take(const std::string& key);

  // Ends them all, and opens no more.
  void give_up();

 private:
  void drop_spent();

  agent_client* agent_;
  std::optional<std::size_t> most_;
  std::multimap<std::string, parked_client> ready_;
  std::vector<agent_client::parked_worker> spent_;
};

}  // namespace gpusweep
