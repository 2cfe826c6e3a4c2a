#include <fmt/format.h>

#include "explain/rules.hpp"

namespace gpusweep::rules {

outcome launch_contention(const experiment_results& cells) {
  // A profiler exaggerates it, so its cells count only where there are no others.
  const cell_choice is_profiled = with("profiler", {"cupti"});
  const bool are_all_profiled = std::ranges::all_of(cells.cells(), is_profiled);
  const auto has_company = [&](const measured_cell& each) {
    return each.number("host_threads") > 1 && (are_all_profiled || !is_profiled(each));
  };
  const cell_choice is_alone = with("host_threads", {"1"});
  finding made{"launch_contention",
               "",
               "The threads queue for the driver.",
               "Launch from fewer threads, or batch each thread's launches in a graph.",
               {}};
  if (const auto slower =
          cells.strongest({"host_threads"}, has_company, is_alone, "launch_call", 1.25)) {
    made.seen =
        fmt::format("A launch takes {} from {} threads, and {} from one.", slower->greater_text(),
                    slower->greater->text("host_threads"), slower->lesser_text());
    made.proof = {slower->proof};
    if (const auto rate = exceeds(*slower->greater, *slower->lesser, "launch_rate", 1.05)) {
      made.seen += fmt::format(" Together they launch {} as much.", rate->times());
      made.proof.push_back(rate->proof);
    }
    if (const auto query = cells.strongest({"query"}, with("query", {"none"}),
                                           with("query", {"occupancy"}), "launch_rate", 1.03)) {
      made.advice += fmt::format(
          " Ask for the occupancy once: before each launch it costs up to {:.0f}% of the rate.",
          100 - 100 / query->ratio());
      made.proof.push_back(query->proof);
    }
    return made;
  }
  const auto starves = [&](const measured_cell& each) {
    return has_company(each) && each.value("gpu_busy").value_or(100) < 50;
  };
  const measured_cell* alone = cells.uncontrolled({"host_threads"}, starves, is_alone);
  if (alone == nullptr) return std::nullopt;
  made.seen = fmt::format("{} threads keep the device busy only {:.0f}% of the time.",
                          alone->text("host_threads"), *alone->value("gpu_busy"));
  made.proof = {figure_of(*alone, "gpu_busy")};
  made.axis_to_add = fmt::format("host_threads: [1, {}]", alone->text("host_threads"));
  return made;
}

outcome profiler_cost(const experiment_results& cells) {
  const auto slower = cells.strongest({"profiler"}, with("profiler", {"cupti"}),
                                      with("profiler", {"off"}), "launch_call", 1.2);
  if (!slower) return std::nullopt;
  return finding{"profiler_cost",
                 fmt::format("Under a profiler a launch takes {}, and {} without.",
                             slower->greater_text(), slower->lesser_text()),
                 "The profiler records every call inside the call.",
                 "Take launch costs from a run without a profiler.",
                 {slower->proof}};
}

// A short kernel's first blocks end before its last begin, which looks the same. So it takes a
// neighbour.
outcome low_occupancy(const experiment_results& cells) {
  std::optional<contrast> gap;
  for (const measured_cell& each : cells.cells()) {
    const double filling =
        each.value("predicted_blocks_per_sm").value_or(0) * cells.fact("sm_count");
    if (each.number("background") == 0 || each.resolved_blocks() < filling) continue;
    keep_strongest(gap, exceeds(each, "predicted_blocks_per_sm", "observed_blocks_per_sm", 1.25));
  }
  if (!gap) return std::nullopt;
  finding made{"low_occupancy",
               fmt::format("The occupancy query predicts {} blocks on an SM, but {} run there.",
                           gap->greater_text(), gap->lesser_text()),
               fmt::format("The query is static: it ignores the kernel that holds {}% of each SM.",
                           gap->greater->text("background")),
               "Subtract what other kernels hold yourself. Asking again gives the same answer.",
               {gap->proof}};
  if (std::ranges::none_of(cells.cells(), with("background", {"0"})))
    made.axis_to_add = fmt::format("background: [0, {}]", gap->greater->text("background"));
  return made;
}

}  // namespace gpusweep::rules
