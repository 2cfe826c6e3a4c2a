#include "analysis/change_detector.hpp"

#include <fmt/format.h>
#include <cmath>

#include "analysis/diff.hpp"
#include "analysis/statistics.hpp"
#include "analysis/summary.hpp"
#include "model/cell_outcome.hpp"
#include "model/conversion.hpp"
#include "model/part.hpp"

namespace gpusweep {
namespace {

constexpr double suspicious_p = 0.05;

std::string run_and_commit(const run_info& run) {
  return fmt::format("run {}{}", run.id,
                     run.git_commit.empty() ? "" : " (commit " + short_commit(run) + ")");
}

std::string between(const run_info& before, const run_info& after) {
  return fmt::format("between {} and {}", run_and_commit(before), run_and_commit(after));
}

change_record status_change(const cell_record& cell, change_verdict verdict, std::string note) {
  return {cell.identity.experiment, cell.identity.key, "", "", {}, {}, verdict, std::move(note)};
}

// A row or a benchmark that fails may just stop giving a figure, while the others go on.
std::vector<change_record> lost_parts(const cell_record& before, const cell_record& now,
                                      const std::string& when) {
  std::set<std::string_view> metrics;
  for (const result& each : now.results) metrics.insert(whole_of(each.measured.name));
  std::vector<change_record> lost;
  for (const result& each : before.results) {
    const metric& measured = each.measured;
    if (!each.total || !measured.decides || part_of(measured.name).empty() ||
        !metrics.contains(whole_of(measured.name)) || now.find(measured.name) != nullptr)
      continue;
    lost.push_back({now.identity.experiment,
                    now.identity.key,
                    measured.name,
                    measured.unit,
                    each.total->value,
                    {},
                    change_verdict::not_compared,
                    when + "; the cell no longer gives this figure"});
  }
  return lost;
}

change_verdict verdict_of(const metric& measured, bool rise) {
  if (measured.better == direction::neither) return change_verdict::changed;
  return rise == (measured.better == direction::lower) ? change_verdict::regressed
                                                       : change_verdict::improved;
}

bool has_long_history(const baseline& against) {
  return against.steady.size() >= fewest_runs_of_history;
}

bool has_had_no_events(const baseline& against) {
  return median(against.steady) == 0;
}

// The p of the hypothesis that the figure moved no further than the margin in that direction. The
// previous run may have been a lucky one, so the figure must stand out from any others too.
std::optional<double> p_of(const comparison& found, const result& figure, const baseline& against,
                           bool rise) {
  const double usual = median(against.steady);
  const double value = figure.total->value;
  const bool stands_out = (against.steady.size() == 1 && found.p) ||
                          (differ_by(usual, value, against.margin) && (value > usual) == rise);
  return stands_out && found.increased == rise ? found.p : 1;
}

// It rests on five runs or more, and so needs no repeat.
std::optional<change_record> late_change(const baseline& against, const metric& measured,
                                         change_record change) {
  const auto& late = against.late_change;
  if (!late) return std::nullopt;
  change.last_good_run = against.before_late_change;
  change.before = late->point.before;
  change.after = late->point.after;
  change.verdict = verdict_of(measured, change.after > change.before);
  change.note = fmt::format("{} since {}", late->cause.empty() ? "a step" : late->cause,
                            run_and_commit(*late->run));
  return change;
}

std::string throttling_of(const cell_record& cell) {
  const std::string cause = cell.throttle();
  return cause.empty() ? "" : fmt::format("; the device was throttled ({})", cause);
}

double size_of(const change_record& change) {
  const double ratio = change.ratio().value_or(0);
  return ratio > 0 ? std::abs(std::log(ratio)) : HUGE_VAL;
}

}  // namespace

change_detector::change_detector(const run_record& tonight, const past_source& past)
    : tonight_(&tonight), past_(&past) {
  for (const cell_record& cell : tonight.cells) {
    watch_status(cell, past.previous(cell.identity.experiment));
    for (const result& each : cell.results) {
      if (each.total && each.measured.decides) watch_figure(cell, each);
    }
  }
  for (const claim_record& claim : tonight.claims) watch_claim(claim);
}

const cell_record* change_detector::cell_in(const run_record* earlier,
                                            const cell_identity& cell) const {
  return earlier_cells_.try_emplace(earlier, earlier).first->second.find_cell(cell);
}

void change_detector::watch_status(const cell_record& cell, const run_record* previous) {
  const cell_record* before = cell_in(previous, cell.identity);
  const bool was_failing = past_->is_broken(cell.identity.experiment, cell.identity.key, "");
  const std::string when = before != nullptr && before->status != cell.status
                               ? between(previous->info, tonight_->info)
                               : "in " + run_and_commit(tonight_->info);
  const std::string note = fmt::format("{}; {}", when, status_and_detail(cell));
  if (is_failure(cell.status) && !was_failing) {
    // A timeout may be a hiccup of the machine. A wrong result never is.
    change_record broken = status_change(cell, change_verdict::broken, note);
    if (cell.status == cell_status::wrong_result) {
      certain_.push_back(std::move(broken));
    } else {
      suspects_.push_back({&cell, nullptr, {}, std::move(broken), {}});
    }
  } else if (cell.status == cell_status::ok && was_failing) {
    certain_.push_back(status_change(cell, change_verdict::fixed, when));
  } else if (cell.status == cell_status::unsupported && before != nullptr &&
             before->status == cell_status::ok) {
    certain_.push_back(status_change(cell, change_verdict::removed, note));
  }
  if (cell.status == cell_status::ok && before != nullptr && previous->info.is_judged) {
    std::ranges::move(lost_parts(*before, cell, between(previous->info, tonight_->info)),
                      std::back_inserter(certain_));
  }
}

void change_detector::watch_figure(const cell_record& cell, const result& figure) {
  const metric& measured = figure.measured;
  std::optional<baseline> against = baseline_of(past_->history(cell.identity, measured));
  if (!against) {
    newcomers_.push_back({{cell.identity.experiment, cell.identity.key}, measured.name});
    return;
  }

  const comparison found =
      against->cause.empty() ? compare(cell, figure, *against, {}) : comparison();
  double before = against->previous.value;
  double after = figure.total->value;
  if (has_long_history(*against)) {
    before = median(against->steady);
  } else if (found.p) {
    std::tie(before, after) = std::pair(found.a, found.b);  // as `diff` shows them
  }
  change_record change{cell.identity.experiment,
                       cell.identity.key,
                       measured.name,
                       measured.unit,
                       before,
                       after,
                       verdict_of(measured, after > before),
                       between(*against->previous.run, tonight_->info) + throttling_of(cell)};
  change.last_good_run = against->previous.run->id;
  if (!against->cause.empty()) {
    change.verdict = change_verdict::changed;
    change.note = against->cause;
    if (differ_by(before, after, against->margin) &&
        std::abs(after - before) > ticks_of_no_change * resolution_of(cell, figure))
      certain_.push_back(std::move(change));
    return;
  }
  const std::optional<change_record> late = late_change(*against, measured, change);
  const std::optional<double> p = p_of(found, figure, *against, after > before);
  const bool is_beyond_noise =
      against->previous.run->is_judged && differ_by(before, after, 3 * spread_between_processes);
  if (!p && is_beyond_noise && change.verdict == change_verdict::regressed && !late) {
    change.verdict = change_verdict::not_compared;
    change.note += fmt::format("; a test needs {} rounds in each run", fewest_rounds_to_judge);
    certain_.push_back(std::move(change));
    return;
  }
  // One night has too few rounds to show that an event is new, so the repeat must.
  const bool is_new_event = has_had_no_events(*against) && after != 0;
  if (p.value_or(1) >= suspicious_p && !is_new_event) {
    if (late) certain_.push_back(*late);
    return;
  }
  if (against->other_hardware) change.note += "; on other hardware than before";
  // A long history on many hosts has their differences in its variance. A short one doesn't.
  if (against->other_hardware && !has_long_history(*against))
    change.verdict = change_verdict::changed;
  suspects_.push_back(
      {&cell, &figure, std::move(*against), std::move(change), late, found.is_paired});
}

void change_detector::watch_claim(const claim_record& claim) {
  const bool was_failing = past_->is_broken(claim.experiment, claim.cell, claim.as_metric());
  if (claim.verdict != (was_failing ? claim_verdict::holds : claim_verdict::fails)) return;
  certain_.push_back(
      {claim.experiment,
       claim.cell,
       claim.as_metric(),
       claim.unit,
       {},
       claim.value,
       was_failing ? change_verdict::fixed : change_verdict::broken,
       fmt::format("in {}; it must be {}", run_and_commit(tonight_->info), claim.bound)});
}

comparison change_detector::compare(const cell_record& cell, const result& figure,
                                    const baseline& against, std::optional<look> looked) const {
  circumstances known{
      against.margin, resolution_of(cell, figure), figure.measured.summary, relation::history, {},
      looked};
  if (has_long_history(against)) return judge_rounds(against.steady, figure, known);
  const run_record& run = past_->run(against.previous.run->id);
  const cell_record* before = cell_in(&run, cell.identity);
  const result* previous = before != nullptr ? before->find(figure.measured.name) : nullptr;
  if (previous == nullptr || previous->rounds.empty()) return {};
  known.resolution = std::max(known.resolution, resolution_of(*before, *previous));
  known.summary = std::max(known.summary, previous->measured.summary);
  known.sides = relation_of(run, *tonight_);
  known.earlier_runs = {against.earlier};
  return judge_rounds(*previous, figure, known);
}

std::set<cell_name> change_detector::suspects() const {
  std::set<cell_name> cells;
  for (const suspect& each : suspects_) cells.emplace(each.change.experiment, each.change.cell);
  return cells;
}

bool change_detector::suspects_rare_event(const std::string& experiment) const {
  return std::ranges::any_of(suspects_, [&](const suspect& each) {
    return each.figure != nullptr && each.change.experiment == experiment &&
           has_had_no_events(each.against);
  });
}

std::vector<comparison> change_detector::weigh(const cell_record& again, int most_rounds) const {
  std::vector<comparison> all;
  for (const suspect& each : suspects_) {
    if (each.figure == nullptr || !each.change.is_about(again.identity)) continue;
    const result* found = again.find(each.change.metric);
    if (found == nullptr) continue;
    // It hasn't been stored, so it needn't be in the unit of its series.
    result fresh = *found;
    if (!convert_to(fresh, each.change.unit)) continue;
    // What pairing has shown may not show without it, so it stays open until the rounds pair again.
    const bool must_wait = each.is_paired && fresh.rounds.size() < each.figure->rounds.size();
    all.push_back(must_wait
                      ? comparison()
                      : compare(again, fresh, each.against, look{again.rounds_done, most_rounds}));
  }
  return all;
}

// Gives the p of the repeated figure. If there is no such figure, it sets the change's verdict
// itself.
std::optional<double> change_detector::weigh_repeat(const suspect& each, const cell_record* again,
                                                    const run_record* repeat,
                                                    change_record& change) const {
  const result* fresh = again != nullptr ? again->find(change.metric) : nullptr;
  if (fresh != nullptr && fresh->total && fresh->measured.unit == change.unit) {
    const look last{again->rounds_done, repeat->find_experiment(change.experiment)->measure.rounds};
    const comparison found = compare(*again, *fresh, each.against, last);
    return p_of(found, *fresh, each.against, change.after > change.before).value_or(1);
  }
  if (each.figure != nullptr || (again != nullptr && again->status == cell_status::ok)) {
    const bool is_still_in_doubt = change.verdict == change_verdict::regressed &&
                                   again != nullptr && is_failure(again->status);
    change.verdict = is_still_in_doubt ? change_verdict::not_compared : change_verdict::unconfirmed;
    change.note += again != nullptr ? "; when repeated: " + status_and_detail(*again)
                                    : "; it couldn't be repeated";
  }
  return std::nullopt;
}

std::vector<change_record> change_detector::conclude(const run_record* repeat) const {
  const cell_index repeated(repeat);
  std::vector<change_record> changes = transformed(suspects_, &suspect::change);
  std::vector<std::optional<double>> p_values(suspects_.size());
  for (std::size_t i = 0; i < changes.size(); ++i) {
    const cell_record* again = repeated.find_cell(suspects_[i].cell->identity);
    p_values[i] = weigh_repeat(suspects_[i], again, repeat, changes[i]);
    if (suspects_[i].figure == nullptr && repeat != nullptr && again != nullptr &&
        again->status == cell_status::ok)
      changes[i].last_good_run = repeat->info.id;
  }
  const std::vector<bool> confirmed = discoveries(p_values);
  for (std::size_t i = 0; i < changes.size(); ++i) {
    change_record& change = changes[i];
    if (repeat != nullptr && p_values[i]) {
      if (!confirmed[i]) change.verdict = change_verdict::unconfirmed;
      change.note += fmt::format("; run {} {}", repeat->info.id,
                                 confirmed[i] ? "confirms it" : "doesn't confirm it");
    }
    if (change.verdict == change_verdict::unconfirmed && suspects_[i].late)
      change = *suspects_[i].late;
  }
  changes.insert(changes.end(), certain_.begin(), certain_.end());
  std::ranges::sort(changes, {}, [](const change_record& each) {
    return std::tuple(each.verdict, -size_of(each),
                      std::tie(each.experiment, each.cell, each.metric, each.note));
  });
  return changes;
}

}  // namespace gpusweep
