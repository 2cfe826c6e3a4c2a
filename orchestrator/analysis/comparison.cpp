#include "analysis/comparison.hpp"

#include <cmath>

#include "analysis/statistics.hpp"
#include "analysis/summary.hpp"

namespace gpusweep {
namespace {

constexpr double false_discovery_rate = 0.05;

// The scale on which a test is made.
class scale {
 public:
  scale(std::span<const double> a, std::span<const double> b, double margin)
      : in_logs_(all_positive(a) && all_positive(b)),
        base_(mean(a)),
        margin_(in_logs_ ? std::log1p(margin) : margin * std::abs(base_)) {}

  [[nodiscard]] double margin() const { return margin_; }
  [[nodiscard]] bool admits(std::span<const double> values) const {
    return !in_logs_ || all_positive(values);
  }
  [[nodiscard]] std::vector<double> of(std::span<const double> values) const {
    return in_logs_ ? logarithms(values) : std::vector(values.begin(), values.end());
  }
  [[nodiscard]] std::optional<double> ratio_at(double difference) const {
    if (in_logs_) return std::exp(std::min(difference, 700.0));
    if (difference == 0) return 1;
    return base_ == 0 ? std::nullopt : std::optional(1 + difference / base_);
  }

 private:
  bool in_logs_;
  double base_;
  double margin_;
};

// Of the difference between two runs. From successive differences, so that neither a step nor a
// spike in the history inflates it.
variance_part run_to_run(const std::vector<double>& history) {
  std::vector<double> steps;
  for (std::size_t i = 1; i < history.size(); ++i)
    steps.push_back(std::abs(history[i] - history[i - 1]));
  const double deviation = normal_consistency * median(steps);
  // A median uses the data about half as well as a mean does.
  return {deviation * deviation, static_cast<double>(steps.size()) / 2};
}

comparison ratio_only(std::span<const double> a, std::span<const double> b) {
  const double before = median({a.begin(), a.end()});
  const double after = median({b.begin(), b.end()});
  comparison result;
  result.increased = after > before;
  if (before == after) {
    result.ratio = 1;
  } else if (std::isfinite(after / before)) {
    result.ratio = after / before;
  }
  result.rounds_needed = fewest_rounds_to_judge;
  return result;
}

struct difference {
  double estimate;
  variance_part sampling;  // shrinks with more rounds
  variance_part fixed;     // doesn't
  std::size_t rounds;
};

std::optional<double> rounds_needed(const difference& found, double margin) {
  const double room = std::pow((std::abs(found.estimate) - margin) / 2.1, 2) - found.fixed.variance;
  if (room <= 0) return std::nullopt;
  const auto rounds = static_cast<double>(found.rounds);
  return std::max(rounds + 1, std::ceil(rounds * found.sampling.variance / room));
}

void test(comparison& result, const difference& found, const scale& on) {
  const variance_part total = found.sampling + found.fixed;
  const double error = std::sqrt(total.variance);
  const double half = error > 0 ? t_critical(total.degrees_of_freedom) * error : 0;
  result.p = two_sided_p(std::abs(found.estimate) - on.margin(), total);
  result.increased = found.estimate > 0;
  result.within_margin = std::abs(found.estimate) + half <= on.margin();
  result.rounds_needed = rounds_needed(found, on.margin());

  const auto low = on.ratio_at(found.estimate - half);
  const auto high = on.ratio_at(found.estimate + half);
  if (!low || !high || !result.ratio) return;
  // The test is on means and the ratio on medians; the interval that is shown covers both.
  result.ci_low = std::min({*low, *high, *result.ratio});
  result.ci_high = std::max({*low, *high, *result.ratio});
}

}  // namespace

comparison compare_runs(std::span<const double> a, std::span<const double> b, double margin,
                        std::span<const double> history) {
  comparison result = ratio_only(a, b);
  const std::size_t rounds = std::min(a.size(), b.size());
  if (rounds < fewest_rounds_to_judge) return result;
  const scale on(a, b, margin);
  const std::vector<double> before = on.of(a);
  const std::vector<double> after = on.of(b);
  const bool has_history = history.size() >= fewest_runs_of_history && on.admits(history);
  test(result,
       {mean(after) - mean(before), variance_of_mean(before) + variance_of_mean(after),
        has_history ? run_to_run(on.of(history)) : variance_part{}, rounds},
       on);
  return result;
}

comparison compare_with_history(std::span<const double> history, std::span<const double> rounds,
                                double margin) {
  comparison result = ratio_only(history, rounds);
  const scale on(history, rounds, margin);
  std::vector<double> before = on.of(history);
  remove_spikes(before);
  const std::vector<double> after = on.of(rounds);
  const variance_part level = variance_of_mean(before);
  const variance_part usual{variance(before), level.degrees_of_freedom};
  const variance_part own = variance_of_mean(after);
  const variance_part noise =
      own.variance > usual.variance
          ? own + level
          : variance_part{usual.variance + level.variance, usual.degrees_of_freedom};
  test(result, {median(after) - mean(before), {}, noise, rounds.size()}, on);
  return result;
}

comparison compare_paired(std::span<const double> a, std::span<const double> b, double margin) {
  comparison result = ratio_only(a, b);
  if (a.size() < fewest_rounds_to_judge) return result;
  const scale on(a, b, margin);
  std::vector<double> differences = on.of(b);
  std::ranges::transform(differences, on.of(a), differences.begin(), std::minus());
  test(result, {mean(differences), variance_of_mean(differences), {}, a.size()}, on);
  return result;
}

comparison compare_within_run(std::span<const round_record> a, std::span<const round_record> b,
                              double margin) {
  const bool paired = std::ranges::equal(a, b, {}, &round_record::round, &round_record::round);
  return paired ? compare_paired(round_values(a), round_values(b), margin)
                : compare_runs(round_values(a), round_values(b), margin);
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
