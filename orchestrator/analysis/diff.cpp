#include "analysis/diff.hpp"

#include <fmt/format.h>
#include <cmath>
#include <set>
#include <tuple>

#include "analysis/moved_counters.hpp"
#include "analysis/moved_parts.hpp"
#include "analysis/round_count_rule.hpp"
#include "analysis/sensor_facts.hpp"
#include "analysis/statistics.hpp"
#include "analysis/summary.hpp"
#include "base/units.hpp"
#include "base/uuid.hpp"
#include "model/part.hpp"
#include "model/readable.hpp"

namespace gpusweep {
namespace {

constexpr const char* other_method = "the plugin's method changed, so the figures don't compare";

using comparer =
    std::function<void(diff_row&, const result& a, const result& b, double resolution)>;

const result* measured_result(const cell_record* cell, const std::string& name) {
  const result* found = cell != nullptr ? cell->find(name) : nullptr;
  return found != nullptr && found->total ? found : nullptr;
}

metric_summary summary_for(const result& a, const result& b) {
  return std::max(a.measured.summary, b.measured.summary);
}

// For a metric that only one side has.
void judge_absence(diff_row& row, const cell_record* other) {
  const bool lost = row.a.has_value();
  row.outcome = lost ? verdict::removed : verdict::added;
  if (other == nullptr || other->status == cell_status::ok) return;
  row.note = name_of(other->status) + (other->detail.empty() ? "" : ": " + other->detail);
  if (other->status == cell_status::pending) row.outcome = verdict::inconclusive;
  if (is_failure(other->status)) row.outcome = lost ? verdict::broken : verdict::fixed;
}

std::string modes_of(std::string_view side, const result& measured) {
  const auto found = modes_in(round_values(measured.rounds));
  if (!found) return "";
  return fmt::format("; {}'s rounds have two modes, near {} and {}", side,
                     readable(found->low, measured.measured.unit),
                     readable(found->high, measured.measured.unit));
}

diff_row row_for(const cell_pair& pair, const metric& measured, const comparer& compare) {
  const result* a = measured_result(pair.a, measured.name);
  const result* b = measured_result(pair.b, measured.name);
  diff_row row;
  row.experiment = (pair.a != nullptr ? pair.a : pair.b)->identity.experiment;
  row.cell = pair.key;
  row.measured = measured;
  row.is_unverified = pair.b != nullptr && pair.b->is_unverified();
  if (a != nullptr) row.a = a->total->value;
  if (b != nullptr) row.b = b->total->value;
  if (a == nullptr || b == nullptr) {
    judge_absence(row, a != nullptr ? pair.b : pair.a);
    return row;
  }
  const std::optional<double> factor = unit_factor(b->measured.unit, a->measured.unit);
  if (!factor) {
    row.note = fmt::format("b is {}, in another kind of unit", readable(*row.b, b->measured.unit));
    row.b.reset();
    if (row.measured.decides) row.outcome = verdict::not_compared;
    return row;
  }
  result converted{b->measured, b->total, transformed(b->rounds, [](const round_record& each) {
                     return round_record{each.round, each.value, {}};
                   })};
  converted.scale(*factor);
  converted.measured.unit = a->measured.unit;
  row.b = converted.total->value;
  compare(row, *a, converted,
          std::max(resolution_of(*pair.a, *a), resolution_of(*pair.b, *b) * *factor));
  row.note += modes_of("a", *a) + modes_of("b", converted);
  return row;
}

bool has_figures(const cell_record* cell) {
  return cell != nullptr && std::ranges::any_of(cell->results, [](const result& each) {
           return each.total.has_value();
         });
}

// One for each metric that either side has a figure for. A cell that is gone or new as a whole is
// listed only under the metrics that decide, or else under its first.
void add_rows(std::vector<diff_row>& rows, const cell_pair& pair, const comparer& compare) {
  std::set<std::string> seen;
  std::vector<const metric*> metrics;
  for (const cell_record* side : {pair.a, pair.b}) {
    if (side == nullptr) continue;
    for (const result& each : side->results) {
      if (each.total && seen.insert(each.measured.name).second) metrics.push_back(&each.measured);
    }
  }
  if (!metrics.empty() && (!has_figures(pair.a) || !has_figures(pair.b))) {
    const metric* first = metrics.front();
    std::erase_if(metrics, std::not_fn(&metric::decides));
    if (metrics.empty()) metrics = {first};
  }
  for (const metric* each : metrics) rows.push_back(row_for(pair, *each, compare));
}

std::string what_would_settle(const comparison& figures) {
  if (!figures.p)
    return fmt::format("needs at least {} rounds on each side", fewest_rounds_to_judge);
  if (*figures.p <= 0.05) return "could be chance among this many rows; measure it alone";
  if (figures.assumes_process_spread)
    return "`import --as-rounds` of three files or more may settle it";
  if (!figures.rounds_needed || *figures.rounds_needed > 1000)
    return "too near the margin for more rounds to settle";
  return fmt::format("about {:.0f} rounds would settle it", *figures.rounds_needed);
}

verdict verdict_of_change(const diff_row& row, bool same_target) {
  if (row.measured.better == direction::neither) return verdict::changed;
  const bool worse = row.figures.increased == (row.measured.better == direction::lower);
  if (same_target) return worse ? verdict::regressed : verdict::improved;
  return worse ? verdict::slower : verdict::faster;
}

void complete_note(diff_row& row) {
  if (row.is_small_change) row.note.insert(0, "a real change, but inside the margin");
  if (row.figures.within_ticks)
    row.note.insert(0, fmt::format("within {} ticks of the clock", ticks_of_no_change));
  if (row.figures.assumes_process_spread)
    row.note += fmt::format("; from one process, so {:.0f}% between processes is allowed for",
                            100 * spread_between_processes);
  if (row.note.starts_with("; ")) row.note.erase(0, 2);
}

std::vector<bool> discoveries_in(const std::vector<diff_row>& rows) {
  return discoveries(transformed(rows, [](const diff_row& row) { return row.figures.p; }));
}

void judge_and_sort(std::vector<diff_row>& rows, const std::vector<bool>& significant,
                    bool same_target) {
  const std::vector<bool> moved = discoveries(
      transformed(rows, [](const diff_row& row) { return row.figures.p_of_small_change; }));
  for (std::size_t i = 0; i < rows.size(); ++i) {
    diff_row& row = rows[i];
    if (significant[i]) {
      row.outcome = verdict_of_change(row, same_target);
    } else if (row.figures.within_margin) {
      row.outcome = verdict::equivalent;
      row.is_small_change = moved[i];
    } else if (row.outcome == verdict::inconclusive && !row.figures.within_ticks &&
               (row.figures.p || row.figures.rounds_needed)) {
      row.note.insert(0, what_would_settle(row.figures));
    }
    complete_note(row);
  }
  judge_counters(rows);
  name_moved_counters(rows);
  sort_worst_first(rows);
}

bool both_fail(const cell_pair& pair) {
  return pair.a != nullptr && pair.b != nullptr && is_failure(pair.a->status) &&
         is_failure(pair.b->status);
}

diff_row row_of_failures(const cell_record& after) {
  diff_row row;
  row.experiment = after.identity.experiment;
  row.cell = after.identity.key;
  row.measured = after.results.empty() ? metric{"", ""} : after.results.front().measured;
  row.outcome = verdict::broken;
  row.note = fmt::format("both sides fail; {}: {}", name_of(after.status), after.detail);
  return row;
}

// A figure that has taken another's place in its cell may be the same one, and slower.
void mark_replaced(std::vector<diff_row>& rows) {
  std::set<cell_name> have_lost;
  for (const diff_row& row : rows) {
    if (row.outcome == verdict::removed && row.measured.decides)
      have_lost.emplace(row.experiment, row.cell);
  }
  for (diff_row& row : rows) {
    if (row.outcome != verdict::added || !row.measured.decides ||
        !have_lost.contains({row.experiment, row.cell}))
      continue;
    row.outcome = verdict::not_compared;
    row.note = "a has no such figure, and has one that b lacks";
  }
}

std::vector<cell_pair> match_cells(const run_record& a, const run_record& b) {
  std::vector<cell_pair> pairs;
  std::map<std::tuple<std::string, std::string, std::string>, std::size_t> positions;
  for (const bool is_b : {false, true}) {
    for (const cell_record& each : (is_b ? b : a).cells) {
      const cell_identity& id = each.identity;
      const auto [found, is_new] =
          positions.try_emplace({id.experiment, id.plugin, id.key}, pairs.size());
      if (is_new) pairs.push_back({id.key});
      (is_b ? pairs[found->second].b : pairs[found->second].a) = &each;
    }
  }
  return pairs;
}

std::vector<diff_row> paired_rows(const cell_pair& pair, const paired_sides& sides) {
  std::vector<diff_row> rows;
  add_rows(rows, pair, [&](diff_row& row, const result& a, const result& b, double resolution) {
    if (sides.a->method != sides.b->method) {
      row.note = other_method;
      return;
    }
    row.figures = compare_within_run(
        a.rounds, b.rounds,
        {sides.b->measure.margin_of(row.measured.name, pair.b->identity.settings), resolution,
         summary_for(a, b)});
  });
  for (diff_row& row : rows) {
    // It is nearly always 0, and would hold every suite of benchmarks to the most rounds.
    if (row.measured.name == failed_benchmarks_metric && row.figures.within_margin)
      row.figures.counts_events = false;
    if (sides.metric.empty()) continue;
    // The rows of a table decide in place of their metric.
    row.measured.decides =
        fold(row.measured.name) == fold(sides.metric) ||
        (row.measured.decides && fold(whole_of(row.measured.name)) == fold(sides.metric));
  }
  return rows;
}

// Another tool's file may have too few rounds for a test, as Google Benchmark's has by default, and
// no more are to be had. They then count as the samples of one process.
result as_judged(const experiment_info& experiment, result each) {
  const std::vector<double> values = round_values(each.rounds);
  if (!experiment.plugin.empty() || values.size() >= fewest_rounds_to_judge ||
      !all_positive(values) || !each.measured.decides ||
      each.measured.better == direction::neither || variance_within_process(each))
    return each;
  each.rounds = {{1, mean(values), values}};
  each.total = summarise(each.rounds);
  allow_for_other_processes(*each.total, std::sqrt(variance(values)));
  return each;
}

bool is_weighed(const diff_row& row) {
  return row.measured.decides && row.figures.p;
}

fact_map comparable_facts(const run_record& run, const run_record& other) {
  fact_map facts = run.environment;
  facts.emplace("device", run.info.device);
  facts.emplace("power_mode", run.info.power_mode);
  facts["commit"] =
      run.info.git_commit.substr(0, 12) + (run.info.git_dirty.value_or(false) ? "+" : "");
  for (const experiment_info& each : run.experiments) {
    if (other.find_experiment(each.name) == nullptr) continue;
    facts["method of " + each.name] = std::to_string(each.method);
    if (each.text) facts["file of " + each.name] = uuid_of(*each.text).substr(0, 8);
    for (const kernel_file& file : each.files)
      facts[fmt::format("{} of {}", file.path, each.name)] = file.digest.substr(0, 8);
  }
  return facts;
}

}  // namespace

std::vector<diff_row> diff_runs(const run_record& a, const run_record& b,
                                std::optional<double> margin, const history_source& history) {
  const bool same_target = is_same_target(a, b);
  // Only a run that we measured has a seed.
  const bool on_one_gpu =
      same_target && a.info.seed && b.info.seed && a.environment.contains("compute_capability");
  std::vector<diff_row> rows;
  const std::vector<cell_pair> pairs = match_cells(a, b);
  for (const cell_pair& pair : pairs) {
    // A search expects some of its tries to fail, and another tool's file may be of one.
    if (both_fail(pair) && b.info.seed && b.info.kind != run_kind::tuning)
      rows.push_back(row_of_failures(*pair.b));
    add_rows(rows, pair,
             [&](diff_row& row, const result& before, const result& after, double resolution) {
               const experiment_info& experiment = *b.find_experiment(row.experiment);
               if (a.find_experiment(row.experiment)->method != experiment.method) {
                 row.note = other_method;
                 return;
               }
               row.figures =
                   compare_results(as_judged(experiment, before), as_judged(experiment, after),
                                   {margin.value_or(experiment.measure.margin_of(
                                        row.measured.name, pair.b->identity.settings)),
                                    resolution, summary_for(before, after)},
                                   history && same_target ? history(pair.b->identity, row.measured)
                                                          : values_by_version(),
                                   on_one_gpu);
             });
  }
  mark_replaced(rows);
  judge_and_sort(rows, discoveries_in(rows), same_target);
  name_moved_parts(rows, pairs);
  return rows;
}

std::vector<diff_row> diff_within_run(std::span<const cell_pair> pairs, double margin) {
  std::vector<diff_row> rows;
  for (const cell_pair& pair : pairs) {
    add_rows(rows, pair, [&](diff_row& row, const result& a, const result& b, double resolution) {
      row.figures = compare_within_run(a.rounds, b.rounds, {margin, resolution, summary_for(a, b)});
    });
  }
  judge_and_sort(rows, discoveries_in(rows), true);
  name_moved_parts(rows, pairs);
  return rows;
}

std::vector<comparison> weigh_pair(const cell_pair& pair, const paired_sides& sides) {
  std::vector<diff_row> rows = paired_rows(pair, sides);
  std::erase_if(rows, std::not_fn(is_weighed));
  return transformed(rows, &diff_row::figures);
}

std::vector<diff_row> diff_sides(std::span<const cell_pair> pairs,
                                 const std::function<paired_sides(const cell_pair&)>& sides_of) {
  std::vector<diff_row> rows;
  std::vector<bool> significant;
  for (const cell_pair& pair : pairs) {
    const paired_sides sides = sides_of(pair);
    const round_count_rule rule(sides.b->measure.rounds);
    const int rounds = pair.b->rounds_done;
    std::vector<diff_row> own = paired_rows(pair, sides);
    const auto weighed = static_cast<std::size_t>(std::ranges::count_if(own, is_weighed));
    for (diff_row& row : own) {
      const std::size_t tests = pairs.size() * (is_weighed(row) ? weighed : own.size());
      significant.push_back(rule.standing_of(row.figures, rounds, tests) == standing::changed);
      for (std::optional<double>* p : {&row.figures.p, &row.figures.p_of_small_change}) {
        if (*p) *p = rule.for_all_looks(**p, rounds);
      }
      rows.push_back(std::move(row));
    }
  }
  judge_and_sort(rows, significant, true);
  name_moved_parts(rows, pairs);
  return rows;
}

void sort_worst_first(std::vector<diff_row>& rows) {
  std::ranges::sort(rows, {}, [](const diff_row& row) {
    const double ratio = row.figures.ratio.value_or(0);
    return std::tuple(row.outcome, !row.is_small_change, !row.measured.decides,
                      ratio > 0 ? -std::abs(std::log(ratio)) : -HUGE_VAL,
                      std::tie(row.experiment, row.cell, row.measured.name));
  });
}

bool is_same_target(const run_record& a, const run_record& b) {
  return a.info.target == b.info.target && machine_difference(a.environment, b.environment).empty();
}

bool is_finding(const diff_row& row) {
  return row.outcome == verdict::broken || row.outcome == verdict::output_changed ||
         row.outcome == verdict::not_compared ||
         (row.outcome == verdict::regressed && row.measured.decides);
}

std::vector<environment_change> environment_changes(const run_record& a, const run_record& b) {
  fact_map before = comparable_facts(a, b);
  fact_map after = comparable_facts(b, a);
  for (const auto& fact : after) before.emplace(fact.first, "");
  std::vector<environment_change> changes;
  for (const auto& [key, value] : before) {
    if (!is_same_reading(key, value, after[key])) changes.push_back({key, value, after[key]});
  }
  return changes;
}

}  // namespace gpusweep
