#include "explain/overview.hpp"

#include <algorithm>
#include <map>

#include "analysis/statistics.hpp"
#include "model/text.hpp"

namespace gpusweep {
namespace {

using name_set = std::set<std::string>;

name_set varying_in(const study& cells) {
  name_set names;
  std::map<std::string, std::string> first;
  for (const measured_cell& each : cells.cells()) {
    for (const auto& [name, value] : each.settings()) {
      if (first.emplace(name, value).first->second != value) names.insert(name);
    }
  }
  return names;
}

// kernel_time can't tell memory modes apart, since it leaves out their transfers.
std::optional<metric> headline_of(const study& cells, const name_set& varying) {
  std::optional<metric> chosen;
  for (const result& each : cells.cells().front().record().results) {
    const metric& one = each.measured;
    if (one.better == direction::neither) continue;
    if (!chosen || (one.decides && !chosen->decides) ||
        (one.name == "total_time" && varying.contains("memory")))
      chosen = one;
  }
  return chosen;
}

double amount_of_work(const measured_cell& cell) {
  return cell.value("flops").value_or(cell.value("bandwidth").value_or(0)) *
         cell.value("kernel_time").value_or(0);
}

// Cells that differ in it answer different questions, so neither is the better.
bool sets_the_work(const study& cells, const std::string& parameter) {
  static const name_set known{"kernel",     "elements",
                              "duration",   "intensity",
                              "chain",      "period",
                              "steps",      "launches_per_step",
                              "reuse",      "clear",
                              "cache",      "streams",
                              "background", "idle_buffers",
                              "width",      "height",
                              "depth",      "rows",
                              "columns",    "cols",
                              "size",       "side",
                              "length",     "count",
                              "batch",      "n",
                              "m",          "k"};
  static const name_set tuning{"blocks", "threads", "memory"};
  if (known.contains(parameter)) return true;
  return !tuning.contains(parameter) &&
         std::ranges::any_of(cells.groups({parameter}), [](const cell_group& group) {
           std::set<double> amounts;
           for (const measured_cell* each : group) amounts.insert(amount_of_work(*each));
           return *amounts.rbegin() > 1.25 * *amounts.begin();
         });
}

class ranking {
 public:
  ranking(metric by, double margin) : by_(std::move(by)), margin_(margin) {}

  // The best first.
  [[nodiscard]] cell_group sorted(cell_group group) const {
    std::erase_if(
        group, [&](const measured_cell* each) { return each->value(by_.name).value_or(0) <= 0; });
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

  [[nodiscard]] const std::string& name() const { return by_.name; }

 private:
  metric by_;
  double margin_;
};

std::optional<best_cell> best_of(const cell_group& group, const ranking& rank, const name_set& work,
                                 const name_set& choices) {
  if (group.empty()) return std::nullopt;
  best_cell made{group.front()->values_of(work),
                 group.front()->values_of(choices),
                 figure_of(*group.front(), rank.name()),
                 {}};
  for (const measured_cell* each : std::span(group).subspan(1)) {
    if (!rank.beats(*group.front(), *each)) made.tied.push_back(each->values_of(choices));
  }
  return made.tied.size() + 1 < group.size() ? std::optional(made) : std::nullopt;
}

std::optional<axis_effect> effect_of(const study& cells, const std::string& axis,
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

overview overview_of(const study& cells, const measure_settings& settings) {
  overview made;
  if (cells.cells().size() < 2) return made;
  name_set varying = varying_in(cells);
  const std::optional<metric> headline = headline_of(cells, varying);
  if (!headline) return made;
  const ranking rank(*headline, settings.margin_of(headline->name));

  name_set work;
  name_set choices;
  for (const std::string& name : varying)
    (sets_the_work(cells, name) ? work : choices).insert(name);
  for (const cell_group& group : cells.groups(choices)) {
    if (auto best = best_of(rank.sorted(group), rank, work, choices))
      made.best.push_back(std::move(*best));
  }

  if (varying.erase("blocks") + varying.erase("threads") > 0) varying.insert("grid");
  for (const std::string& axis : varying) {
    if (auto effect = effect_of(cells, axis, rank)) made.axes.push_back(std::move(*effect));
  }
  std::ranges::sort(made.axes, {}, [](const axis_effect& each) {
    return std::tuple(-each.typical_ratio, -*each.widest.ratio, each.axis);
  });
  return made;
}

}  // namespace gpusweep
