#include "explain/explain.hpp"

#include <fmt/format.h>
#include <set>

#include <cmath>
#include "base/sort_by.hpp"

#include "explain/overview.hpp"
#include "explain/roofline.hpp"
#include "explain/rules.hpp"
#include "explain/trace/diagnose.hpp"

namespace gpusweep {
namespace {

constexpr std::array all_rules{rules::throttling,
                               rules::polling_contention,
                               rules::launch_bound,
                               rules::graph_pays,
                               rules::full_queue,
                               rules::managed_faults,
                               rules::managed_launch,
                               rules::zero_copy_reuse,
                               rules::bandwidth_roof,
                               rules::default_stream,
                               rules::pageable_copies,
                               rules::concurrency_limit,
                               rules::launch_contention,
                               rules::profiler_cost,
                               rules::low_occupancy,
                               rules::moved_part,
                               rules::largest_part,
                               rules::bimodal,
                               rules::noisy};

// Throttling puts all else in doubt. Then come the largest ratios, among which a fault in a kernel
// counts as a factor of two.
double weight_of(const finding& found) {
  if (found.rule == "throttling" || found.rule == "tuned_parameters") return HUGE_VAL;
  if (found.rule == "noisy" || found.rule == "bimodal") return 0;
  const std::array faults{"uncoalesced",     "bank_conflicts", "register_spills", "too_few_blocks",
                          "occupancy_limit", "latency_bound",  "isolation"};
  if (std::ranges::count(faults, found.rule) > 0) return 2;
  return found.proof.front().ratio.value_or(1);
}

// All the searches of one experiment. A sweep has none.
struct searches_of_experiment {
  searches_of_experiment(const run_record& run, const std::string& experiment) {
    for (const search_record& each : run.searches) {
      if (each.experiment != experiment) continue;
      records.push_back(&each);
      winners.insert(each.cell);
      for (const std::string& name : split(each.over, ',')) parameters.insert(name);
    }
  }

  [[nodiscard]] bool has_finalist(const cell_record* cell) const {
    return std::ranges::any_of(records,
                               [&](auto* each) { return each->has_finalist(cell->identity.key); });
  }

  // It would lead away from a winner, or asks for an axis that was searched.
  [[nodiscard]] bool refute(const finding& found) const {
    if (parameters.contains(found.axis_to_add.substr(0, found.axis_to_add.find(':')))) return true;
    if (found.proof.empty()) return false;
    const evidence& first = found.proof.front();
    const bool is_over_a_cell =
        first.over == "default" || first.over.find('=') != std::string::npos;
    return is_over_a_cell && winners.contains(first.cell);
  }

  std::vector<const search_record*> records;
  std::set<std::string> winners;
  std::set<std::string> parameters;
};

void explain_experiment(const run_record& run, const experiment_info& experiment,
                        std::vector<const cell_record*> records, const manifest& declared,
                        explanation& into) {
  const auto add = [&](finding found) {
    into.findings.emplace_back(std::move(found)).experiment = experiment.name;
  };
  const searches_of_experiment searches(run, experiment.name);
  std::optional<experiment_results> tried;
  if (!run.searches.empty()) {
    std::ranges::for_each(rules::parameters_that_matter(records, searches.records), add);
    tried.emplace(records, run.environment);
    // Tries are too brief for a finding of the other rules, though they can refute one.
    std::erase_if(records, [&](const cell_record* each) { return !searches.has_finalist(each); });
  }
  const experiment_results cells(records, run.environment);
  for (const auto rule : all_rules) {
    if (rules::outcome found = rule(cells); found && !searches.refute(*found))
      add(std::move(*found));
  }
  // A few finalists, all of them good, would rank the axes wrongly. And a winner is known.
  overview seen = tried ? overview() : overview_of(cells, declared, experiment.measure);
  if (cells.fact("roof_bandwidth") > 0) {
    const rival_cells rivals(tried ? *tried : cells, tried ? searches.parameters : seen.settings,
                             searches.winners);
    std::ranges::for_each(rules::kernel_faults(cells, rivals), add);
    for (const measured_cell& each : cells.cells()) {
      if (auto placed = place_on_roofline(each, cells, rivals.refute(each, remedy::blocks)))
        seen.roofline.push_back(std::move(*placed));
    }
  }
  std::ranges::for_each(rules::isolations(cells), add);
  const bool stands_out =
      !seen.best.empty() || !seen.axes.empty() || !seen.roofline.empty() || seen.too_few_rounds > 0;
  seen.experiment = experiment.name;
  (stands_out ? into.overviews : into.unremarkable).push_back(std::move(seen));
}

// What `diagnose` has found, with the most to win first. A cause that several cells share is told
// of the one in which it costs most.
std::vector<finding> causes_in(const run_record& run) {
  std::vector<std::pair<const cell_identity*, program_finding>> all;
  for (const cell_record& cell : run.cells) {
    if (cell.status != cell_status::ok) continue;
    for (program_finding& each : program_findings_of(cell))
      all.emplace_back(&cell.identity, std::move(each));
  }
  sort_by(all, [](const auto& each) { return -most_to_win_us(each.second); });
  std::vector<finding> made;
  std::set<std::tuple<std::string, program_rule, std::string>> told;
  for (const auto& [cell, each] : all) {
    if (!told.emplace(cell->experiment, each.rule, each.place).second) continue;
    const std::string start =
        cell->key == "default" ? "There" : fmt::format("With {}, there", cell->key);
    made.push_back({name_of(each.rule),
                    fmt::format("{} is {}.", start, headline_of(each)),
                    each.seen_and_tried(),
                    fix_and_study(each),
                    {},
                    "",
                    cell->experiment});
  }
  return made;
}

}  // namespace

explanation explain(const run_record& run, const manifest_source& manifest_of) {
  explanation made;
  std::map<std::string_view, std::vector<const cell_record*>> by_experiment;
  for (const cell_record& each : run.cells)
    by_experiment[each.identity.experiment].push_back(&each);
  for (const experiment_info& each : run.experiments)
    explain_experiment(run, each, by_experiment[each.name], manifest_of(each), made);
  std::ranges::sort(made.findings, {}, [](const finding& each) {
    return std::tuple(-weight_of(each), each.experiment, each.rule, each.seen);
  });
  const std::vector<finding> of_programs = causes_in(run);
  made.findings.insert(made.findings.begin(), of_programs.begin(), of_programs.end());
  return made;
}

}  // namespace gpusweep
