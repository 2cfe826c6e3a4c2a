#include "analysis/judge/round_count_rule.hpp"

#include <algorithm>
#include <cmath>

namespace gpusweep {
namespace {

// From five rounds on, a stray one is trimmed.
constexpr int first_look = 5;

// For changes of exactly the margin. Unchanged code is well inside it, and raises far fewer.
constexpr double alarm_rate = 0.05;

// The p at which a bound on the change counts as shown.
constexpr double doubt = 0.01;

// The last look is all but sure to show a change this many standard errors beyond the margin.
constexpr double reach = 6;

// A change that seems so many of those beyond it is worth the rounds that are left.
constexpr double promise = 2;

// An event in one round of five is missing from so many only once in a hundred times.
constexpr int rounds_to_see_events = 20;

// Each has twice the rounds of the last.
constexpr int further_looks = 2;

}  // namespace

round_count_rule::round_count_rule(int most_rounds) {
  for (int rounds = first_look; rounds < most_rounds; rounds += rounds / 4)
    looks_.push_back(rounds);
  looks_.push_back(most_rounds);
}

int round_count_rule::next_look(int rounds) const {
  const auto next = std::ranges::upper_bound(looks_, rounds);
  return next != looks_.end() ? *next : rounds;
}

int round_count_rule::next_look(int rounds, const comparison& found) const {
  const int most = looks_.back();
  const bool goes_on =
      found.deserves_more_rounds && rounds >= most && rounds < most << further_looks;
  return goes_on ? 2 * rounds : next_look(rounds);
}

// The last look has half of the chance, and the others share the rest. The further looks follow
// only a worsening, so they share a half that the others spend on improvements.
double round_count_rule::for_all_looks(double p, int rounds) const {
  const auto earlier = static_cast<double>(looks_.size() - 1);
  if (earlier == 0) return p;
  if (rounds > looks_.back()) return std::min(1.0, 2 * p * further_looks);
  return std::min(1.0, 2 * p * (rounds == looks_.back() ? 1 : earlier));
}

bool round_count_rule::shows_change(const comparison& found, std::size_t tests) {
  return found.p && *found.p * static_cast<double>(tests) <= alarm_rate;
}

standing round_count_rule::standing_of(const comparison& found, int rounds,
                                       std::size_t tests) const {
  if (!found.p) return standing::open;
  // An improvement passes too, so it must wait like `equivalent`.
  if (shows_change(found, tests) && (found.has_worsened || !found.may_hide_slow_executions))
    return standing::changed;
  if (!found.position.empty() || found.may_hide_slow_executions) return standing::open;
  if (found.counts_events) {
    const bool is_settled = found.within_margin && rounds >= rounds_to_see_events;
    return is_settled ? standing::equivalent : standing::open;
  }
  const double size = std::abs(found.shift);
  const auto is_below = [&](double bound) {
    return two_sided_p(bound - size, found.noise) <= doubt;
  };
  if (is_below(found.margin) || (found.within_margin && found.noise.variance == 0))
    return standing::equivalent;
  const double error = std::sqrt(found.noise.variance);
  const bool is_nearly_equivalent = size + 2 * error < found.margin;
  const double last_error = error * std::sqrt(static_cast<double>(rounds) / looks_.back());
  const bool may_yet_show = size > found.margin + promise * last_error;
  return !is_nearly_equivalent && !may_yet_show && is_below(found.margin + reach * last_error)
             ? standing::out_of_reach
             : standing::open;
}

}  // namespace gpusweep
