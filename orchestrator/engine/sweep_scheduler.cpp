#include "engine/scheduler.hpp"

#include <algorithm>
#include <deque>
#include <map>
#include <numeric>
#include <random>

#include "targets/target_connection.hpp"

namespace gpusweep {
namespace {

// std::shuffle differs between standard libraries, and a stored seed must mean one order.
std::vector<std::size_t> shuffled(std::size_t count, int round, std::int64_t seed) {
  std::seed_seq sequence{seed, seed / (std::int64_t{1} << 32U), std::int64_t{round}};
  std::mt19937_64 random(sequence);
  std::vector<std::size_t> order(count);
  std::iota(order.begin(), order.end(), 0);
  for (std::size_t i = count; i > 1; --i) std::swap(order[i - 1], order[random() % i]);
  return order;
}

class sweep_scheduler : public scheduler {
 public:
  explicit sweep_scheduler(std::int64_t seed) : seed_(seed) {}

  batch next(std::vector<run_cell>& cells) override {
    while (due_.empty() && std::ranges::any_of(cells, &run_cell::rounds_left)) plan_round(cells);
    if (due_.empty()) return {};
    batch first = std::move(due_.front());
    due_.pop_front();
    return first;
  }

 private:
  void plan_round(const std::vector<run_cell>& cells) {
    std::map<std::string, std::size_t> positions;
    for (const std::size_t index : shuffled(cells.size(), ++round_, seed_)) {
      const run_cell& each = cells[index];
      const auto [position, is_new] =
          positions.emplace(worker_key(*each.plugin, each.which), due_.size());
      if (is_new) due_.emplace_back();
      if (each.rounds_left() > 0 && each.rounds_done + 1 == round_)
        due_[position->second].push_back(index);
    }
    std::erase_if(due_, [](const batch& each) { return each.empty(); });
  }

  std::int64_t seed_;
  int round_ = 0;
  std::deque<batch> due_;  // one for each worker of this round
};

}  // namespace

std::unique_ptr<scheduler> make_sweep_scheduler(const run_info& run) {
  return std::make_unique<sweep_scheduler>(run.seed.value_or(0));
}

}  // namespace gpusweep
