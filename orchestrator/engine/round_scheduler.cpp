#include "engine/round_scheduler.hpp"

#include <algorithm>
#include <map>
#include <numeric>
#include <random>

#include "targets/target_connection.hpp"

namespace gpusweep {

batch round_scheduler::next(std::vector<run_cell>& cells) {
  if (due_.empty()) review(cells);
  while (due_.empty() && std::ranges::any_of(cells, &run_cell::rounds_left)) plan_round(cells);
  if (due_.empty()) return {};
  batch first = std::move(due_.front());
  due_.pop_front();
  return first;
}

// std::shuffle differs between standard libraries, and a stored seed must mean one order.
batch round_scheduler::shuffled(std::size_t count, int round) const {
  std::seed_seq sequence{seed_, seed_ / (std::int64_t{1} << 32U), std::int64_t{round}};
  std::mt19937_64 random(sequence);
  batch made(count);
  std::iota(made.begin(), made.end(), 0);
  for (std::size_t i = count; i > 1; --i) std::swap(made[i - 1], made[random() % i]);
  return made;
}

void round_scheduler::plan_round(const std::vector<run_cell>& cells) {
  std::map<std::string, std::size_t> positions;
  for (const std::size_t index : order(cells.size(), ++round_)) {
    const run_cell& each = cells[index];
    const auto [position, is_new] =
        positions.emplace(worker_key(*each.plugin, each.which), due_.size());
    if (is_new) due_.emplace_back();
    if (each.rounds_left() > 0 && each.rounds_done + 1 == round_)
      due_[position->second].push_back(index);
  }
  std::erase_if(due_, [](const batch& each) { return each.empty(); });
}

std::unique_ptr<scheduler> make_sweep_scheduler(const run_info& run) {
  return std::make_unique<round_scheduler>(run);
}

}  // namespace gpusweep
