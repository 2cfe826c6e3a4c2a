#include "explain/rival_cells.hpp"

#include <array>

#include "explain/roofline.hpp"

namespace gpusweep {
namespace {

// Times that are closer are equal, since a try is brief.
constexpr double least_speedup = 1.05;

constexpr std::array all_remedies{remedy::blocks,          remedy::threads,
                                  remedy::occupancy,       remedy::fewer_spills,
                                  remedy::fewer_conflicts, remedy::fewer_sectors};

// More is better. None if the cell doesn't say.
std::optional<double> amount_of(const measured_cell& cell, remedy which) {
  const auto known = [](double amount) {
    return amount > 0 ? std::optional(amount) : std::nullopt;
  };
  const auto inverse = [](std::optional<double> cost) {
    return cost ? std::optional(1 / (1 + *cost)) : std::nullopt;
  };
  switch (which) {
    case remedy::blocks:
      return known(blocks_in_flight(cell));
    case remedy::threads:
      return known(blocks_in_flight(cell) * cell.resolved_threads());
    case remedy::occupancy:
      return cell.value("occupancy");
    case remedy::fewer_spills:
      return inverse(cell.value("spill_bytes"));
    case remedy::fewer_conflicts:
      return inverse(cell.value("bank_conflicts"));
    case remedy::fewer_sectors:
      break;
  }
  return inverse(std::max(cell.value("sectors_per_request"), cell.value("sectors_per_store")));
}

// The factor by which a rival must have more, to have followed the advice.
double step_of(remedy which) {
  return which == remedy::occupancy ? 1.2 : 1.5;
}

// The most exact time that all of them have.
std::string_view shared_time(const cell_group& cells) {
  const auto has_batch = [](const measured_cell* each) { return each->value("batch_time") > 0; };
  return std::ranges::all_of(cells, has_batch) ? "batch_time" : "kernel_time";
}

std::vector<std::pair<double, double>> times_and_amounts(const cell_group& cells, remedy which) {
  const std::string_view time = shared_time(cells);
  std::vector<std::pair<double, double>> known;
  for (const measured_cell* each : cells) {
    if (const auto amount = amount_of(*each, which))
      known.emplace_back(each->value(time).value_or(0), *amount);
  }
  return known;
}

}  // namespace

rival_cells::rival_cells(const experiment_results& all, std::set<std::string> settings,
                         const std::set<std::string>& winners)
    : settings_(std::move(settings)) {
  for (cell_group cells : all.groups(settings_)) {
    group& made = groups_[cells.front()->key_without(settings_)];
    std::erase_if(cells, [](const measured_cell* each) {
      return each->record().is_questioned || each->value("kernel_time").value_or(0) <= 0;
    });
    for (const measured_cell* each : cells) {
      if (winners.contains(each->key())) made.winner = each;
    }
    for (const remedy which : all_remedies) {
      const auto known = times_and_amounts(cells, which);
      if (known.empty()) continue;
      const double fastest = std::ranges::min(known).first;
      range& found = made.ranges[which] = {0, HUGE_VAL};
      for (const auto& [took, amount] : known) {
        found.most = std::max(found.most, amount);
        if (took < least_speedup * fastest)
          found.least_of_fastest = std::min(found.least_of_fastest, amount);
      }
    }
  }
}

bool rival_cells::refute(const measured_cell& cell, remedy advised) const {
  const auto own = groups_.find(cell.key_without(settings_));
  const std::optional<double> amount = amount_of(cell, advised);
  if (own == groups_.end() || !amount || !own->second.ranges.contains(advised)) return false;
  const range& found = own->second.ranges.at(advised);
  const double wanted = step_of(advised) * *amount;
  return found.most >= wanted && found.least_of_fastest < wanted;
}

bool rival_cells::is_winner(const measured_cell& cell) const {
  const auto own = groups_.find(cell.key_without(settings_));
  if (own == groups_.end() || own->second.winner == nullptr) return false;
  const measured_cell& winner = *own->second.winner;
  const std::string_view time = shared_time({&cell, &winner});
  return cell.value(time) < least_speedup * winner.value(time).value_or(0);
}

}  // namespace gpusweep
