#include "engine/run/round_ledger.hpp"

#include "analysis/judge/executions.hpp"
#include "analysis/true_bandwidth.hpp"
#include "model/conversion.hpp"

namespace gpusweep {
namespace {

cell_name name_in_run(const run_cell& measured) {
  return {measured.experiment->name, measured.which.key};
}

}  // namespace

void round_ledger::take(const run_cell& measured, const round_outcome& outcome) {
  entry& own = entries_[name_in_run(measured)];
  own.detail = outcome.detail;
  own.verified = outcome.verified;
  take_figures(measured, outcome);
}

void round_ledger::take_figures(const run_cell& measured, const round_outcome& outcome) {
  if (outcome.status != cell_status::ok) return;
  entry& own = entries_[name_in_run(measured)];
  const auto keep = [&](const metric& which) {
    const auto samples = outcome.samples.find(which.name);
    if (samples == outcome.samples.end()) return;
    result& so_far = own.results[which.name];
    // Restored rounds are in the unit of their series.
    if (!convert_to(so_far, which.unit)) so_far.rounds.clear();
    so_far.measured = which;
    so_far.rounds.push_back(make_round(measured.rounds_done, samples->second, which.summary));
    if (!keeps_samples_ && !is_judged_by_samples(which))
      so_far.rounds.back().samples = std::vector<double>();
  };
  std::ranges::for_each(measured.plugin->metrics, keep);
  std::ranges::for_each(outcome.parts, keep);
}

void round_ledger::restore(const cell_record& stored) {
  entry& own = entries_[{stored.identity.experiment, stored.identity.key}];
  own = {{}, stored.detail, stored.verified};
  for (const result& each : stored.results) {
    if (!each.rounds.empty()) own.results[each.measured.name] = each;
  }
}

cell_record round_ledger::record_of(const run_cell& measured) {
  const entry& own = entries_[name_in_run(measured)];
  cell_record made;
  made.identity = identify(measured.experiment->name, measured.experiment->plugin, measured.which);
  made.status = measured.status == cell_status::pending ? cell_status::ok : measured.status;
  made.detail = own.detail;
  made.verified = own.verified;
  made.is_questioned = has_questioned_mark(own.detail);
  made.rounds_done = measured.rounds_done;
  for (const auto& [name, each] : own.results) {
    made.results.push_back(
        {each.measured, ticks_.summary_of(each.rounds, *measured.plugin, name), each.rounds});
  }
  withhold_false_bandwidth(made, facts_);
  return made;
}

void round_ledger::forget(const run_cell& measured) {
  entries_.erase(name_in_run(measured));
}

}  // namespace gpusweep
