#include <fmt/format.h>
#include <algorithm>

#include "analysis/statistics.hpp"
#include "analysis/summary.hpp"
#include "explain/rules.hpp"
#include "model/readable.hpp"

namespace gpusweep::rules {

outcome throttling(const experiment_results& cells) {
  const auto is_throttled = [](const measured_cell& each) {
    return !each.record().throttle().empty();
  };
  const auto first = std::ranges::find_if(cells.cells(), is_throttled);
  if (first == cells.cells().end()) return std::nullopt;
  const std::string reason = first->record().throttle();
  finding made{
      "throttling",
      fmt::format(
          "The device was throttled ({}) during {}.", reason,
          counted(static_cast<std::size_t>(std::ranges::count_if(cells.cells(), is_throttled)),
                  "cell")),
      "It lowered its clocks, so those rounds don't compare with others. The view `telemetry` "
      "names them.",
      reason == "thermal"
          ? "Cool it better, or choose a power mode that it can sustain."
          : "Check its power supply and limit, or choose a power mode that it can sustain.",
      {}};
  for (const result& each : first->record().results) {
    if (each.measured.decides && each.total)
      made.proof.push_back(figure_of(*first, each.measured.name));
  }
  return made;
}

outcome bimodal(const experiment_results& cells) {
  for (const measured_cell& cell : cells.cells()) {
    for (const result& each : cell.record().results) {
      if (!each.measured.decides || !each.total) continue;
      const auto of_rounds = modes_in(round_values(each.rounds));
      const std::vector<double> samples = all_samples(each.rounds);
      const auto found =
          of_rounds || samples.size() < fewest_samples_for_p99 ? of_rounds : modes_in(samples);
      if (!found) continue;
      return finding{"bimodal",
                     fmt::format("{} has two levels, near {} and {}.", each.measured.name,
                                 readable(found->low, each.measured.unit),
                                 readable(found->high, each.measured.unit)),
                     of_rounds ? "Each process lands on one, as with memory on another NUMA node "
                                 "or a change of clocks. The median may flip between them."
                               : "Samples take one of two paths, as when another process shares "
                                 "the device. The median hides one of them.",
                     "Fix the target's `cpus` and its clocks, and keep other work off the device.",
                     {figure_of(cell, each.measured.name)}};
    }
  }
  return std::nullopt;
}

outcome noisy(const experiment_results& cells) {
  const double too_wide = 0.15;
  std::size_t count = 0;
  double widest = too_wide;
  evidence worst;
  for (const measured_cell& cell : cells.cells()) {
    bool is_noisy = false;
    for (const auto& [measured, total, rounds] : cell.record().results) {
      // With few rounds an interval is wide for lack of them.
      if (!measured.decides || !total || !total->ci_low || !total->ci_high || total->rounds < 6 ||
          total->value <= 0)
        continue;
      const double share =
          std::max(*total->ci_high - total->value, total->value - *total->ci_low) / total->value;
      is_noisy = is_noisy || share > too_wide;
      if (share <= widest) continue;
      widest = share;
      worst = figure_of(cell, measured.name);
    }
    count += is_noisy ? 1 : 0;
  }
  if (count == 0) return std::nullopt;
  return finding{
      "noisy",
      fmt::format("In {}, a figure is uncertain by more than 15%, and at worst by {:.0f}%.",
                  counted(count, "cell"), 100 * widest),
      "Rounds differ, as they do on a busy host, with free-running clocks, or where the system "
      "allocates pages.",
      "Take more rounds. `gpusweep targets` lists what spoils timing there.",
      {worst}};
}

}  // namespace gpusweep::rules
