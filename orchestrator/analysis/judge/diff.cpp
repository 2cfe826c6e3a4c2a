#include "analysis/judge/diff.hpp"

#include <fmt/format.h>
#include <cmath>
#include <set>
#include <tuple>
#include <utility>

#include "analysis/judge/moved_counters.hpp"
#include "analysis/judge/moved_parts.hpp"
#include "analysis/judge/round_count_rule.hpp"
#include "analysis/judge/same_summary.hpp"
#include "analysis/sensor_facts.hpp"
#include "analysis/statistics.hpp"
#include "analysis/summary.hpp"
#include "base/units.hpp"
#include "base/uuid.hpp"
#include "model/readable.hpp"
#include "model/results/part.hpp"

namespace gpusweep {
namespace {

const result* measured_result(const cell_record* cell, const std::string& name) {
  const result* found = cell != nullptr ? cell->find(name) : nullptr;
  return found != nullptr && found->total ? found : nullptr;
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

// Both results are in one unit.
void weigh_row(diff_row& row, const cell_pair& pair, const result& a, const result& b,
               double resolution, const diff_terms& terms) {
  static const experiment_info unknown;
  const experiment_info& of_b = pair.of_b != nullptr ? *pair.of_b : unknown;
  if (pair.of_a != nullptr && pair.of_a->method != of_b.method) {
    row.note = "the plugin's method changed, so the figures don't compare";
    return;
  }
  circumstances known{terms.margin
                          ? *terms.margin
                          : of_b.measure.margin_of(row.measured.name, pair.b->identity.settings),
                      resolution, std::max(a.measured.summary, b.measured.summary), terms.sides};
  known.better = row.measured.better;
  if (terms.history) known.earlier_runs = terms.history(pair.b->identity, row.measured);
  if (terms.is_sequential) known.looked = look{pair.b->rounds_done, of_b.measure.rounds};
  row.figures =
      terms.sides == relation::one_run
          ? judge_rounds({a, *pair.a}, {b, *pair.b}, known)
          : judge_rounds({as_judged(of_b, a), *pair.a}, {as_judged(of_b, b), *pair.b}, known);
  if (terms.allows_other_counts || !terms.is_same_target) row.figures.other_count.clear();
  row.a = row.figures.a;
  row.b = row.figures.b;
  // It is nearly always 0, and would hold every suite of benchmarks to the most rounds.
  if (row.measured.name == failed_benchmarks_metric && row.figures.within_margin)
    row.figures.counts_events = false;
}

diff_row row_for(const cell_pair& pair, const metric& measured, const diff_terms& terms) {
  const result* a = measured_result(pair.a, measured.name);
  const result* b = measured_result(pair.b, measured.name);
  diff_row row;
  row.experiment = (pair.a != nullptr ? pair.a : pair.b)->identity.experiment;
  row.cell = pair.key;
  row.measured = measured;
  // The rows of a table decide in place of their metric.
  if (!terms.metric.empty()) {
    row.measured.decides =
        fold(measured.name) == fold(terms.metric) ||
        (measured.decides && fold(whole_of(measured.name)) == fold(terms.metric));
  }
  row.is_unverified = pair.b != nullptr && pair.b->is_unverified();
  if (a != nullptr) row.a = a->total->value;
  if (b != nullptr) row.b = b->total->value;
  if (a == nullptr || b == nullptr) {
    judge_absence(row, a != nullptr ? pair.b : pair.a);
    return row;
  }
  // The later side says how a figure is judged, unless it is another tool's.
  if (measured.is_direction_guessed() || !pair.b->identity.plugin.empty()) {
    row.measured.better = b->measured.better;
    row.measured.origin = b->measured.origin;
  }
  const std::optional<double> factor = unit_factor(b->measured.unit, a->measured.unit);
  if (!factor) {
    row.note = fmt::format("b is {}, in another kind of unit", readable(*row.b, b->measured.unit));
    row.b.reset();
    if (measured.decides) row.outcome = verdict::not_compared;
    return row;
  }
  const std::optional<result> before = summarised_anew(*pair.a, *a, b->measured.summary);
  const std::optional<result> after = summarised_anew(*pair.b, *b, b->measured.summary);
  if (before) a = &*before;
  result converted = after.value_or(*b);
  converted.scale(*factor);
  converted.measured.unit = a->measured.unit;
  row.b = converted.total->value;
  if (lacks_samples(before) != lacks_samples(after)) {
    row.note = "the metric's summary changed, so the figures don't compare";
    return row;
  }
  weigh_row(row, pair, *a, converted,
            std::max(resolution_of(*pair.a, *a), resolution_of(*pair.b, *b) * *factor), terms);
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
std::vector<diff_row> rows_of(const cell_pair& pair, const diff_terms& terms) {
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
  return transformed(metrics, [&](const metric* each) { return row_for(pair, *each, terms); });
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

// A change must not pass where nothing has told whether it is for the worse.
void require_direction(diff_row& row, const cell_record& after) {
  if (row.outcome == verdict::improved && row.measured.is_direction_guessed()) {
    row.note.insert(0, guessed_direction_note);
  } else if (row.outcome == verdict::changed && after.identity.plugin.empty() &&
             direction_of(row.measured.unit) == direction::neither) {
    row.note.insert(0, "its unit doesn't tell whether less is better; give it a column `_better`");
  } else {
    return;
  }
  row.outcome = verdict::not_compared;
}

void require_same_count(diff_row& row) {
  if (row.figures.other_count.empty() || !row.measured.decides || is_finding(row)) return;
  row.outcome = verdict::not_compared;
  row.is_small_change = false;
  row.note = row.figures.other_count;
}

void complete_note(diff_row& row) {
  if (row.is_small_change) row.note.insert(0, "a real change, but inside the margin");
  if (row.figures.within_ticks)
    row.note.insert(0, fmt::format("within {} ticks of the clock", ticks_of_no_change));
  if (!row.figures.position.empty()) {
    const bool needs_gap = !row.note.empty() && !row.note.starts_with("; ");
    row.note.insert(0, position_note(row.figures) + (needs_gap ? "; " : ""));
  }
  if (row.figures.assumes_process_spread)
    row.note += fmt::format("; from one process, so {:.0f}% between processes is allowed for",
                            100 * spread_between_processes);
  if (row.note.starts_with("; ")) row.note.erase(0, 2);
}

bool is_weighed(const diff_row& row) {
  return row.measured.decides && row.figures.p;
}

// In the order of the pairs. Cells that are decided one by one can't wait for the others' p values,
// so they share the chance of a false alarm evenly.
std::vector<diff_row> judged_rows(std::span<const cell_pair> pairs, const diff_terms& terms) {
  std::vector<diff_row> rows;
  std::vector<const cell_pair*> pair_of;
  std::vector<bool> significant;
  for (const cell_pair& pair : pairs) {
    std::vector<diff_row> own = rows_of(pair, terms);
    const auto weighed = static_cast<std::size_t>(std::ranges::count_if(own, is_weighed));
    for (diff_row& row : own) {
      const std::size_t tests = pairs.size() * (is_weighed(row) ? weighed : own.size());
      significant.push_back(round_count_rule::shows_change(row.figures, tests));
      rows.push_back(std::move(row));
      pair_of.push_back(&pair);
    }
  }
  if (!terms.is_sequential)
    significant = discoveries(transformed(rows, [](const diff_row& row) { return row.figures.p; }));
  const std::vector<bool> moved = discoveries(
      transformed(rows, [](const diff_row& row) { return row.figures.p_of_small_change; }));
  for (std::size_t i = 0; i < rows.size(); ++i) {
    diff_row& row = rows[i];
    if (significant[i]) {
      row.outcome = verdict_of_change(row, terms.is_same_target);
      if (row.measured.decides && terms.is_same_target) require_direction(row, *pair_of[i]->b);
    } else if (row.figures.is_far_worse && row.measured.decides) {
      row.outcome = verdict::not_compared;
      row.note.insert(0, fmt::format("{}; give it more --rounds", far_worse_note));
    } else if (row.figures.within_margin) {
      row.outcome = verdict::equivalent;
      row.is_small_change = moved[i];
    } else if (row.outcome == verdict::inconclusive && !row.figures.within_ticks &&
               (row.figures.p || row.figures.rounds_needed)) {
      row.note.insert(0, what_would_settle(row.figures));
    }
    require_same_count(row);
    complete_note(row);
  }
  judge_counters(rows);
  name_moved_counters(rows);
  name_moved_parts(rows, pairs);
  return rows;
}

// A file tells the judge less than the database does, so it may get another verdict.
void note_what_exports_lack(std::vector<diff_row>& rows, std::span<const cell_pair> pairs,
                            diff_terms terms) {
  std::vector<verdict> outcomes = transformed(rows, &diff_row::outcome);
  const auto judge_again = [&](bool comparison::* used, std::string_view what) {
    if (std::ranges::none_of(rows, used, &diff_row::figures)) return;
    const std::vector<diff_row> again = judged_rows(pairs, terms);
    for (std::size_t i = 0; i < rows.size(); ++i) {
      if (std::exchange(outcomes[i], again[i].outcome) != again[i].outcome)
        rows[i].note +=
            fmt::format("{}this verdict rests on {}", rows[i].note.empty() ? "" : "; ", what);
    }
  };
  terms.history = nullptr;
  judge_again(&comparison::uses_earlier_runs,
              "how earlier runs vary, which an export doesn't tell");
  terms.sides = relation::separate_runs;
  judge_again(&comparison::is_paired, "pairing the rounds, which a CSV export doesn't allow");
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

// A program's wall time decides until it has a figure of its own, and so is all that can judge the
// change that adds the first.
void let_wall_time_decide(std::vector<diff_row>& rows) {
  std::set<cell_name> had_own;
  std::set<cell_name> has_own;
  for (const diff_row& row : rows) {
    if (row.measured.decides) (row.a ? had_own : has_own).emplace(row.experiment, row.cell);
  }
  for (diff_row& row : rows) {
    const cell_name cell{row.experiment, row.cell};
    if (row.measured.name == "wall_time" && has_own.contains(cell) && !had_own.contains(cell))
      row.measured.decides = true;
  }
}

// A CSV export of a run that we measured has no seed, and no rows for a cell that failed.
void mark_lost_in_export(std::vector<diff_row>& rows, std::span<const cell_pair> pairs,
                         const run_info& b) {
  if (b.seed || b.source != run_source::measured) return;
  std::set<cell_name> lost;
  for (const cell_pair& each : pairs) {
    if (each.b == nullptr && !each.a->identity.plugin.empty())
      lost.emplace(each.a->identity.experiment, each.key);
  }
  for (diff_row& row : rows) {
    if (row.outcome != verdict::removed || !lost.contains({row.experiment, row.cell})) continue;
    row.outcome = verdict::not_compared;
    row.note = "b lacks this cell, and a CSV export doesn't tell whether it failed";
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
      if (is_new)
        pairs.push_back({id.key, nullptr, nullptr, a.find_experiment(id.experiment),
                         b.find_experiment(id.experiment)});
      (is_b ? pairs[found->second].b : pairs[found->second].a) = &each;
    }
  }
  return pairs;
}

fact_map comparable_facts(const run_record& run, const run_record& other) {
  fact_map facts = run.environment;
  facts.emplace("device", run.info.device);
  facts.emplace("power_mode", run.info.power_mode);
  facts["commit"] =
      run.info.git_commit.substr(0, 12) + (run.info.git_dirty.value_or(false) ? "+" : "");
  for (const experiment_info& each : run.experiments) {
    const experiment_info* twin = other.find_experiment(each.name);
    if (twin == nullptr) continue;
    if (each.measure.sampling.is_brief && twin->measure.sampling.is_brief)
      facts["sampling of " + each.name] = each.measure.sampling.text();
    facts["method of " + each.name] = std::to_string(each.method);
    if (each.text) facts["file of " + each.name] = uuid_of(*each.text).substr(0, 8);
    for (const kernel_file& file : each.files)
      facts[fmt::format("{} of {}", file.path, each.name)] = file.digest.substr(0, 8);
  }
  return facts;
}

}  // namespace

std::vector<diff_row> diff_cells(std::span<const cell_pair> pairs, const diff_terms& terms) {
  std::vector<diff_row> rows = judged_rows(pairs, terms);
  sort_worst_first(rows);
  return rows;
}

std::vector<diff_row> diff_runs(const run_record& a, const run_record& b,
                                std::optional<double> margin, const history_source& history) {
  const diff_terms terms{.sides = relation_of(a, b),
                         .is_same_target = is_same_target(a, b),
                         .margin = margin,
                         .history = is_same_target(a, b) ? history : nullptr};
  const std::vector<cell_pair> pairs = match_cells(a, b);
  std::vector<diff_row> rows = judged_rows(pairs, terms);
  note_what_exports_lack(rows, pairs, terms);
  for (const cell_pair& pair : pairs) {
    // A search expects some of its tries to fail, and another tool's file may be of one.
    if (both_fail(pair) && b.info.seed && b.info.kind != run_kind::tuning)
      rows.push_back(row_of_failures(*pair.b));
  }
  let_wall_time_decide(rows);
  mark_replaced(rows);
  if (terms.is_same_target) mark_lost_in_export(rows, pairs, b.info);
  sort_worst_first(rows);
  return rows;
}

std::vector<comparison> weigh_pair(const cell_pair& pair, const diff_terms& terms) {
  std::vector<diff_row> rows = rows_of(pair, terms);
  std::erase_if(rows, std::not_fn(is_weighed));
  return transformed(rows, &diff_row::figures);
}

relation relation_of(const run_record& a, const run_record& b) {
  // Only a run that we measured has a seed.
  const bool on_one_gpu = is_same_target(a, b) && a.info.seed && b.info.seed &&
                          a.environment.contains("compute_capability");
  return on_one_gpu ? relation::one_gpu : relation::separate_runs;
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
