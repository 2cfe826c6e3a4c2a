#include "explain/overview.hpp"

#include <utility>

#include "analysis/judge/comparison.hpp"
#include "analysis/statistics.hpp"

namespace gpusweep {
namespace {

constexpr int fewest_rounds_to_rank = 5;

using name_set = std::set<std::string>;

name_set varying_in(const experiment_results& cells) {
  name_set names;
  std::map<std::string, std::string> first;
  for (const measured_cell& each : cells.cells()) {
    for (const auto& [name, value] : each.settings()) {
      if (first.emplace(name, value).first->second != value) names.insert(name);
    }
  }
  return names;
}

// Only a total can tell memory modes apart, since other times leave out their transfers.
std::optional<metric> headline_of(const experiment_results& cells, const manifest& declared,
                                  const name_set& varying) {
  std::optional<metric> chosen;
  for (const result& each : cells.cells().front().record().results) {
    const metric& one = each.measured;
    if (one.better == direction::neither || one.name == failed_benchmarks_metric) continue;
    const declared_metric* known = declared.find_metric(one.name);
    const bool is_total = known != nullptr && known->kind == metric_kind::total;
    if (!chosen || (one.decides && !chosen->decides) || (is_total && varying.contains("memory")))
      chosen = one;
  }
  return chosen;
}

// A rate of arithmetic, or else of bytes, times the first time that decides. 0 if it isn't known.
double amount_of_work(const measured_cell& cell) {
  const auto first = [&](std::string_view unit, bool must_decide) -> std::optional<double> {
    for (const auto& [measured, total, rounds] : cell.record().results) {
      if (total && measured.unit.ends_with(unit) && (measured.decides || !must_decide))
        return total->value;
    }
    return std::nullopt;
  };
  return first("FLOP/s", false).value_or(first("B/s", false).value_or(0)) *
         first("us", true).value_or(0);
}

class ranking {
 public:
  ranking(metric by, double margin) : by_(std::move(by)), margin_(margin) {}

  // The best first.
  [[nodiscard]] cell_group sorted(cell_group group) const {
    std::erase_if(group, [&](const measured_cell* each) {
      return each->value(by_.name).value_or(0) <= 0 || each->record().is_questioned;
    });
    const double sign = by_.better == direction::lower ? 1 : -1;
    std::ranges::sort(group, {}, [&](const measured_cell* each) {
      return std::pair(sign * *each->value(by_.name), each);
    });
    return group;
  }

  [[nodiscard]] std::optional<contrast> beats(const measured_cell& best,
                                              const measured_cell& other) const {
    return by_.better == direction::lower ? exceeds(other, best, by_.name, 1 + margin_)
                                          : exceeds(best, other, by_.name, 1 + margin_);
  }

  // Whether the figures could be those of more and more work, as a number grows. A time then never
  // falls. A rate may rise or fall, but not both.
  [[nodiscard]] bool follows_size(const std::vector<cell_group>& groups,
                                  const std::string& parameter) const {
    bool improves = false;
    bool worsens = false;
    for (const cell_group& all : groups) {
      cell_group group = sorted(all);
      std::ranges::sort(group, {}, [&](const auto* each) { return each->number(parameter); });
      for (std::size_t i = 1, best = 0, worst = 0; i < group.size(); ++i) {
        improves = improves || beats(*group[i], *group[worst]);
        worsens = worsens || beats(*group[best], *group[i]);
        if (sorted({group[i], group[best]}).front() == group[i]) best = i;
        if (sorted({group[i], group[worst]}).back() == group[i]) worst = i;
      }
    }
    return !improves || (!worsens && by_.better == direction::higher);
  }

  [[nodiscard]] const std::string& name() const { return by_.name; }

 private:
  metric by_;
  double margin_;
};

// A declared role decides. Otherwise the figures do, and never the parameter's name.
bool is_size(const experiment_results& cells, const std::string& name, const parameter* declared,
             const ranking& rank) {
  if (declared != nullptr && declared->role) return declared->role == parameter_role::size;
  const std::vector<cell_group> groups = cells.groups({name});
  bool knows_the_work = false;
  for (const cell_group& group : groups) {
    std::set<double> amounts;
    for (const measured_cell* each : group) amounts.insert(amount_of_work(*each));
    if (amounts.size() > 1) amounts.erase(0);  // as of a cell whose bandwidth was withheld
    if (*amounts.rbegin() > 1.25 * *amounts.begin()) return true;
    knows_the_work = knows_the_work || *amounts.begin() > 0;
  }
  const auto is_word = [&](const measured_cell& each) {
    return !each.is(name, {"", "0"}) && each.number(name) == 0;
  };
  return !knows_the_work && (declared == nullptr || !declared->is_define) &&
         std::ranges::none_of(cells.cells(), is_word) && rank.follows_size(groups, name);
}

// A frame is quickest without a neighbour, so the rule `isolation` weighs what each way costs that.
bool has_rule_to_choose(const cell_group& group) {
  return std::ranges::any_of(group, [&](const measured_cell* each) {
    return each->value("deadline_misses") &&
           each->text("isolation") != group.front()->text("isolation");
  });
}

std::optional<best_cell> best_of(const cell_group& group, const ranking& rank, const name_set& work,
                                 const name_set& choices) {
  if (group.size() < 2) return std::nullopt;
  best_cell made;
  made.work = group.front()->values_of(work);
  made.choice = group.front()->values_of(choices);
  made.best = figure_of(*group.front(), rank.name());
  for (const measured_cell* each : std::span(group).subspan(1)) {
    const auto beaten = rank.beats(*group.front(), *each);
    if (!beaten) made.tied.push_back(each->values_of(choices));
    if (!beaten || made.lead > 1) continue;
    made.next = each->values_of(choices);
    made.lead = beaten->ratio();
  }
  return made;
}

std::optional<axis_effect> effect_of(const experiment_results& cells, const std::string& axis,
                                     const ranking& rank) {
  std::vector<double> ratios;
  std::optional<contrast> widest;
  for (const cell_group& all :
       cells.groups(axis == "grid" ? name_set{"blocks", "threads"} : name_set{axis})) {
    const cell_group group = rank.sorted(all);
    if (group.size() < 2) continue;
    const auto spread = rank.beats(*group.front(), *group.back());
    ratios.push_back(spread ? spread->ratio() : 1);
    keep_strongest(widest, spread);
  }
  return widest ? std::optional(axis_effect{axis, median(ratios), widest->proof}) : std::nullopt;
}

}  // namespace

overview overview_of(const experiment_results& cells, const manifest& declared,
                     const measure_settings& settings) {
  overview made;
  if (cells.cells().size() < 2) return made;
  name_set varying = varying_in(cells);
  const std::optional<metric> headline = headline_of(cells, declared, varying);
  if (!headline) return made;
  const ranking rank(*headline, settings.margin_of(headline->name));

  name_set work;
  name_set choices;
  for (const std::string& name : varying)
    (is_size(cells, name, declared.find_parameter(name), rank) ? work : choices).insert(name);
  made.settings = choices;
  made.sizes = work;
  for (const cell_group& group : cells.groups(choices)) {
    if (has_rule_to_choose(group)) continue;
    if (auto best = best_of(rank.sorted(group), rank, work, choices))
      (best->lead > 1 ? made.best : made.all_tied).push_back(std::move(*best));
  }

  if (varying.erase("blocks") + varying.erase("threads") > 0) varying.insert("grid");
  for (const std::string& axis : varying) {
    if (auto effect = effect_of(cells, axis, rank)) made.axes.push_back(std::move(*effect));
  }
  std::ranges::sort(made.axes, {}, [](const axis_effect& each) {
    return std::tuple(-each.typical_ratio, -*each.widest.ratio, each.axis);
  });

  cell_group all = transformed(cells.cells(), [](const measured_cell& each) { return &each; });
  all = rank.sorted(all);
  if (all.size() < 2) return made;
  const auto whole = rank.beats(*all.front(), *all.back());
  const auto is_far_below = [&](const axis_effect& each) {
    return 1.25 * *each.widest.ratio < whole->ratio();
  };
  if (whole && std::ranges::all_of(made.axes, is_far_below)) made.span = whole->ratio();
  const auto rounds = static_cast<int>(all.front()->find(rank.name())->total->rounds);
  const bool might_differ = *all.front()->value(rank.name()) != *all.back()->value(rank.name());
  if (might_differ && rounds < fewest_rounds_to_rank &&
      (made.axes.empty() || std::cmp_less(rounds, fewest_rounds_to_judge)))
    made.too_few_rounds = rounds;
  return made;
}

}  // namespace gpusweep
