#include "analysis/judge/comparison.hpp"

#include <fmt/format.h>
#include <array>
#include <cmath>

#include "analysis/judge/executions.hpp"
#include "analysis/judge/figure_counts.hpp"
#include "analysis/judge/positions.hpp"
#include "analysis/judge/round_count_rule.hpp"
#include "analysis/judge/slow_executions.hpp"
#include "analysis/statistics.hpp"
#include "analysis/summary.hpp"
#include "base/units.hpp"

namespace gpusweep {
namespace {

constexpr double false_discovery_rate = 0.05;

// The spread between processes was measured on 40 of them.
constexpr double freedom_of_process_spread = 39;
constexpr double exactly_known = 1e6;  // degrees of freedom

// Pairing must take away four fifths of the variance. So many rounds that have nothing in common do
// that about once in a hundred times.
constexpr std::size_t fewest_rounds_to_pair = 10;
constexpr double least_gain_of_pairing = 5;

// Of the mean variance of a printed metric's positions.
constexpr double least_share_of_noise = 0.25;

// A position that seems worse costs only further rounds, so little is asked of it.
constexpr double evident_p = 0.05;

bool is_mostly_zero(std::span<const double> values) {
  return 2 * std::ranges::count(values, 0.0) >= std::ssize(values);
}

// The scale on which a test is made.
class scale {
 public:
  scale(std::span<const double> a, std::span<const double> b, const circumstances& known)
      : counts_events_(is_mostly_zero(a) || is_mostly_zero(b)),
        by_mean_(counts_events_ || known.summary == metric_summary::mean),
        in_logs_(!by_mean_ && all_positive(a) && all_positive(b)),
        base_(centre_of({a.begin(), a.end()}).centre),
        margin_(in_logs_ ? std::log1p(known.margin) : known.margin * std::abs(base_)),
        tick_(known.resolution / (in_logs_ ? std::min(base_, median({b.begin(), b.end()})) : 1)) {}

  // Trimming would drop a rare event along with the stray rounds.
  [[nodiscard]] centre_estimate centre_of(std::vector<double> values) const {
    return by_mean_ ? centre_estimate{mean(values), variance_of_mean(values)}
                    : trimmed_mean(std::move(values));
  }

  [[nodiscard]] bool counts_events() const { return counts_events_; }
  [[nodiscard]] double margin() const { return margin_; }
  [[nodiscard]] double ticks(double count) const {
    return in_logs_ ? std::log1p(count * tick_) : count * tick_;
  }
  [[nodiscard]] bool is_logarithmic() const { return in_logs_; }

  [[nodiscard]] bool admits(std::span<const double> values) const {
    return !in_logs_ || all_positive(values);
  }

  [[nodiscard]] std::vector<double> of(std::span<const double> values) const {
    return in_logs_ ? logarithms(values) : std::vector(values.begin(), values.end());
  }

  // Going by way of their median keeps the figure of equal values exact.
  [[nodiscard]] double figure_at(double centre, const std::vector<double>& values) const {
    if (!in_logs_) return centre;
    const double near = median(values);
    return near * std::exp(centre - std::log(near));
  }

  [[nodiscard]] std::optional<double> ratio_at(double difference) const {
    if (in_logs_) return ratio_between(1, std::exp(difference));
    return difference == 0 ? 1 : ratio_between(base_, base_ + difference);
  }

 private:
  bool counts_events_;
  bool by_mean_;
  bool in_logs_;
  double base_;
  double margin_;
  double tick_;
};

// Of the difference between two runs. From successive differences, so that neither a step nor a
// spike in the history inflates it.
std::optional<variance_part> run_to_run(const values_by_version& history, const scale& on) {
  std::vector<double> steps;
  for (const std::vector<double>& version : history) {
    if (!on.admits(version)) return std::nullopt;
    const std::vector<double> values = on.of(version);
    for (std::size_t i = 1; i < values.size(); ++i)
      steps.push_back(std::abs(values[i] - values[i - 1]));
  }
  if (steps.size() + 1 < fewest_runs_of_history) return std::nullopt;
  const double deviation = normal_consistency * median(steps);
  // A median uses the data about half as well as a mean does.
  return variance_part{deviation * deviation, static_cast<double>(steps.size()) / 2};
}

comparison ratio_only(std::span<const double> a, std::span<const double> b, metric_summary taken) {
  comparison result;
  result.a = typical_of(a, taken);
  result.b = typical_of(b, taken);
  result.increased = result.b > result.a;
  result.ratio = result.a == result.b ? 1 : ratio_between(result.a, result.b);
  result.rounds_needed = fewest_rounds_to_judge;
  return result;
}

struct difference {
  double a;  // each side's own centre
  double b;
  double estimate;
  variance_part sampling;  // shrinks with more rounds
  variance_part fixed;     // doesn't
  std::size_t rounds;
  bool is_paired = false;
};

std::optional<double> rounds_needed(const difference& found, double margin) {
  const double room = std::pow((std::abs(found.estimate) - margin) / 2.1, 2) - found.fixed.variance;
  if (room <= 0) return std::nullopt;
  const auto rounds = static_cast<double>(found.rounds);
  return std::max(rounds + 1, std::ceil(rounds * found.sampling.variance / room));
}

comparison test(difference found, const scale& on) {
  // Each side may be off by up to half a tick, however well its rounds agree.
  const double tick = on.ticks(1);
  found.fixed = found.fixed + variance_part{tick * tick / 6, exactly_known};
  const variance_part total = found.sampling + found.fixed;
  const double error = std::sqrt(total.variance);
  const double half = std::max(tick, error > 0 ? t_critical(total.degrees_of_freedom) * error : 0);
  const double size = std::abs(found.estimate);
  const double too_fine = on.ticks(ticks_of_no_change);
  const double margin = std::max(on.margin(), too_fine);

  comparison result;
  result.p = two_sided_p(size - margin, total);
  result.p_of_small_change = two_sided_p(size - std::max(on.margin() / 5, too_fine), total);
  result.shift = found.estimate;
  result.margin = margin;
  result.noise = total;
  result.increased = found.estimate > 0;
  result.is_paired = found.is_paired;
  result.counts_events = on.counts_events();
  result.within_margin = size + half <= margin;
  result.within_ticks = size > on.margin() && size <= too_fine;
  result.rounds_needed = rounds_needed(found, margin);
  result.ratio = on.ratio_at(found.estimate);
  result.ci_high = result.ratio ? on.ratio_at(found.estimate + half) : std::nullopt;
  if (result.ci_high) result.ci_low = on.ratio_at(found.estimate - half).value_or(0);
  return result;
}

// A t prediction interval. A run that is noisier than the history widens it.
difference from_history(const judged_side& history, const judged_side& run, const scale& on) {
  std::vector<double> before = on.of(history.values);
  if (!on.counts_events()) remove_spikes(before);
  const centre_estimate after = on.centre_of(on.of(run.values));
  const variance_part level = variance_of_mean(before);
  const variance_part usual{variance(before), level.degrees_of_freedom};
  const variance_part noise =
      after.noise.variance > usual.variance
          ? after.noise + level
          : variance_part{usual.variance + level.variance, usual.degrees_of_freedom};
  return {mean(before), after.centre, after.centre - mean(before), {}, noise, run.values.size()};
}

// Where the looks have given b further rounds, those have no partners.
bool can_pair(const judged_side& a, const judged_side& b, const circumstances& known) {
  if (known.sides == relation::one_run)
    return a.values.size() == b.values.size() && a.rounds == b.rounds;
  return known.sides == relation::one_gpu && a.rounds.size() >= fewest_rounds_to_pair &&
         std::ranges::mismatch(a.rounds, b.rounds).in1 == a.rounds.end() &&
         (known.looked || a.rounds.size() == b.rounds.size());
}

// Yuen's test. None if a side has too few rounds.
std::optional<difference> between_rounds(const judged_side& a, const judged_side& b,
                                         const circumstances& known, const scale& on) {
  difference found{0, 0, 0, {}, {}, std::min(a.values.size(), b.values.size())};
  for (const auto& [each, centre] : {std::pair(&a, &found.a), std::pair(&b, &found.b)}) {
    centre_estimate own = on.centre_of(on.of(each->values));
    if (each->within_process && on.is_logarithmic() && known.sides != relation::one_run) {
      own.noise = {*each->within_process, exactly_known};
      found.fixed = {found.fixed.variance + std::pow(spread_between_processes, 2),
                     freedom_of_process_spread};
    } else if (each->values.size() < fewest_rounds_to_judge) {
      return std::nullopt;
    }
    *centre = own.centre;
    found.sampling = found.sampling + own.noise;
  }
  found.estimate = found.b - found.a;
  if (!can_pair(a, b, known)) return found;

  std::vector<double> shifts = on.of(a.values);
  std::ranges::transform(on.of(b.values), shifts, shifts.begin(), std::minus());
  const centre_estimate paired = on.centre_of(shifts);
  if (known.sides == relation::one_gpu &&
      least_gain_of_pairing * paired.noise.variance >= found.sampling.variance)
    return found;
  return difference{found.a, found.b, paired.centre, paired.noise, found.fixed, found.rounds, true};
}

// The difference between two sides, before it is tested.
struct weighing {
  weighing(judged_side of_a, judged_side of_b, const circumstances& known)
      : a(std::move(of_a)),
        b(std::move(of_b)),
        on(a.values, b.values, known),
        found(known.sides == relation::history ? from_history(a, b, on)
                                               : between_rounds(a, b, known, on)),
        drift(found ? run_to_run(known.earlier_runs, on) : std::nullopt) {
    if (found && drift) found->fixed = *drift;
  }

  judged_side a;
  judged_side b;
  scale on;
  std::optional<difference> found;
  std::optional<variance_part> drift;
};

comparison conclusion_of(const weighing& sides, const circumstances& known) {
  const auto& [a, b, on, found, drift] = sides;
  if (!found) return ratio_only(a.values, b.values, known.summary);
  comparison result = test(*found, on);
  result.a = on.figure_at(found->a, a.values);
  // Pairs trim other rounds than each side would by itself, so b is a with their change.
  result.b = on.figure_at(found->b + (found->estimate - (found->b - found->a)), b.values);
  result.uses_earlier_runs = drift.has_value();
  result.assumes_process_spread = !drift && (a.within_process || b.within_process);
  if (known.looked) {
    const round_count_rule rule(known.looked->most_rounds);
    for (std::optional<double>* p : {&result.p, &result.p_of_small_change})
      *p = rule.for_all_looks(p->value_or(1), known.looked->rounds);
  }
  return result;
}

// Among many positions, some have rounds that agree by chance, above all where figures are printed
// with few digits. So none counts as far steadier than the others on its scale.
void share_noise(std::span<weighing> positions) {
  std::array<std::vector<double>, 2> variances;
  double freedom = 1;
  for (const weighing& each : positions) {
    if (!each.found) return;
    variances.at(each.on.is_logarithmic() ? 1 : 0).push_back(each.found->sampling.variance);
    freedom = std::max(freedom, each.found->sampling.degrees_of_freedom);
  }
  const auto usual = transformed(variances, [](auto& all) { return all.empty() ? 0 : mean(all); });
  for (weighing& each : positions) {
    const double least = least_share_of_noise * usual.at(each.on.is_logarithmic() ? 1 : 0);
    if (each.found && each.found->sampling.variance < least)
      each.found->sampling = {least, freedom};
  }
}

// The mean has no others to go by, so the rounds that were trimmed stand in for them.
void keep_trimmed_noise(weighing& sides) {
  if (!sides.found) return;
  const variance_part untrimmed =
      variance_of_mean(sides.on.of(sides.a.values)) + variance_of_mean(sides.on.of(sides.b.values));
  variance_part& own = sides.found->sampling;
  own.variance = std::max(own.variance, least_share_of_noise * untrimmed.variance);
}

// It is worse by more than the margin, and among so many tests hardly by chance. Few rounds can
// show that much, since it takes their variance as known.
bool is_evidently_worse(const weighing& sides, direction better, double tests) {
  if (!sides.found) return false;
  const double worsening = sides.found->estimate * (better == direction::lower ? 1 : -1);
  const variance_part noise{sides.found->sampling.variance + sides.found->fixed.variance,
                            exactly_known};
  return worsening > sides.on.margin() && two_sided_p(worsening, noise) * tests <= evident_p;
}

// Of those that are evidently worse, the one that shows it best. The mean has half the chance of a
// false alarm, and the other positions share the rest. Only a worsening counts, so together they
// take the half of a two-sided test's chance that the median spends on improvements.
std::optional<comparison> worst_position(const judged_side& a, const judged_side& b,
                                         circumstances known) {
  std::vector<position> positions = positions_of(a, b);
  if (positions.empty()) return std::nullopt;
  if (auto total =
          known.better == direction::lower ? total_of_more_times(a, b) : harmonic_means_of(a, b))
    positions.push_back(std::move(*total));
  if (known.sides == relation::history) {
    known.sides = relation::separate_runs;
    known.earlier_runs = {a.values};
  }
  known.summary = metric_summary::median;
  std::vector<weighing> all;
  for (const position& each : positions) {
    std::pair<judged_side, judged_side> sides(each.a, each.b);
    sides.first.rounds = a.rounds;
    sides.second.rounds = b.rounds;
    all.emplace_back(std::move(sides.first), std::move(sides.second), known);
  }
  keep_trimmed_noise(all.front());
  if (!positions.back().may_be_rows) keep_trimmed_noise(all.back());
  share_noise(std::span(all).subspan(1));

  std::optional<comparison> worst;
  double least_p = 1;
  const auto rank = [](const comparison& each) { return std::pair(each.p, -std::abs(each.shift)); };
  for (std::size_t i = 0; i < all.size(); ++i) {
    const double tests = 2 * static_cast<double>(i == 0 ? 1 : all.size() - 1);
    if (!is_evidently_worse(all[i], known.better, tests)) continue;
    comparison found = conclusion_of(all[i], known);
    least_p = std::min(least_p, found.p.value_or(1) * tests);
    found.position = positions[i].name;
    found.may_be_rows = positions[i].may_be_rows;
    // One figure says more about the change than the mean does.
    if (!worst || worst->position == positions.front().name || rank(found) < rank(*worst))
      worst = std::move(found);
  }
  if (worst) worst->p = least_p;
  return worst;
}

// Whether the position's interval lies beyond the median's worsening by more than the margin.
bool stands_apart(const comparison& one, const comparison& whole, double margin) {
  if (!whole.ratio || !one.ci_low || !one.ci_high) return false;
  return one.increased ? *one.ci_low > *whole.ratio * (1 + margin)
                       : *one.ci_high * (1 + margin) < *whole.ratio;
}

// The median's comparison, unless a position is worse than that shows.
comparison with_positions(comparison whole, const judged_side& a, const judged_side& b,
                          const circumstances& known) {
  std::optional<comparison> worst = worst_position(a, b, known);
  if (!worst) return whole;
  if (whole.increased != worst->increased || std::abs(whole.shift) <= whole.margin) return *worst;
  whole.p = worst->p = std::min(whole.p, worst->p);
  return stands_apart(*worst, whole, known.margin) ? *worst : whole;
}

}  // namespace

judged_side::judged_side(const result& measured)
    : values(round_values(measured.rounds)),
      rounds(transformed(measured.rounds, &round_record::round)),
      within_process(variance_within_process(measured)) {
  if (measured.measured.is_printed()) printed = measured.rounds;
}

judged_side::judged_side(const result& measured, const cell_record& cell) : judged_side(measured) {
  by_execution = figures_by_execution(measured, cell);
  if (printed.empty()) return;
  executions = executions_of(measured, cell);
  const std::string& unit = measured.measured.unit;
  is_time = unit_factor(unit.substr(0, unit.find('/')), "us").has_value();
}

comparison judge_rounds(const judged_side& a, const judged_side& b, const circumstances& known) {
  comparison whole = conclusion_of({a, b, known}, known);
  if (known.better == direction::neither || !whole.p) return whole;
  comparison found =
      with_slow_executions(with_positions(std::move(whole), a, b, known), a, b, known);
  found.other_count = other_count_note(a, b, known);
  return found;
}

std::string position_note(const comparison& found) {
  if (found.position.empty()) return "";
  return fmt::format("the change is in {}{}", found.position,
                     found.may_be_rows ? "; if they are rows, name them with (?<part>...)" : "");
}

std::vector<bool> discoveries(std::span<const std::optional<double>> p_values) {
  std::vector<double> sorted;
  for (const auto& p : p_values) {
    if (p) sorted.push_back(*p);
  }
  std::ranges::sort(sorted);
  double threshold = -1;
  for (std::size_t i = 0; i < sorted.size(); ++i) {
    const double share = static_cast<double>(i + 1) / static_cast<double>(sorted.size());
    if (sorted[i] <= false_discovery_rate * share) threshold = sorted[i];
  }
  return transformed(p_values, [&](const auto& p) { return p && *p <= threshold; });
}

}  // namespace gpusweep
