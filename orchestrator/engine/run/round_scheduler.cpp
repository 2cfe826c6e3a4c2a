#include "engine/run/round_scheduler.hpp"

#include <algorithm>
#include <map>
#include <numeric>
#include <random>

#include "targets/target_connection.hpp"

namespace gpusweep {

int round_scheduler::rounds_left(run_cells cells, std::size_t position) const {
  const run_cell& own = cells[position];
  return own.status == cell_status::pending ? std::max(0, rounds_[position] - own.rounds_done) : 0;
}

batch round_scheduler::next(run_cells cells) {
  if (rounds_.empty())
    rounds_ = transformed(cells, [](const auto& each) { return each.experiment->measure.rounds; });
  if (due_.empty()) review(cells, rounds_);
  batch made;
  for (std::size_t i = 0; i < cells.size(); ++i) {
    made.later_rounds += static_cast<std::size_t>(rounds_left(cells, i));
    if (due_.empty() && cells[i].status == cell_status::pending && rounds_left(cells, i) == 0)
      made.ended.push_back(i);
  }
  if (made.later_rounds == 0) return made;
  while (due_.empty()) plan_round(cells);
  for (const std::size_t i : due_.front())
    made.rounds.push_back(request_for(cells[i], i, rounds_left(cells, i)));
  due_.pop_front();
  made.later_rounds -= made.rounds.size();
  return made;
}

// std::shuffle differs between standard libraries, and a stored seed must mean one order.
cell_positions round_scheduler::shuffled(std::size_t count, int round) const {
  std::seed_seq sequence{seed_, seed_ / (std::int64_t{1} << 32U), std::int64_t{round}};
  std::mt19937_64 random(sequence);
  cell_positions made(count);
  std::iota(made.begin(), made.end(), 0);
  for (std::size_t i = count; i > 1; --i) std::swap(made[i - 1], made[random() % i]);
  return made;
}

void round_scheduler::plan_round(run_cells cells) {
  std::map<std::string, std::size_t> positions;
  for (const std::size_t index : order(cells.size(), ++round_)) {
    const run_cell& each = cells[index];
    const auto [position, is_new] =
        positions.emplace(worker_key(*each.plugin, each.which), due_.size());
    if (is_new) due_.emplace_back();
    if (rounds_left(cells, index) > 0 && each.rounds_done + 1 == round_)
      due_[position->second].push_back(index);
  }
  std::erase_if(due_, [](const cell_positions& each) { return each.empty(); });
}

std::unique_ptr<scheduler> make_sweep_scheduler(const run_info& run) {
  return std::make_unique<round_scheduler>(run);
}

}  // namespace gpusweep
