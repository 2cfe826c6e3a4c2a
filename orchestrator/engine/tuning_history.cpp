#include "engine/tuning_history.hpp"

#include "analysis/claims.hpp"
#include "analysis/finals.hpp"
#include "base/quantity.hpp"
#include "store/run_reader.hpp"
#include "store/searches.hpp"

namespace gpusweep {
namespace {

constexpr std::size_t most_sources = 6;

// Fewer say nothing of what is better than what.
constexpr std::size_t fewest_cells = 3;

// In doublings. Another word counts as four of them.
double distance_between(const value_map& wanted, const value_map& other) {
  double sum = 0;
  for (const auto& [name, value] : wanted) {
    const auto found = other.find(name);
    if (found == other.end() || found->second == value) continue;
    const auto a = split_quantity(value);
    const auto b = split_quantity(found->second);
    const bool are_sizes = a && b && a->unit == b->unit && a->number > 0 && b->number > 0;
    sum += are_sizes ? std::abs(std::log2(a->number / b->number)) : 4;
  }
  return sum;
}

}  // namespace

tuning_history::tuning_history(std::string experiment, tuning_goal goal, const std::string& over)
    : experiment_(std::move(experiment)), goal_(std::move(goal)), over_(split(over, ',')) {}

// Another tool calls its time something else, and may lack what the bounds are about.
std::optional<merit> tuning_history::earlier_merit(const cell_record& stored) const {
  tuning_goal loose = goal_;
  std::erase_if(loose.bounds, [&](const claim& each) { return !figure_for(each, stored); });
  if (stored.find(loose.objective.name) == nullptr && loose.objective.unit == "us") {
    const auto time = std::ranges::find_if(stored.results, [](const result& each) {
      return each.measured.decides && each.measured.unit == "us";
    });
    if (time != stored.results.end()) loose.objective.name = time->measured.name;
  }
  return merit_of(loose, stored);
}

void tuning_history::read(connection& db, const std::string& target_left_out) {
  for (const std::int64_t id : runs_to_learn_from(db, experiment_)) {
    if (load_run_info(db, id).target == target_left_out) continue;
    const run_record run = load_run(db, id, run_detail::summaries);
    for (const cell_record& each : run.cells) {
      if (each.identity.experiment != experiment_ || each.status == cell_status::pending) continue;
      const std::optional<merit> earned = earlier_merit(each);
      if (earned || each.status != cell_status::ok)
        add(run.info.target, parse_settings(each.identity.settings), earned);
    }
  }
}

void tuning_history::add(const std::string& target, const value_map& values,
                         std::optional<merit> earned) {
  value_map fixed = values;
  value_map searched;
  for (const std::string& name : over_) searched.insert(fixed.extract(name));
  sources_[{target, std::move(fixed)}].emplace(std::move(searched), earned);
}

std::vector<search::earlier_results> tuning_history::nearest(const std::string& target,
                                                             const value_map& fixed) const {
  std::multimap<std::pair<double, double>, const source*> ranked;
  for (const auto& [from, cells] : sources_) {
    if (cells.size() < fewest_cells) continue;
    ranked.emplace(std::pair(distance_between(fixed, from.second) + (from.first == target ? 0 : 1),
                             -static_cast<double>(cells.size())),
                   &from);
  }
  std::vector<search::earlier_results> all;
  for (const auto& [distance, from] : ranked) {
    const auto& cells = sources_.at(*from);
    if (all.size() < most_sources) all.emplace_back(cells.begin(), cells.end());
  }
  return all;
}

}  // namespace gpusweep
