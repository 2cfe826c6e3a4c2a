#include <fmt/format.h>
#include <algorithm>
#include <map>

#include "explain/rules.hpp"

namespace gpusweep::rules {
namespace {

// Above this, launching is a small part of the whole.
constexpr double short_kernel_us = 25;

std::string grid_of(const measured_cell& cell) {
  const std::string blocks = cell.text("blocks");
  return blocks + (is_digits(blocks) ? "x" : " x ") + cell.text("threads");
}

// How much longer a round trip is than on the smallest grid of its group.
std::optional<contrast> growth_of(const experiment_results& cells, const cell_choice& is_suspect) {
  std::optional<contrast> kept;
  for (const cell_group& group : cells.groups({"blocks", "threads"})) {
    const measured_cell* smallest = std::ranges::min(group, {}, [](const measured_cell* each) {
      return each->resolved_blocks() * each->resolved_threads();
    });
    for (const measured_cell* each : group) {
      if (is_suspect(*each)) keep_strongest(kept, exceeds(*each, *smallest, "round_trip", 2));
    }
  }
  return kept;
}

auto launch_and_graph_by_chain(const cell_group& group) {
  std::map<double, std::pair<const measured_cell*, const measured_cell*>> by_chain;
  for (const measured_cell* each : group) {
    if (each->is("dispatch", {"launch"})) by_chain[each->number("chain")].first = each;
    if (each->is("dispatch", {"graph"})) by_chain[each->number("chain")].second = each;
  }
  std::erase_if(by_chain, [](const auto& each) {
    return each.second.first == nullptr || each.second.second == nullptr;
  });
  return by_chain;
}

outcome launch_bound_loop(const experiment_results& cells) {
  const auto cured = cells.strongest({"submit"}, with("submit", {"launches"}),
                                     with("submit", {"graph", "fused"}), "step_time", 1.5);
  if (!cured) return std::nullopt;
  const bool fuses = cured->lesser->is("submit", {"fused"});
  return finding{
      "launch_bound",
      fmt::format("A step takes {} as long as separate launches as with submit={}.", cured->times(),
                  cured->lesser->text("submit")),
      "Each launch has a fixed cost, which these kernels are too short to hide.",
      fmt::format("{}: {} becomes {}.", fuses ? "Fuse the kernels" : "Submit each step as a graph",
                  cured->greater_text(), cured->lesser_text()),
      {cured->proof}};
}

outcome launch_bound_trip(const experiment_results& cells) {
  const auto is_cure = [](const measured_cell& each) {
    return each.is("dispatch", {"graph"}) || each.is("poll", {"leader"});
  };
  const auto is_single = [](const measured_cell& each) {
    return each.is("dispatch", {"launch"}) && each.number("chain") <= 1;
  };
  const auto cured = cells.strongest({"dispatch"}, is_single, is_cure, "round_trip", 1.25);
  if (!cured) return std::nullopt;
  const bool persists = cured->lesser->is("dispatch", {"persistent"});
  return finding{
      "launch_bound",
      fmt::format("A launch and a synchronise take {} as long as dispatch={}.", cured->times(),
                  cured->lesser->text("dispatch")),
      "Starting the kernel and learning of its end cost a large share of the round trip.",
      fmt::format("{}: {} becomes {}.",
                  persists ? "Keep the kernel resident (handoff.cuh)" : "Launch it as a graph",
                  cured->greater_text(), cured->lesser_text()),
      {cured->proof}};
}

}  // namespace

outcome polling_contention(const experiment_results& cells) {
  const cell_choice many_poll = with("poll", {"every_thread", "per_block"});
  const std::string cause = "Each polling warp reads host memory, and those reads queue up.";
  if (const auto cured =
          cells.strongest({"poll"}, many_poll, with("poll", {"leader"}), "round_trip", 2)) {
    finding made{
        "polling_contention",
        fmt::format("At {}, the round trip is {} as long with poll={} as with poll=leader.",
                    grid_of(*cured->greater), cured->times(), cured->greater->text("poll")),
        cause,
        fmt::format("Let one thread poll (handoff.cuh): {} becomes {}.", cured->greater_text(),
                    cured->lesser_text()),
        {cured->proof}};
    const auto is = [](const measured_cell* one) {
      return [one](const measured_cell& each) { return &each == one; };
    };
    if (const auto grown = growth_of(cells, is(cured->greater))) {
      made.seen = fmt::format(
          "The round trip grows {} from {} to {} with poll={}, and {} with poll=leader.",
          grown->times(), grid_of(*grown->lesser), grid_of(*grown->greater),
          grown->greater->text("poll"),
          growth_of(cells, is(cured->lesser)) ? "less" : "stays flat");
      made.proof.push_back(grown->proof);
    }
    return made;
  }
  if (cells.uncontrolled({"poll"}, many_poll, with("poll", {"leader"})) == nullptr)
    return std::nullopt;
  const auto grown = growth_of(cells, many_poll);
  if (!grown) return std::nullopt;
  return finding{
      "polling_contention",
      fmt::format("The round trip grows {} from {} to {} with poll={}.", grown->times(),
                  grid_of(*grown->lesser), grid_of(*grown->greater), grown->greater->text("poll")),
      cause,
      "Let one thread poll (handoff.cuh).",
      {grown->proof},
      fmt::format("poll: [leader, {}]", grown->greater->text("poll"))};
}

outcome launch_bound(const experiment_results& cells) {
  if (outcome found = launch_bound_loop(cells)) return found;
  if (outcome found = launch_bound_trip(cells)) return found;
  if (cells.fact("launch_cost_us") > 0) return std::nullopt;  // kernel_faults() knows better
  std::optional<contrast> bound;
  for (const measured_cell& each : cells.cells()) {
    if (each.is("memory", {"device", "pool"}) &&
        each.value("kernel_time").value_or(0) < short_kernel_us) {
      keep_strongest(bound, exceeds(each, "total_time", "kernel_time", 2));
    }
  }
  if (!bound) return std::nullopt;
  return finding{"launch_bound",
                 fmt::format("The kernel takes {}, but the host waits {} for it.",
                             bound->lesser_text(), bound->greater_text()),
                 "It is launch-bound: starting it and learning of its end cost more than its work.",
                 "Give each launch more work, or use a graph or a resident kernel.",
                 {bound->proof},
                 "dispatch: [launch, graph, persistent], under plugin: roundtrip"};
}

outcome graph_pays(const experiment_results& cells) {
  for (const cell_group& group : cells.groups({"dispatch", "chain"})) {
    const auto by_chain = launch_and_graph_by_chain(group);
    std::vector<contrast> gains;  // unbroken, up to the longest chain
    for (const auto& [chain, pair] : by_chain) {
      const auto gain = exceeds(*pair.first, *pair.second, "round_trip", 1.1);
      if (gain) gains.push_back(*gain);
      if (!gain) gains.clear();
    }
    if (gains.empty() || (by_chain.size() == 1 && by_chain.begin()->first <= 1)) continue;
    const std::string from = gains.front().greater->text("chain");
    finding made{
        "graph_pays",
        fmt::format("A graph is faster than launches from a chain of {} on, and {} as fast at {}.",
                    from, gains.back().times(), gains.back().greater->text("chain")),
        "Launches cost the host one call each, and a graph one call in all.",
        fmt::format("Capture chains of {} or more as a graph.", from),
        {gains.back().proof}};
    if (gains.size() > 1) made.proof.push_back(gains.front().proof);
    if (gains.size() == by_chain.size() && from != "1")
      made.axis_to_add = fmt::format("chain: {{from: 1, to: {}, times: 2}}", from);
    return made;
  }
  return std::nullopt;
}

outcome full_queue(const experiment_results& cells) {
  std::optional<contrast> blocked;
  for (const measured_cell& each : cells.cells())
    keep_strongest(blocked, exceeds(each, "blocked_enqueue_time", "enqueue_time", 1.5));
  if (!blocked) return std::nullopt;
  const measured_cell& cell = *blocked->greater;
  finding made{"full_queue",
               fmt::format("A launch costs the host {} at first, and {} later in the loop.",
                           blocked->lesser_text(), blocked->greater_text()),
               fmt::format("Early steps time only the enqueueing. Once the driver's queue is "
                           "full{}, each launch waits for the device.",
                           cell.value("queue_depth")
                               ? fmt::format(", at {:.0f} launches", *cell.value("queue_depth"))
                               : ""),
               "Trust step_time: synchronising only moves the wait. To go faster, fuse the kernels "
               "or shorten them.",
               {blocked->proof}};
  if (cell.value("step_time")) made.proof.push_back(figure_of(cell, "step_time"));
  if (std::ranges::none_of(cells.cells(), with("submit", {"fused"})))
    made.axis_to_add = "submit: [launches, graph, fused]";
  return made;
}

}  // namespace gpusweep::rules
