#include "analysis/judge/slow_executions.hpp"

#include <fmt/format.h>
#include <cmath>
#include <tuple>

#include "analysis/judge/round_count_rule.hpp"
#include "analysis/statistics.hpp"
#include "analysis/summary.hpp"

namespace gpusweep {
namespace {

// An execution that is so many times worse than usual is slow, whatever the noise and the margin.
constexpr double slow_factor = 1.5;

// Any other must lie so many standard deviations from the usual one.
constexpr double deviations_of_noise = 4;

// Up to this share of further slow executions may be stray ones, unless they make the mean so many
// times worse.
constexpr double stray_share = 0.05;
constexpr double stray_worsening = 1.25;

// A mean that is so many times worse, even without its worst round, doesn't pass undecided.
constexpr double far_worse = 3;

// One night may be busier than the others. That doesn't explain a suspect which has had so many
// nights before.
constexpr double stray_share_of_a_night = 0.125;
constexpr int nights_to_persist = 2;

// It may then be held against the same lucky nights this often.
constexpr double tries_of_a_suspect = 8;

// Three nights without a slow round allow no smaller p, where one round in ten is slow now. A much
// smaller share may have been absent from all earlier nights by chance.
constexpr double p_of_persistence = 0.2;
constexpr double share_of_persistence = 0.075;

// A cell that has had slow executions is a suspect on many nights, so this many nights share one
// chance of a false alarm.
constexpr double nights_of_chance = 30;

// A cell isn't passed while a change may have slowed this share of its executions. Twelve without a
// slow one rule that out.
constexpr double share_to_rule_out = 0.25;
constexpr double p_to_rule_out = 0.04;

constexpr double p_of_worsening = 0.05;

// Three slow rounds against none have this much evidence, which is worth following up.
constexpr double p_of_promise = 0.3;

// How many times worse a figure is than a usual one, which isn't 0. A rate of 0 is infinitely so.
double slowness(double figure, double usual, direction better) {
  const double ratio = figure / usual;
  if ((better == direction::lower) == (usual > 0)) return ratio;
  return ratio > 0 ? 1 / ratio : HUGE_VAL;
}

// Less than this, in a share of the executions that must be ruled out, stays inside the margin.
double least_slowness(double margin) {
  return std::min(slow_factor, 1 + (margin / share_to_rule_out));
}

struct side_executions {
  // Without `by_execution`, each round counts as one execution.
  side_executions(const judged_side& side, bool by_execution)
      : rounds(by_execution
                   ? side.by_execution
                   : transformed(side.values, [](double each) { return std::vector{each}; })),
        means(transformed(rounds, [](const auto& each) { return mean(each); })) {
    for (const std::vector<double>& round : rounds)
      all.insert(all.end(), round.begin(), round.end());
    usual = median(all);
  }

  std::vector<std::vector<double>> rounds;
  std::vector<double> means;
  std::vector<double> all;
  double usual = 0;
};

// The executions that are over `limit` times worse than usual.
struct slow_count {
  slow_count(const side_executions& side, double limit, const circumstances& known)
      : all(side.all.size()) {
    const auto is_slow = [&](double each) {
      return slowness(each, side.usual, known.better) > limit &&
             std::abs(each - side.usual) > ticks_of_no_change * known.resolution;
    };
    std::ranges::copy_if(side.all, std::back_inserter(figures), is_slow);
    slow = figures.size();
    for (const std::vector<double>& round : side.rounds) {
      shares.push_back(static_cast<double>(std::ranges::count_if(round, is_slow)) /
                       static_cast<double>(round.size()));
    }
  }

  [[nodiscard]] double share() const {
    return static_cast<double>(slow) / static_cast<double>(all);
  }

  std::size_t slow = 0;
  std::size_t all = 0;
  std::vector<double> figures;  // of the slow ones
  std::vector<double> shares;   // of each round's executions
};

// The slowness from which an execution stands apart from the usual ones of both sides.
double first_limit(const side_executions& a, const side_executions& b, const circumstances& known) {
  std::vector<double> deviations;
  for (const side_executions* side : {&a, &b}) {
    for (const double each : side->all) deviations.push_back(std::abs((each / side->usual) - 1));
  }
  const double noise = deviations_of_noise * normal_consistency * median(deviations);
  const double limit = std::max(1 + noise, least_slowness(known.margin));
  // A count that is sometimes 0 is a small one, which chance may well double.
  const bool is_small_count =
      known.better == direction::lower && !(all_positive(a.all) && all_positive(b.all));
  return is_small_count ? std::max(limit, slow_factor) : std::min(limit, slow_factor);
}

double log_of_choices(std::size_t all, std::size_t chosen) {
  double sum = 0;
  for (std::size_t i = 0; i < chosen; ++i)
    sum += std::log(static_cast<double>(all - i) / static_cast<double>(i + 1));
  return sum;
}

// Fisher's exact test: twice the chance that b gets at least its share of the values above a limit.
double p_of_more_above(double limit, std::span<const double> a, std::span<const double> b) {
  const auto count_in = [&](std::span<const double> values) {
    return static_cast<std::size_t>(
        std::ranges::count_if(values, [&](double each) { return each > limit; }));
  };
  const std::size_t above = count_in(a) + count_in(b);
  double chance = 0;
  for (std::size_t in_b = count_in(b); in_b <= std::min(above, b.size()); ++in_b) {
    chance += std::exp(log_of_choices(b.size(), in_b) + log_of_choices(a.size(), above - in_b) -
                       log_of_choices(a.size() + b.size(), above));
  }
  return 2 * chance;
}

double for_all_looks(double p, const circumstances& known) {
  if (known.looked)
    p = round_count_rule(known.looked->most_rounds).for_all_looks(p, known.looked->rounds);
  return std::min(1.0, p);
}

// A busy moment slows several executions of one round, so the test counts rounds: those with a
// larger share of slow executions than the median round of both sides.
double p_of_more_slow(const slow_count& a, const slow_count& b) {
  std::vector<double> both = a.shares;
  both.insert(both.end(), b.shares.begin(), b.shares.end());
  return p_of_more_above(median(both), a.shares, b.shares);
}

// The binomial chance of no more slow executions than were seen, if they had this share.
double chance_of_so_few(const slow_count& seen, double share) {
  double log_chance = static_cast<double>(seen.all) * std::log1p(-share);
  double chance = std::exp(log_chance);
  for (std::size_t i = 0; i < seen.slow; ++i) {
    log_chance += std::log(static_cast<double>(seen.all - i) / static_cast<double>(i + 1) * share /
                           (1 - share));
    chance += std::exp(log_chance);
  }
  return chance;
}

// The slow executions of both sides beyond one limit.
struct excess {
  slow_count a;
  slow_count b;
  double p;

  [[nodiscard]] double share() const { return b.share() - a.share(); }
};

// Slow executions may become more frequent, or slower. So after the first limit, each further one
// lies as far beyond the median of a's that were slow by the last. This gives the limit that tells
// most against b, with a p that allows for the others. None if b has only stray slow executions.
std::optional<excess> clearest_excess(const side_executions& a, const side_executions& b,
                                      double first, double worsening, const circumstances& known) {
  std::optional<excess> clearest;
  double tests = 0;
  for (double limit = first;;) {
    excess found{{a, limit, known}, {b, limit, known}, 1};
    if (found.b.slow == 0) break;
    ++tests;
    found.p = p_of_more_slow(found.a, found.b);
    const bool counts = found.share() > std::max(found.a.share(), stray_share) ||
                        (found.share() > 0 && worsening > stray_worsening) ||
                        (found.share() > 0 && found.p <= p_of_worsening);
    if (counts && (!clearest || found.p <= clearest->p)) clearest = found;
    if (found.a.slow == 0) break;
    limit = first * slowness(median(found.a.figures), a.usual, known.better);
  }
  if (clearest) clearest->p *= tests;
  return clearest;
}

// The p before the looks are allowed for.
double for_all_nights(const excess& found, const circumstances& known) {
  if (known.recent_runs == nullptr) return found.p;
  if (found.share() <= stray_share_of_a_night && known.nights_in_doubt < nights_to_persist)
    return 1;
  return found.a.slow > 0 ? nights_of_chance * found.p : found.p;
}

bool is_far_worse(double of_a, std::vector<double> of_b, direction better) {
  of_b.erase(better == direction::lower ? std::ranges::max_element(of_b)
                                        : std::ranges::min_element(of_b));
  return !of_b.empty() && slowness(mean(of_b), of_a, better) >= far_worse;
}

std::optional<comparison> judge_excess(const side_executions& a, side_executions b, double limit,
                                       const circumstances& known) {
  comparison found =
      judge_rounds(a.means, b.means, {known.margin, known.resolution, metric_summary::mean});
  if (found.increased != (known.better == direction::lower) ||
      std::abs(found.shift) <= found.margin)
    return std::nullopt;
  // Chance may put the two medians into different modes, so b's limits are never below a's.
  if (slowness(a.usual, b.usual, known.better) > 1) b.usual = a.usual;
  const double worsening = slowness(found.b, found.a, known.better);
  const std::optional<excess> extra = clearest_excess(a, b, limit, worsening, known);
  if (!extra) return std::nullopt;

  const double p = for_all_nights(*extra, known);
  const bool is_retried = known.recent_runs != nullptr && extra->share() <= stray_share_of_a_night;
  found.p = for_all_looks(is_retried ? tries_of_a_suspect * p : p, known);
  found.rounds_needed = 2 * static_cast<double>(b.rounds.size());
  found.position = fmt::format("its slow {}, which are {} of {} and were {} of {}",
                               b.all.size() > b.rounds.size() ? "executions" : "rounds",
                               extra->b.slow, extra->b.all, extra->a.slow, extra->a.all);
  if (extra->a.slow < slow_count(a, limit, known).slow) found.position += " at that slowness";
  found.may_be_rows = false;
  found.counts_slow_executions = true;
  if (known.recent_runs == nullptr) {
    found.is_far_worse = known.looked && is_far_worse(found.a, b.means, known.better);
    found.deserves_more_rounds = p <= p_of_promise || worsening >= far_worse;
  } else {
    found.is_far_worse = known.nights_in_doubt >= nights_to_persist && p <= p_of_persistence &&
                         extra->share() > share_of_persistence &&
                         is_far_worse(found.a, b.means, known.better);
    // Earlier nights get no further rounds, which limits what b's can show.
    found.deserves_more_rounds = p <= p_of_promise && b.rounds.size() < 2 * a.rounds.size();
  }
  // `bisect` holds this against other commits' changes, which are in logarithms.
  if (found.a > 0 && found.b > 0) {
    found.shift = std::log(found.b / found.a);
    found.margin = std::log1p(known.margin);
    found.noise.variance /= found.b * found.b;
  }
  return found;
}

// Where a has slow executions and b has yet to show one, nothing tells how slow b's are.
bool may_hide_slow_executions(const side_executions& a, const side_executions& b, double limit,
                              const circumstances& known) {
  const slow_count after(b, limit, known);
  const double further = std::lerp(slow_count(a, limit, known).share(), 1.0, share_to_rule_out);
  const double as_before = slow_count(a, slow_factor, known).share();
  return chance_of_so_few(after, further) > p_to_rule_out ||
         (after.slow == 0 && as_before > stray_share &&
          chance_of_so_few(after, as_before) > p_to_rule_out);
}

}  // namespace

bool has_slow_executions(const judged_side& side, direction better, double margin) {
  if (better == direction::neither || side.values.empty()) return false;
  const side_executions own(side, !side.by_execution.empty());
  return own.usual != 0 && slow_count(own, least_slowness(margin), {.better = better}).slow > 0;
}

std::optional<double> p_of_other_mix(std::vector<double> a, std::vector<double> b,
                                     const circumstances& known) {
  // A rate of 0 is a mode like any other.
  if (known.better == direction::higher) {
    for (std::vector<double>* side : {&a, &b}) std::ranges::replace(*side, 0.0, 1e-30);
  }
  if (!all_positive(a) || !all_positive(b)) return std::nullopt;
  std::ranges::sort(a);
  std::size_t split = 0;
  double gap = slow_factor;
  for (std::size_t i = 1; i < a.size(); ++i) {
    if (a[i] > gap * a[i - 1]) std::tie(split, gap) = std::pair(i, a[i] / a[i - 1]);
  }
  if (split == 0) return std::nullopt;
  const double limit = a[split - 1] * std::sqrt(gap);
  const modes levels{a[split / 2], a[(split + a.size()) / 2]};
  const auto over_its_mode = [&](double each) {
    return each / (each > limit ? levels.high : levels.low);
  };
  // Half of the margin, so that noise can't make a change of the margin pass for none.
  if (differ_by(1, median(transformed(b, over_its_mode)), known.margin / 2)) return std::nullopt;
  const double p = std::min(p_of_more_above(limit, a, b), p_of_more_above(limit, b, a));
  return for_all_looks(nights_of_chance * p, known);
}

comparison with_slow_executions(comparison found, const judged_side& a, const judged_side& b,
                                const circumstances& known) {
  const judged_side& earlier = known.recent_runs != nullptr ? *known.recent_runs : a;
  if (known.sides == relation::history && known.recent_runs == nullptr) return found;
  if (known.recent_runs != nullptr && known.looked && found.position.empty())
    found.p = std::max(found.p, p_of_other_mix(earlier.values, b.values, known));
  const bool by_execution = !earlier.by_execution.empty() && !b.by_execution.empty();
  const side_executions before(earlier, by_execution);
  const side_executions after(b, by_execution);
  // A figure that is usually 0 counts rare events, and is judged by its mean already.
  if (before.usual * after.usual <= 0 || (found.counts_events && known.better == direction::lower))
    return found;
  const double limit = first_limit(before, after, known);
  if (std::optional<comparison> slow = judge_excess(before, after, limit, known)) {
    const bool is_shown_better =
        found.increased == slow->increased && found.p <= p_of_worsening && found.p <= slow->p;
    if (!is_shown_better) found = std::move(*slow);
  }
  found.has_worsened = found.increased == (known.better == direction::lower);
  found.may_hide_slow_executions = may_hide_slow_executions(before, after, limit, known);
  return found;
}

}  // namespace gpusweep
