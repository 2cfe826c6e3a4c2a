#include "engine/tune/tuning_history.hpp"

#include "analysis/judge/claims.hpp"
#include "analysis/judge/finals.hpp"
#include "base/quantity.hpp"
#include "store/reading/run_reader.hpp"
#include "store/searches.hpp"

namespace gpusweep {
namespace {

constexpr std::size_t most_sources = 6;

// Fewer say nothing of what is better than what.
constexpr std::size_t fewest_cells = 3;

// A source with so many cells leaves no need for one that is another word further away.
constexpr std::size_t ample_cells = 100;

// Distances are in doublings of a size.
constexpr double another_word = 4;

double distance_between(const value_map& wanted, const value_map& other) {
  double sum = 0;
  for (const auto& [name, value] : wanted) {
    const auto found = other.find(name);
    if (found == other.end() || found->second == value) continue;
    const auto a = split_quantity(value);
    const auto b = split_quantity(found->second);
    const bool are_sizes = a && b && a->unit == b->unit && a->number > 0 && b->number > 0;
    sum += are_sizes ? std::abs(std::log2(a->number / b->number)) : another_word;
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

// Other parameters mean another version of the kernel, or another kernel of that name.
bool tuning_history::has_other_parameters(const source& from, const value_map& fixed) const {
  const auto is_foreign = [&](const auto& each) { return !fixed.contains(each.first); };
  const auto is_lacking = [&](const std::string& name) {
    return std::ranges::none_of(sources_.at(from),
                                [&](const auto& each) { return each.first.contains(name); });
  };
  return std::ranges::any_of(from.second, is_foreign) || std::ranges::any_of(over_, is_lacking);
}

std::vector<search::earlier_results> tuning_history::nearest(const std::string& target,
                                                             const value_map& fixed) const {
  std::multimap<std::pair<double, double>, const source*> ranked;
  for (const auto& [from, cells] : sources_) {
    if (cells.size() < fewest_cells) continue;
    const double distance = distance_between(fixed, from.second) + (from.first == target ? 0 : 1) +
                            (has_other_parameters(from, fixed) ? another_word : 0);
    ranked.emplace(std::pair(distance, -static_cast<double>(cells.size())), &from);
  }
  std::vector<search::earlier_results> all;
  double too_far = HUGE_VAL;
  for (const auto& [place, from] : ranked) {
    if (all.size() == most_sources || place.first >= too_far) break;
    const auto& cells = sources_.at(*from);
    all.emplace_back(cells.begin(), cells.end());
    if (cells.size() >= ample_cells) too_far = std::min(too_far, place.first + another_word);
  }
  return all;
}

}  // namespace gpusweep
