#include "analysis/history/change_detector.hpp"

#include <fmt/format.h>
#include <cmath>
#include <utility>

#include "analysis/judge/diff.hpp"
#include "analysis/judge/same_summary.hpp"
#include "analysis/judge/slow_executions.hpp"
#include "analysis/statistics.hpp"
#include "analysis/summary.hpp"
#include "model/conversion.hpp"
#include "model/results/cell_outcome.hpp"
#include "model/results/part.hpp"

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
  if (rise == (measured.better == direction::lower)) return change_verdict::regressed;
  return measured.is_direction_guessed() ? change_verdict::not_compared : change_verdict::improved;
}

// What its verdict, or a position, adds to the note of a change.
std::string remark_on(change_verdict verdict, const comparison& found) {
  if (verdict == change_verdict::not_compared) return fmt::format("; {}", guessed_direction_note);
  return found.position.empty() ? "" : fmt::format("; {}", position_note(found));
}

bool may_be_worse(const change_record& change) {
  return change.verdict == change_verdict::regressed ||
         change.verdict == change_verdict::not_compared;
}

bool has_long_history(const baseline& against) {
  return against.steady.size() >= fewest_runs_of_history;
}

bool has_had_no_events(const baseline& against) {
  return median(against.steady) == 0;
}

// One night has too few rounds to show that an event is new, or that one of many positions is
// worse.
bool needs_repeat_to_show(const comparison& found, const baseline& against, double tonight) {
  return !found.position.empty() || (has_had_no_events(against) && tonight != 0);
}

// History keeps only a run's median, so positions are held against one earlier run's. If that was
// a lucky one, they are first brought to the usual level.
result at_usual_level(result previous, const baseline& against) {
  const double factor = ratio_between(against.previous.value, median(against.steady)).value_or(1);
  if ((factor > 1) == (previous.measured.better == direction::lower)) previous.scale(factor);
  return previous;
}

// The p of the hypothesis that the figure moved no further than the margin in that direction. The
// previous run may have been a lucky one, so the figure must stand out from any others too.
std::optional<double> p_of(const comparison& found, const result& figure, const baseline& against,
                           bool rise) {
  const double usual = median(against.steady);
  const double value = figure.total->value;
  const bool stands_out = !found.position.empty() || (against.steady.size() == 1 && found.p) ||
                          (differ_by(usual, value, against.margin) && (value > usual) == rise);
  return stands_out && found.increased == rise ? found.p : 1;
}

baseline with_only(const history_point& run, baseline against) {
  against.first = against.previous = run;
  against.steady = {run.value};
  return against;
}

// A night or two may have had the change, and by chance no slow execution.
const run_info& last_good_run(const baseline& against, const comparison& found) {
  constexpr std::ptrdiff_t lucky_nights = 2;
  const auto previous =
      against.nights_in_doubt > 0
          ? against.recent.end() - 1
          : std::ranges::find(against.recent, against.previous.run, &history_point::run);
  if (!found.counts_slow_executions || previous == against.recent.end())
    return *against.previous.run;
  return *(previous - std::min(lucky_nights, previous - against.recent.begin()))->run;
}

// It rests on five runs or more, and so needs no repeat.
std::optional<change_record> late_change(const baseline& against, const metric& measured,
                                         change_record change,
                                         const std::optional<change_record>& otherwise) {
  const auto& late = against.late_change;
  if (!late) return otherwise;
  change.last_good_run = against.before_late_change.back().run->id;
  change.before = late->point.before;
  change.after = late->point.after;
  change.verdict = verdict_of(measured, change.after > change.before);
  change.note = fmt::format("{} since {}", late->cause.empty() ? "a step" : late->cause,
                            run_and_commit(*late->run)) +
                remark_on(change.verdict, {});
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

  const std::optional<change_record> of_summary = follow_summary(cell, figure, *against);
  drop_step_between_modes(cell, figure, *against);
  const comparison found = first_look(cell, figure, *against);
  const run_info& good = last_good_run(*against, found);
  double before = against->previous.value;
  double after = figure.total->value;
  if (has_long_history(*against) && found.position.empty()) {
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
                       between(good, tonight_->info) + throttling_of(cell)};
  change.note += remark_on(change.verdict, found);
  change.last_good_run = good.id;
  if (!against->cause.empty()) {
    change.verdict = change_verdict::changed;
    change.note = against->cause;
    if (differ_by(before, after, against->margin) &&
        std::abs(after - before) > ticks_of_no_change * resolution_of(cell, figure))
      certain_.push_back(std::move(change));
    return;
  }
  const std::optional<change_record> late = late_change(*against, measured, change, of_summary);
  const std::optional<double> p = p_of(found, figure, *against, after > before);
  const bool is_beyond_noise =
      against->previous.run->is_judged && differ_by(before, after, 3 * spread_between_processes);
  if (!p && is_beyond_noise && may_be_worse(change) && !late) {
    change.verdict = change_verdict::not_compared;
    change.note += fmt::format("; a test needs {} rounds in each run", fewest_rounds_to_judge);
    certain_.push_back(std::move(change));
    return;
  }
  const bool seems_worse =
      p.value_or(1) < suspicious_p && change.verdict == change_verdict::regressed;
  if (!found.other_count.empty() && !seems_worse) {
    change.verdict = change_verdict::not_compared;
    change.note = between(*against->previous.run, tonight_->info) + "; " + found.other_count;
    certain_.push_back(std::move(change));
    return;
  }
  if (p.value_or(1) >= suspicious_p && !needs_repeat_to_show(found, *against, after)) {
    if (late) certain_.push_back(*late);
    return;
  }
  if (against->other_hardware) change.note += "; on other hardware than before";
  // A long history on many hosts has their differences in its variance. A short one doesn't.
  if (against->other_hardware && !has_long_history(*against))
    change.verdict = change_verdict::changed;
  if (!against->recent_rounds) against->recent_rounds = rounds_in(against->recent, cell, figure);
  suspects_.push_back({&cell, &figure, std::move(*against), std::move(change), late,
                       found.is_paired, found.counts_slow_executions});
}

// The figure's rounds in all those runs together. None if they have none.
std::optional<judged_side> change_detector::rounds_in(std::span<const history_point> runs,
                                                      const cell_record& cell,
                                                      const result& figure) const {
  judged_side all(std::vector<double>{});
  for (const history_point& point : runs) {
    const cell_record* before = cell_in(&past_->run(point.run->id), cell.identity);
    const result* then = before != nullptr ? before->find(figure.measured.name) : nullptr;
    if (then == nullptr || !then->total) continue;
    const judged_side own(*then, *before);
    std::ranges::copy(own.values, std::back_inserter(all.values));
    std::ranges::copy(own.by_execution, std::back_inserter(all.by_execution));
  }
  if (all.by_execution.size() != all.values.size()) all.by_execution.clear();
  return all.values.empty() ? std::nullopt : std::optional(std::move(all));
}

// Slow executions that a repeat didn't confirm must not come to pass for the usual ones. So the
// recent runs end before the first such night, and those nights count against the cell.
void change_detector::read_rounds_before_doubt(const cell_record& cell, const result& figure,
                                               baseline& against) const {
  const auto was_in_doubt = [&](const history_point& night) {
    if (night.verdict != change_verdict::unconfirmed) return false;
    const std::optional<judged_side> own = rounds_in({&night, 1}, cell, figure);
    return own && has_slow_executions(*own, figure.measured.better, against.margin);
  };
  std::vector<history_point>& recent = against.recent;
  const std::vector<history_point>& older = against.before_recent;
  // Fewer nights may well have had no slow execution by chance.
  constexpr std::ptrdiff_t fewest_nights = 3;
  const auto kept =
      std::clamp<std::ptrdiff_t>(fewest_nights - std::ssize(older), 0, std::ssize(recent));
  const auto onset = std::find_if(recent.begin() + kept, recent.end(), was_in_doubt);
  const auto missing = std::min(recent.end() - onset, std::ssize(older));
  against.nights_in_doubt = static_cast<int>(std::count_if(onset, recent.end(), was_in_doubt));
  recent.erase(onset, recent.end());
  recent.insert(recent.begin(), older.end() - missing, older.end());
  against.recent_rounds = rounds_in(recent, cell, figure);
}

// The medians of a cell with two modes may stay in one for some nights, and then in the other.
void change_detector::drop_step_between_modes(const cell_record& cell, const result& figure,
                                              baseline& against) const {
  // The step was chosen among all those that the history might have had.
  constexpr double p_of_step = 0.001;
  if (!against.late_change) return;
  const auto last =
      std::ranges::find(against.recent, against.before_late_change.back().run, &history_point::run);
  const auto first = last != against.recent.end() ? last + 1 : against.recent.begin();
  const auto before = rounds_in(against.before_late_change, cell, figure);
  auto since = rounds_in({first, against.recent.end()}, cell, figure);
  if (!before || !since) return;
  std::ranges::copy(round_values(figure.rounds), std::back_inserter(since->values));
  if (p_of_other_mix(before->values, since->values,
                     {.margin = against.margin, .better = figure.measured.better}) > p_of_step)
    against.late_change.reset();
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

std::optional<result> change_detector::restated_previous(const cell_record& cell,
                                                         const result& figure,
                                                         const baseline& against) const {
  const cell_record* before = cell_in(&past_->run(against.previous.run->id), cell.identity);
  const result* previous = before != nullptr ? before->find(figure.measured.name) : nullptr;
  if (previous == nullptr) return std::nullopt;
  return summarised_anew(*before, *previous, figure.measured.summary);
}

// The history has figures of the former `summary`, so only the previous run's samples can be held
// against tonight. Gives the change that starts a new baseline if nothing else does.
std::optional<change_record> change_detector::follow_summary(const cell_record& cell,
                                                             const result& figure,
                                                             baseline& against) const {
  if (!against.cause.empty()) return std::nullopt;
  const std::optional<result> restated = restated_previous(cell, figure, against);
  const std::string cause =
      fmt::format("its summary is now the {}", name_of(figure.measured.summary));
  if (lacks_samples(restated)) {
    against.cause = cause;
    return std::nullopt;
  }
  history_point previous = against.previous;
  if (!restated || !restated->total ||
      !differ_by(previous.value, restated->total->value, against.margin / 5))
    return std::nullopt;
  const double stored = std::exchange(previous.value, restated->total->value);
  against = with_only(previous, against);
  against.earlier.clear();
  against.recent.clear();
  against.late_change.reset();
  const metric& measured = figure.measured;
  return change_record{
      cell.identity.experiment, cell.identity.key,       measured.name, measured.unit, stored,
      figure.total->value,      change_verdict::changed, cause};
}

// Fewer than half of the rounds may have worsened, which a history of medians doesn't show. Their
// own rounds then decide, but one run may have been lucky, so the first steady run must show it
// too.
std::optional<comparison> change_detector::hidden_worsening(const cell_record& cell,
                                                            const result& figure,
                                                            baseline& against) const {
  if (against.steady.size() < 2 || has_had_no_events(against)) return std::nullopt;
  const bool rise = figure.measured.better == direction::lower;
  const auto since = [&](const history_point& run) -> std::optional<comparison> {
    // The point's own value may have been adjusted to a cycle.
    const cell_record* before = cell_in(&past_->run(run.run->id), cell.identity);
    const result* then = before != nullptr ? before->find(figure.measured.name) : nullptr;
    if (then == nullptr || !then->total) return std::nullopt;
    const comparison found = compare(cell, figure, with_only(run, against), {});
    const double shown =
        found.a * ratio_between(then->total->value, figure.total->value).value_or(1);
    const bool is_hidden = found.p.value_or(1) < suspicious_p && found.increased == rise &&
                           (found.b > shown) == rise && differ_by(shown, found.b, against.margin);
    return is_hidden ? std::optional(found) : std::nullopt;
  };
  std::optional<comparison> found = since(against.previous);
  if (!found || !since(against.first)) return std::nullopt;
  against = with_only(against.previous, against);
  return found;
}

comparison change_detector::compare(const cell_record& cell, const result& figure,
                                    const baseline& against, std::optional<look> looked) const {
  circumstances known{
      against.margin, resolution_of(cell, figure), figure.measured.summary, relation::history, {},
      looked,         figure.measured.better};
  if (against.recent_rounds) known.recent_runs = &*against.recent_rounds;
  known.nights_in_doubt = against.nights_in_doubt;
  if (has_long_history(against) && !figure.measured.is_printed())
    return judge_rounds(against.steady, {figure, cell}, known);
  const run_record& run = past_->run(against.previous.run->id);
  const cell_record* before = cell_in(&run, cell.identity);
  const result* previous = before != nullptr ? before->find(figure.measured.name) : nullptr;
  const std::optional<result> restated = restated_previous(cell, figure, against);
  if (restated) previous = &*restated;
  judged_side past(against.steady);
  if (!has_long_history(against)) {
    if (previous == nullptr || previous->rounds.empty()) return {};
    past = *previous;
    known.resolution = std::max(known.resolution, resolution_of(*before, *previous));
    known.summary = std::max(known.summary, previous->measured.summary);
    known.sides = relation_of(run, *tonight_);
    known.earlier_runs = {against.earlier};
  }
  const result usual = previous != nullptr ? at_usual_level(*previous, against) : result();
  past.printed = usual.rounds;
  if (previous != nullptr) past.executions = judged_side(*previous, *before).executions;
  return judge_rounds(past, {figure, cell}, known);
}

// A position may have worsened by too little for any one night. That shows against the first of the
// steady runs, which then takes the previous one's place.
comparison change_detector::first_look(const cell_record& cell, const result& figure,
                                       baseline& against) const {
  if (!against.cause.empty()) return {};
  if (has_slow_executions({figure, cell}, figure.measured.better, against.margin))
    read_rounds_before_doubt(cell, figure, against);
  comparison found = compare(cell, figure, against, {});
  const double of_medians = p_of(found, figure, against, found.increased).value_or(1);
  if (of_medians >= suspicious_p && found.position.empty() &&
      figure.measured.better != direction::neither) {
    if (std::optional<comparison> hidden = hidden_worsening(cell, figure, against)) return *hidden;
  }
  if (!figure.measured.is_printed() || !found.position.empty() ||
      against.first.run == against.previous.run)
    return found;
  baseline older = against;
  older.previous = against.first;
  comparison since_first = compare(cell, figure, older, {});
  if (since_first.position.empty()) return found;
  against = std::move(older);
  return since_first;
}

std::set<cell_name> change_detector::suspects() const {
  std::set<cell_name> cells;
  for (const suspect& each : suspects_) cells.emplace(each.change.experiment, each.change.cell);
  return cells;
}

bool change_detector::suspects_rare_event(const std::string& experiment) const {
  return std::ranges::any_of(suspects_, [&](const suspect& each) {
    return each.figure != nullptr && each.change.experiment == experiment &&
           (each.has_slow_executions || has_had_no_events(each.against));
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

// None if the repeat has no such figure.
std::optional<comparison> change_detector::compare_repeat(const suspect& each,
                                                          const cell_record* again,
                                                          const run_record* repeat) const {
  const change_record& change = each.change;
  const result* fresh = again != nullptr ? again->find(change.metric) : nullptr;
  if (fresh == nullptr || !fresh->total || fresh->measured.unit != change.unit) return std::nullopt;
  const look last{again->rounds_done, repeat->find_experiment(change.experiment)->measure.rounds};
  return compare(*again, *fresh, each.against, last);
}

std::set<figure_name> change_detector::slow_again(const run_record& repeat) const {
  const cell_index repeated(&repeat);
  std::set<figure_name> all;
  for (const suspect& each : suspects_) {
    if (each.change.verdict != change_verdict::regressed) continue;
    const auto found = compare_repeat(each, repeated.find_cell(each.cell->identity), &repeat);
    if (!found) continue;
    if (each.has_slow_executions ? found->counts_slow_executions
                                 : each.against.follows_unconfirmed && found->has_worsened &&
                                       std::abs(found->shift) > found->margin)
      all.insert({{each.change.experiment, each.change.cell}, each.change.metric});
  }
  return all;
}

// Gives the p of the repeated figure. If there is no such figure, it sets the change's verdict
// itself.
std::optional<double> change_detector::weigh_repeat(const suspect& each, const cell_record* again,
                                                    const run_record* repeat,
                                                    change_record& change) const {
  if (const std::optional<comparison> found = compare_repeat(each, again, repeat))
    return p_of(*found, *again->find(change.metric), each.against, change.after > change.before)
        .value_or(1);
  if (each.figure != nullptr || (again != nullptr && again->status == cell_status::ok)) {
    const bool is_still_in_doubt =
        may_be_worse(change) && again != nullptr && is_failure(again->status);
    change.verdict = is_still_in_doubt ? change_verdict::not_compared : change_verdict::unconfirmed;
    change.note += again != nullptr ? "; when repeated: " + status_and_detail(*again)
                                    : "; it couldn't be repeated";
  }
  return std::nullopt;
}

// A suspect that the repeat didn't confirm may have to be reported all the same.
void change_detector::keep_in_doubt(const suspect& each, const cell_record* again,
                                    const run_record* repeat, change_record& change) const {
  if (each.late) {
    change = *each.late;
  } else if (each.has_slow_executions &&
             compare_repeat(each, again, repeat).value_or(comparison()).is_far_worse) {
    change.verdict = change_verdict::not_compared;
    change.note +=
        fmt::format("; on {} nights {}", each.against.nights_in_doubt + 1, far_worse_note);
  }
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
    if (change.verdict == change_verdict::unconfirmed)
      keep_in_doubt(suspects_[i], repeated.find_cell(suspects_[i].cell->identity), repeat, change);
  }
  changes.insert(changes.end(), certain_.begin(), certain_.end());
  std::ranges::sort(changes, {}, [](const change_record& each) {
    return std::tuple(each.verdict, -size_of(each),
                      std::tie(each.experiment, each.cell, each.metric, each.note));
  });
  return changes;
}

}  // namespace gpusweep
