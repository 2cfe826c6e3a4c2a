#include "analysis/judge/figure_counts.hpp"

#include <fmt/format.h>
#include <cmath>

#include "analysis/statistics.hpp"

namespace gpusweep {
namespace {

// Counts that vary must differ this surely, since no further round confirms it.
constexpr double p_of_other_count = 0.001;

// Of one execution, in each round.
struct printed_amounts {
  explicit printed_amounts(const judged_side& side) {
    if (side.executions.size() != side.printed.size() ||
        std::ranges::any_of(side.printed, [](const auto& each) { return each.samples.empty(); }))
      return;
    for (std::size_t i = 0; i < side.printed.size(); ++i) {
      const std::vector<double>& samples = side.printed[i].samples;
      counts.push_back(static_cast<double>(samples.size()) / side.executions[i]);
      means.push_back(mean(samples));
      totals.push_back(counts.back() * means.back());
    }
  }

  [[nodiscard]] bool is_steady() const {
    return std::ranges::min(counts) == std::ranges::max(counts);
  }

  std::vector<double> counts;
  std::vector<double> means;
  std::vector<double> totals;
};

}  // namespace

std::optional<position> total_of_more_times(const judged_side& a, const judged_side& b) {
  const printed_amounts before(a);
  const printed_amounts after(b);
  if (!b.is_time || before.counts.empty() || after.counts.empty() ||
      median(after.counts) <= median(before.counts))
    return std::nullopt;
  return position{fmt::format("the total of its figures, of which it prints {:g} instead of {:g}",
                              median(after.counts), median(before.counts)),
                  before.totals, after.totals, false};
}

std::string other_count_note(const judged_side& a, const judged_side& b,
                             const circumstances& known) {
  const printed_amounts before(a);
  const printed_amounts after(b);
  if (std::min(before.counts.size(), after.counts.size()) < fewest_rounds_to_judge) return "";
  const double growth = std::log(median(after.counts) / median(before.counts));
  const bool is_lower = known.better == direction::lower;
  if (growth == 0 || (growth > 0 && b.is_time && is_lower)) return "";
  if (!(before.is_steady() && after.is_steady()) &&
      judge_rounds(before.counts, after.counts, {.margin = known.margin}).p.value_or(1) >
          p_of_other_count)
    return "";
  // A program that runs for a fixed time prints more figures as they get better.
  const double rise = ratio_between(median(before.means), median(after.means)).value_or(1);
  if (rise > 0 && std::log(rise) * (is_lower ? -1 : 1) / growth >= 0.5) return "";
  return fmt::format(
      "it prints {:g} figures instead of {:g}, so it does other work or the pattern misses some; "
      "if "
      "that is meant, `run --against` passes it with --allow-one-sided",
      median(after.counts), median(before.counts));
}

}  // namespace gpusweep
