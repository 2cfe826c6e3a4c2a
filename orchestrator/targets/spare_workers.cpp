#include "targets/spare_workers.hpp"

#include <utility>

namespace gpusweep {

void spare_workers::prepare(const cell_request& next, const std::string& key) {
  if (ready_.contains(key)) return;
  drop_spent();
  const std::size_t count =
      std::min(static_cast<std::size_t>(next.workers_ahead), most_.value_or(0) - ready_.size());
  if (count < 2) return;
  std::vector<parked_client> opening;
  while (opening.size() < count) {
    worker_client started(*agent_, *next.plugin);
    started.begin_opening(next, true);
    opening.emplace_back(*agent_, std::move(started));
  }
  bool all_opened = true;
  for (parked_client& each : opening) {
    worker_client client = std::move(each).resume(*agent_);
    all_opened = client.await_opening().status == cell_status::ok && all_opened;
    ready_.emplace(key, parked_client(*agent_, std::move(client)));
  }
  if (!all_opened) give_up();
  agent_->reap();
}

std::optional<worker_client> spare_workers::take(const std::string& key) {
  const auto found = ready_.find(key);
  if (found == ready_.end()) return std::nullopt;
  spent_.push_back(agent_->park_worker());
  return std::move(ready_.extract(found).mapped()).resume(*agent_);
}

void spare_workers::give_up() {
  drop_spent();
  for (const auto& [key, each] : std::exchange(ready_, {})) agent_->drop_worker(each.place);
  most_ = 0;
}

void spare_workers::drop_spent() {
  for (const agent_client::parked_worker& each : std::exchange(spent_, {}))
    agent_->drop_worker(each);
}

}  // namespace gpusweep
