#include "analysis/judge/finals.hpp"

#include <fmt/format.h>

#include "analysis/judge/claims.hpp"
#include "analysis/judge/comparison.hpp"
#include "analysis/judge/round_count_rule.hpp"
#include "base/sort_by.hpp"
#include "base/units.hpp"
#include "model/readable.hpp"

namespace gpusweep {
namespace {

// A smaller lead isn't worth preferring one cell to another.
constexpr double least_lead = 0.01;

double excess_over(const claim& bound, double figure) {
  const auto beyond = [](double by, double limit) {
    return by < 0 ? 0 : 1e-9 + by / std::max(std::abs(limit), 1e-9);
  };
  return (bound.below ? beyond(figure - *bound.below, *bound.below) : 0) +
         (bound.above ? beyond(*bound.above - figure, *bound.above) : 0);
}

// "is as good", "is 4.2% worse", "is 3.10x worse"
std::string standing_of(const result& other, const result& best, direction better) {
  const bool is_lower = better == direction::lower;
  const comparison found = judge_rounds(is_lower ? best : other, is_lower ? other : best,
                                        {least_lead, 0, best.measured.summary, relation::one_run});
  if (!found.ratio) return "gives " + readable(other.total->value, other.measured.unit);
  if (!found.ci_low) return "can't be told from it in so few rounds";
  if (*found.ratio < 1 && *found.ci_high < 1) return "is better";
  if (*found.ci_low <= 1 || *found.ratio <= 1 + least_lead) return "is as good";
  return fmt::format("is {} worse", replace_all(readable_change(*found.ratio), "+", ""));
}

std::string describe_other(const tuning_goal& goal, const cell_record& other,
                           const cell_record& best) {
  const std::optional<merit> earned = merit_of(goal, other);
  if (!earned) return "gives no figure";
  if (earned->excess > 0) return "breaks a bound";
  const std::string& name = goal.objective.name;
  return standing_of(*other.find(name), *best.find(name), goal.objective.better);
}

// The search goes by the median, which a winner may have gained at the cost of one row.
void note_worse_position(const tuning_goal& goal, const cell_record& defaults,
                         const cell_record& best, std::vector<std::string>& notes) {
  if (!merit_of(goal, defaults)) return;
  const metric& sought = goal.objective;
  const comparison found = judge_rounds(
      *defaults.find(sought.name), *best.find(sought.name),
      {.margin = measure_settings().margin, .sides = relation::one_run, .better = sought.better});
  if (!found.position.empty() && found.may_be_rows && round_count_rule::shows_change(found, 1))
    notes.push_back(found.position + " is worse than with the default values");
}

void note_bounds(const tuning_goal& goal, const cell_record& best,
                 std::vector<std::string>& notes) {
  for (const claim& each : goal.bounds) {
    const double figure = *figure_for(each, best);
    const char* how =
        judge_bound(each, best) == claim_verdict::holds ? "clearly" : "but not clearly";
    if (excess_over(each, figure) > 0) how = "not";
    notes.push_back(fmt::format("{} is {}, {} {}", each.text, readable(figure, each.measured.unit),
                                how, bound_text(each)));
  }
}

}  // namespace

std::string missing_metric(const tuning_goal& goal, const cell_record& measured) {
  const result* objective = measured.find(goal.objective.name);
  if (objective == nullptr || !objective->total) return goal.objective.name;
  for (const claim& each : goal.bounds) {
    if (!figure_for(each, measured)) return each.measured.name;
  }
  return "";
}

std::optional<merit> merit_of(const tuning_goal& goal, const cell_record& measured) {
  if (measured.status != cell_status::ok || measured.is_questioned ||
      !missing_metric(goal, measured).empty())
    return std::nullopt;
  // A stored figure is in the unit of its series.
  const result& objective = *measured.find(goal.objective.name);
  const double value = objective.total->value *
                       unit_factor(objective.measured.unit, goal.objective.unit).value_or(1);
  merit made{0, goal.objective.better == direction::higher ? -value : value};
  for (const claim& each : goal.bounds)
    made.excess += excess_over(each, *figure_for(each, measured));
  return made;
}

void take_figure(search_record& search, const cell_record& best) {
  const result& objective = *best.find(search.metric);
  search.cell = best.identity.key;
  search.unit = objective.measured.unit;
  search.value = objective.total->value;
  search.ci_low = objective.total->ci_low;
  search.ci_high = objective.total->ci_high;
}

void conclude_search(search_record& search, const tuning_goal& goal,
                     std::vector<const cell_record*> finalists, const cell_record* defaults) {
  std::erase_if(finalists, [&](const cell_record* each) { return !merit_of(goal, *each); });
  search.stage = search_stage::lost;
  if (finalists.empty()) return;
  sort_by(finalists, [&](const cell_record* each) { return *merit_of(goal, *each); });
  const cell_record& best = *finalists.front();
  take_figure(search, best);
  std::vector<std::string> notes;
  if (merit_of(goal, best)->excess > 0) {
    notes.emplace_back("no cell that was tried meets the bounds, and this is the nearest");
  } else {
    search.stage = search_stage::won;
    if (finalists.size() > 1 && finalists[1] != defaults) {
      notes.push_back(
          fmt::format("the runner-up, {}, {}",
                      values_named(parse_settings(finalists[1]->identity.settings), search.over),
                      describe_other(goal, *finalists[1], best)));
    }
    if (defaults == &best) notes.emplace_back("it has the default values");
    if (defaults != nullptr && defaults != &best) {
      notes.push_back("the cell with the default values " + describe_other(goal, *defaults, best));
      note_worse_position(goal, *defaults, best, notes);
    }
  }
  note_bounds(goal, best, notes);
  if (best.is_unverified()) notes.emplace_back("its outputs are unverified");
  search.note = join(notes, "; ");
}

}  // namespace gpusweep
