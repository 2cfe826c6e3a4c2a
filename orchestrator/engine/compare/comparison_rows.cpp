#include "engine/compare/comparison_rows.hpp"

#include <fmt/format.h>

#include "analysis/judge/untraced.hpp"
#include "model/output_baseline.hpp"
#include "model/readable.hpp"
#include "model/results/cell_outcome.hpp"

namespace gpusweep {
namespace {

using row_list = std::vector<diff_row>;

bool has_run(const std::optional<measured_side>& one) {
  return one && one->cell.status == cell_status::ok;
}

diff_row row_of(const measured_pair& pair, verdict outcome, std::string note) {
  const planned_pair& plan = *pair.plan;
  diff_row row =
      row_of_cell(plan.name, (plan.b.of ? plan.b : plan.a).of.get(), outcome, std::move(note));
  const auto figure = [&](const std::optional<measured_side>& one) -> std::optional<double> {
    const result* found = has_run(one) ? one->cell.find(row.measured.name) : nullptr;
    if (found == nullptr || !found->total || found->measured.unit != row.measured.unit) return {};
    return found->total->value;
  };
  row.a = figure(pair.a);
  row.b = figure(pair.b);
  row.is_unverified = pair.b && pair.b->cell.is_unverified();
  return row;
}

// Only one side has a figure, which the user may have meant.
void mark_one_sided(diff_row& row, verdict if_allowed, const comparison_settings& settings) {
  row.is_one_sided = !settings.allows_one_sided;
  row.outcome = settings.allows_one_sided ? if_allowed : verdict::not_compared;
}

diff_row one_sided(const measured_pair& pair, verdict if_allowed, const std::string& cause,
                   const comparison_settings& settings) {
  diff_row row = row_of(pair, if_allowed, cause);
  mark_one_sided(row, if_allowed, settings);
  return row;
}

// For a pair whose sides can't both be weighed.
diff_row row_by_status(const measured_pair& pair, const comparison_settings& settings) {
  const cell_record& after = pair.b->cell;
  const bool base_fails = pair.a && is_failure(pair.a->cell.status);
  if (is_failure(after.status))
    return row_of(pair, verdict::broken,
                  (base_fails ? "both sides fail; " : "") + status_and_detail(after));
  if (after.status != cell_status::ok) {
    return has_run(pair.a)
               ? one_sided(pair, verdict::removed, "b is " + status_and_detail(after), settings)
               : row_of(pair, verdict::unsupported, after.detail);
  }
  if (!pair.a) return one_sided(pair, verdict::added, pair.plan->a.obstacle, settings);
  if (has_run(pair.a))
    return one_sided(pair, verdict::added, "the plugin's method has changed", settings);
  const bool is_repair = base_fails && !pair.plan->a.is_borrowed;
  return one_sided(pair, is_repair ? verdict::fixed : verdict::added,
                   "a gives " + status_and_detail(pair.a->cell), settings);
}

bool can_be_weighed(const measured_pair& pair) {
  return has_run(pair.a) && has_run(pair.b) &&
         pair.a->experiment->method == pair.b->experiment->method;
}

// A figure may have been renamed and slowed, or be missing because its benchmark failed.
void mark_unmatched(row_list& rows, const measured_pair& pair,
                    const comparison_settings& settings) {
  const auto any_deciding = [&](auto&& test) {
    return std::ranges::any_of(rows, [&](const diff_row& row) {
      return row.measured.decides && row.measured.name != failed_benchmarks_metric && test(row);
    });
  };
  const bool has_lost = any_deciding([](const diff_row& row) { return !row.b; });
  const bool has_compared = any_deciding([](const diff_row& row) { return row.a && row.b; });
  if (settings.metric.empty() && !any_deciding([](const diff_row&) { return true; }))
    rows.push_back(row_of(pair, verdict::not_compared, "it has no figure that decides"));
  const manifest& plugin = *pair.plan->b.of->plugin;
  for (diff_row& row : rows) {
    if (!row.measured.decides || (row.a && row.b)) continue;
    const bool is_asked_for =
        plugin.describe_metric(row.measured.name).has_value() || plugin.subject->has_open_metrics();
    if (row.b ? !has_lost && has_compared : !is_asked_for && has_compared) continue;
    if (row.note.empty()) row.note = fmt::format("{} has no such figure", row.b ? 'a' : 'b');
    mark_one_sided(row, row.b ? verdict::added : verdict::removed, settings);
  }
}

void mark_untraced(row_list& rows, const measured_pair& pair, const comparison_settings& settings) {
  const metric* before =
      untraced_metric(*pair.plan->a.of->plugin, pair.a->experiment->measure, pair.a->cell);
  const metric* after =
      untraced_metric(*pair.plan->b.of->plugin, pair.b->experiment->measure, pair.b->cell);
  const metric* lacking = after != nullptr ? after : before;
  if (lacking == nullptr || (!settings.metric.empty() && fold(settings.metric) != lacking->name))
    return;
  const auto row = std::ranges::find(rows, lacking->name,
                                     [](const diff_row& each) { return each.measured.name; });
  if (row != rows.end()) {
    row->note = fmt::format("{} couldn't be traced", row->b ? 'a' : 'b');
    mark_one_sided(*row, row->b ? verdict::added : verdict::removed, settings);
  } else if (after != nullptr) {
    diff_row& made = rows.emplace_back(
        row_of_cell(pair.plan->name, nullptr, verdict::not_compared,
                    "its kernels couldn't be traced on this target; the run's warning says why"));
    made.measured = *lacking;
  }
}

void mark_blind(row_list& rows, const std::string& blind_spot) {
  for (diff_row& row : rows) {
    if (blind_spot.empty() || !row.measured.decides || is_finding(row)) continue;
    row.outcome = verdict::not_compared;
    row.note = blind_spot;
  }
}

// Outputs that were held against the base's count as verified. If that couldn't be done, only a
// check of the cell's own stands in for it.
void add_outputs(row_list& rows, const measured_pair& pair, const claim_record& found) {
  if (!has_run(pair.a) || !has_run(pair.b)) return;
  if (found.verdict == claim_verdict::inconclusive) {
    if (!pair.b->cell.is_unverified()) return;
    mark_blind(rows, fmt::format("its outputs can't be compared, since {}; give it a `check`, or "
                                 "pass --allow-output-change",
                                 found.note));
    return;
  }
  for (diff_row& row : rows) {
    row.is_unverified = row.is_unverified && found.verdict == claim_verdict::not_applicable;
    if (row.is_unverified && row.measured.decides && row.note.empty())
      row.note = "its outputs weren't compared: " + found.note;
  }
  if (found.verdict != claim_verdict::fails) return;
  diff_row row = row_of_cell(pair.plan->name, nullptr, verdict::output_changed, found.note);
  row.measured = {"outputs", "", direction::neither, true};
  row.breaks_claim = true;
  rows.push_back(std::move(row));
}

void add_claims(row_list& rows, const measured_pair& pair) {
  for (const claim_record& each : pair.b->claims) {
    if (each.claim == same_outputs_claim) {
      add_outputs(rows, pair, each);
      continue;
    }
    const bool fails = each.verdict == claim_verdict::fails;
    if (!fails && (each.verdict != claim_verdict::inconclusive || !has_run(pair.b))) continue;
    const auto fails_alike = [&](const claim_record& before) {
      return before.claim == each.claim && before.verdict == claim_verdict::fails;
    };
    const bool failed_before = pair.a && std::ranges::any_of(pair.a->claims, fails_alike);
    diff_row row =
        row_of_cell(pair.plan->name, nullptr, fails ? verdict::broken : verdict::inconclusive,
                    fmt::format("it must be {}{}{}", each.bound,
                                failed_before ? ", and fails on both sides" : "",
                                each.note.empty() ? "" : "; " + each.note));
    row.measured = {each.as_metric(), each.unit, direction::neither, true};
    row.b = each.value;
    row.breaks_claim = fails && !failed_before;
    rows.push_back(std::move(row));
  }
}

// A parameter that has another value in a successor, and that may be a size for all that is said.
std::string possible_size(const planned_pair& dropped, const planned_pair& successor) {
  for (const setting_ptr& each : successor.b.which.settings) {
    const setting* before = dropped.a.which.find(each->name);
    if (before != nullptr && before->text != each->text && !successor.b.of->tune &&
        !successor.b.of->plugin->parameter_named(each->name).role)
      return each->name;
  }
  return "";
}

// A row may be about one position, so only its change compares with another's.
void keep_better(std::map<std::string, diff_row>& best, const diff_row& row) {
  const auto worsening = [](const diff_row& of) {
    return (of.b.value_or(0) - of.a.value_or(0)) *
           (of.measured.better == direction::higher ? -1 : 1);
  };
  diff_row& known = best.try_emplace(row.measured.name, row).first->second;
  if (worsening(row) < worsening(known)) known = row;
}

// The file may have slowed the cell while it gave it new parameters or values. Then even the best
// of the cells that took its place is worse.
row_list against_successors(const measured_pair& dropped,
                            const std::map<cell_name, measured_pair>& pairs,
                            const comparison_settings& settings) {
  std::map<std::string, diff_row> best;
  const auto& [experiment_name, key] = dropped.plan->name;
  for (const std::string& successor : dropped.plan->successors) {
    const auto next = pairs.find({experiment_name, successor});
    if (!has_run(dropped.a) || next == pairs.end() || !has_run(next->second.b)) continue;
    const measured_side& after = *next->second.b;
    const std::string size = possible_size(*dropped.plan, *next->second.plan);
    const std::array one{cell_pair{key, &dropped.a->cell, &after.cell}};
    const double margin = std::max(after.experiment->measure.margin, measure_settings().margin);
    for (diff_row& row :
         diff_cells(one, {.margin = margin, .allows_other_counts = settings.allows_one_sided})) {
      if (!row.measured.decides || !row.figures.p) continue;
      const std::string cause = is_finding(row) && !row.note.empty() ? "; " + row.note : "";
      row.note =
          fmt::format("b is {}, the best of the cells that took its place", successor) + cause;
      if (!size.empty() && row.outcome == verdict::regressed) {
        row.note += fmt::format("; give {} a `role`, since it may be a size", size);
        mark_one_sided(row, verdict::removed, settings);
      }
      keep_better(best, row);
    }
  }
  // A candidate would have won by the objective alone.
  if (const cell_version& before = dropped.plan->a; before.is_candidate) {
    const std::string& objective = before.of->tune->goal.objective.name;
    if (best.contains(objective))
      std::erase_if(best, [&](const auto& each) { return each.first != objective; });
  }
  row_list rows = transformed(best, [](const auto& each) { return each.second; });
  for (diff_row& row : rows) {
    if (!is_finding(row)) row.outcome = verdict::removed;
  }
  if (rows.empty()) rows.push_back(row_of(dropped, verdict::removed, ""));
  return rows;
}

std::map<cell_name, row_list> weighed_rows(const std::map<cell_name, measured_pair>& pairs,
                                           const comparison_settings& settings) {
  std::vector<cell_pair> cells;
  for (const auto& [name, pair] : pairs) {
    if (can_be_weighed(pair))
      cells.push_back(
          {name.second, &pair.a->cell, &pair.b->cell, pair.a->experiment, pair.b->experiment});
  }
  std::map<cell_name, row_list> by_cell;
  const diff_terms terms{.is_sequential = true,
                         .metric = settings.metric,
                         .allows_other_counts = settings.allows_one_sided};
  for (diff_row& row : diff_cells(cells, terms))
    by_cell[{row.experiment, row.cell}].push_back(std::move(row));
  const auto has_metric = [](const auto& each) {
    return std::ranges::any_of(each.second,
                               [](const diff_row& row) { return row.measured.decides; });
  };
  if (!settings.metric.empty() && !cells.empty() && std::ranges::none_of(by_cell, has_metric))
    throw input_error("no cell has a figure called " + json_quote(settings.metric));
  return by_cell;
}

}  // namespace

std::vector<diff_row> judge_pairs(const std::map<cell_name, measured_pair>& pairs,
                                  const comparison_settings& settings) {
  std::map<cell_name, row_list> by_cell = weighed_rows(pairs, settings);
  row_list all;
  for (const auto& [name, pair] : pairs) {
    if (pair.plan->only_stands_in) continue;
    row_list& rows = by_cell[name];
    if (!pair.b) {
      rows = against_successors(pair, pairs, settings);
    } else if (can_be_weighed(pair)) {
      mark_unmatched(rows, pair, settings);
      mark_untraced(rows, pair, settings);
      mark_blind(rows, pair.plan->blind_spot);
    } else {
      rows = {row_by_status(pair, settings)};
    }
    if (pair.b) add_claims(rows, pair);
    for (diff_row& row : rows) {
      row.was_retried = !pair.earlier_failure.empty() && row.measured.decides;
      if (row.was_retried) row.note += (row.note.empty() ? "" : "; ") + pair.earlier_failure;
    }
    std::ranges::move(rows, std::back_inserter(all));
  }
  return all;
}

}  // namespace gpusweep
