#include "analysis/diff.hpp"

#include <fmt/format.h>
#include <cmath>
#include <set>
#include <tuple>

#include "analysis/sensor_facts.hpp"
#include "analysis/summary.hpp"
#include "base/uuid.hpp"

namespace gpusweep {
namespace {

using comparer = std::function<void(diff_row&, const result& a, const result& b)>;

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

diff_row row_for(const cell_pair& pair, const metric& measured, const comparer& compare) {
  const result* a = measured_result(pair.a, measured.name);
  const result* b = measured_result(pair.b, measured.name);
  diff_row row;
  row.experiment = (pair.a != nullptr ? pair.a : pair.b)->identity.experiment;
  row.cell = pair.key;
  row.measured = measured;
  if (a != nullptr) row.a = a->total->value;
  if (b != nullptr) row.b = b->total->value;
  if (a == nullptr || b == nullptr) {
    judge_absence(row, a != nullptr ? pair.b : pair.a);
  } else if (a->measured.unit != b->measured.unit) {
    row.note = fmt::format("b is in {}", b->measured.unit);
  } else {
    compare(row, *a, *b);
  }
  return row;
}

// One for each metric that either side has a figure for.
void add_rows(std::vector<diff_row>& rows, const cell_pair& pair, const comparer& compare) {
  std::set<std::string> seen;
  for (const cell_record* side : {pair.a, pair.b}) {
    if (side == nullptr) continue;
    for (const result& each : side->results) {
      if (each.total && seen.insert(each.measured.name).second)
        rows.push_back(row_for(pair, each.measured, compare));
    }
  }
}

std::string what_would_settle(const comparison& figures) {
  if (!figures.p)
    return fmt::format("needs at least {} rounds on each side", fewest_rounds_to_judge);
  if (*figures.p <= 0.05) return "could be chance among this many rows; measure it alone";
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

void judge_and_sort(std::vector<diff_row>& rows, bool same_target) {
  const auto p_values = transformed(rows, [](const diff_row& row) { return row.figures.p; });
  const std::vector<bool> significant = discoveries(p_values);
  for (std::size_t i = 0; i < rows.size(); ++i) {
    diff_row& row = rows[i];
    if (significant[i]) {
      row.outcome = verdict_of_change(row, same_target);
    } else if (row.figures.within_margin) {
      row.outcome = verdict::equivalent;
    } else if (row.outcome == verdict::inconclusive && row.note.empty()) {
      row.note = what_would_settle(row.figures);
    }
  }
  std::ranges::sort(rows, {}, [](const diff_row& row) {
    const double ratio = row.figures.ratio.value_or(0);
    return std::tuple(row.outcome, !row.measured.decides,
                      ratio > 0 ? -std::abs(std::log(ratio)) : -HUGE_VAL,
                      std::tie(row.experiment, row.cell, row.measured.name));
  });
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
  const bool same_target = a.info.target == b.info.target;
  std::vector<diff_row> rows;
  for (const cell_pair& pair : match_cells(a, b)) {
    add_rows(rows, pair, [&](diff_row& row, const result& before, const result& after) {
      const experiment_info& experiment = *b.find_experiment(row.experiment);
      if (a.find_experiment(row.experiment)->method != experiment.method) {
        row.note = "the plugin's method changed, so the figures don't compare";
        return;
      }
      row.figures = compare_runs(
          round_values(before.rounds), round_values(after.rounds),
          margin.value_or(experiment.measure.margin_of(row.measured.name)),
          history && same_target ? history(pair.b->identity, row.measured) : std::vector<double>());
    });
  }
  judge_and_sort(rows, same_target);
  return rows;
}

std::vector<diff_row> diff_within_run(std::span<const cell_pair> pairs, double margin) {
  std::vector<diff_row> rows;
  for (const cell_pair& pair : pairs) {
    add_rows(rows, pair, [&](diff_row& row, const result& a, const result& b) {
      row.figures = compare_within_run(a.rounds, b.rounds, margin);
    });
  }
  judge_and_sort(rows, true);
  return rows;
}

bool is_finding(const diff_row& row) {
  return row.outcome == verdict::broken ||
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
