#include "explain/explain.hpp"

#include <cmath>

#include "explain/overview.hpp"
#include "explain/roofline.hpp"
#include "explain/rules.hpp"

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

// Tries are too brief for the other rules, so those see only the finalists.
void explain_searches(const run_record& run, const std::string& experiment,
                      std::vector<const cell_record*>& cells, explanation& into) {
  const experiment_results tried(cells, run.environment);
  std::vector<const search_record*> own;
  for (const search_record& each : run.searches) {
    if (each.experiment != experiment) continue;
    own.push_back(&each);
    if (rules::outcome found = rules::parameters_that_matter(tried, each))
      into.findings.emplace_back(std::move(*found)).experiment = experiment;
  }
  std::erase_if(cells, [&](const cell_record* cell) {
    return std::ranges::none_of(own,
                                [&](auto* each) { return each->has_finalist(cell->identity.key); });
  });
}

}  // namespace

explanation explain(const run_record& run, const manifest_source& manifest_of) {
  explanation made;
  std::map<std::string_view, std::vector<const cell_record*>> by_experiment;
  for (const cell_record& each : run.cells)
    by_experiment[each.identity.experiment].push_back(&each);
  for (const experiment_info& experiment : run.experiments) {
    if (!run.searches.empty())
      explain_searches(run, experiment.name, by_experiment[experiment.name], made);
    const experiment_results cells(by_experiment[experiment.name], run.environment);
    for (const auto rule : all_rules) {
      rules::outcome found = rule(cells);
      if (found) made.findings.emplace_back(std::move(*found)).experiment = experiment.name;
    }
    overview seen = overview_of(cells, manifest_of(experiment), experiment.measure);
    for (const auto rule : {rules::kernel_faults, rules::isolations}) {
      for (finding& found : rule(cells))
        made.findings.emplace_back(std::move(found)).experiment = experiment.name;
    }
    for (const measured_cell& each : cells.cells()) {
      if (auto placed = place_on_roofline(each, cells)) seen.roofline.push_back(std::move(*placed));
    }
    if (!seen.best.empty() || !seen.axes.empty() || !seen.roofline.empty() ||
        seen.too_few_rounds > 0)
      made.overviews.emplace_back(std::move(seen)).experiment = experiment.name;
  }
  std::ranges::sort(made.findings, {}, [](const finding& each) {
    return std::tuple(-weight_of(each), each.experiment, each.rule, each.seen);
  });
  return made;
}

}  // namespace gpusweep
