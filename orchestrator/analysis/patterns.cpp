#include "analysis/patterns.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "analysis/change_points.hpp"
#include "analysis/partition.hpp"
#include "analysis/statistics.hpp"

namespace gpusweep {
namespace {

// A pattern and the steps beside it are fitted in turn, each to what the other leaves.
constexpr int turns = 3;

// The lags at which the series comes back to itself: the first that does so well, and the best.
std::vector<std::size_t> lags_of_return(std::span<const double> x) {
  std::vector<double> returns(x.size() / 3 + 1);
  double farthest = 0;
  for (std::size_t lag = 1; lag < returns.size(); ++lag) {
    double distance = 0;
    for (std::size_t i = lag; i < x.size(); ++i) distance += std::abs(x[i] - x[i - lag]);
    distance /= static_cast<double>(x.size() - lag);
    farthest = std::max(farthest, distance);
    returns[lag] = farthest > 0 ? 1 - distance / farthest : 0;
  }
  const auto best = std::ranges::max_element(returns);
  if (*best < 0.15) return {};
  const auto is_good = [&](double share) { return share >= 0.7 * *best; };
  const auto start = std::ranges::find_if(returns, is_good);
  const auto first = std::max_element(start, std::find_if_not(start, returns.end(), is_good));
  std::vector<std::size_t> lags{static_cast<std::size_t>(first - returns.begin())};
  if (best != first) lags.push_back(static_cast<std::size_t>(best - returns.begin()));
  return lags;
}

// A series wrapped around a period, which needn't be whole.
struct folded {
  folded(std::span<const double> x, double length)
      : period(length), means(static_cast<std::size_t>(std::lround(length))) {
    std::vector<double> counts(means.size());
    for (std::size_t i = 0; i < x.size(); ++i) {
      const std::size_t phase = phase_of(i);
      means[phase] += x[i];
      ++counts[phase];
    }
    for (std::size_t phase = 0; phase < means.size(); ++phase) {
      means[phase] /= std::max(1.0, counts[phase]);
      explained += counts[phase] * means[phase] * means[phase];
    }
  }

  [[nodiscard]] std::size_t phase_of(std::size_t i) const {
    const double turn = (static_cast<double>(i) + 0.5) / period;
    return std::min(means.size() - 1, static_cast<std::size_t>((turn - std::floor(turn)) *
                                                               static_cast<double>(means.size())));
  }

  double period;
  std::vector<double> means;
  double explained = 0;
};

// Periods are tried so closely that the last value's phase moves by half a place between two.
folded best_fold(std::span<const double> x, std::size_t lag, double penalty) {
  const auto tries = static_cast<int>(2 * x.size() / lag);
  const int reach = tries * std::clamp(static_cast<int>(lag / 10), 1, 8);
  folded best(x, static_cast<double>(lag));
  // The plain lag stands unless another is clearly better.
  best.explained += penalty / 2;
  for (int i = -reach; i <= reach; ++i) {
    folded next(x, std::max(2.0, static_cast<double>(lag) + static_cast<double>(i) / tries));
    if (next.explained > best.explained) best = std::move(next);
  }
  return best;
}

std::vector<double> moving_mean(std::span<const double> x, std::size_t window) {
  std::vector<double> means(x.size());
  for (std::size_t i = 0; i < x.size(); ++i)
    means[i] = mean(x.subspan(std::min(i - std::min(i, window / 2), x.size() - window), window));
  return means;
}

// Where the period isn't whole, an edge of the cycle falls inside a place, whose values belong to
// either side of it. Each takes the side that fits it, at a cost that is returned.
double sharpen_edges(std::span<const double> x, const folded& wrapped, const partition& profile,
                     std::vector<double>& shape, double cost_of_one) {
  const std::size_t places = profile.levels.size();
  double cost = 0;
  for (std::size_t i = 0; i < x.size(); ++i) {
    for (const std::size_t offset : {std::size_t{1}, places - 1}) {
      const double beside = profile.levels[(wrapped.phase_of(i) + offset) % places];
      if (std::pow(x[i] - shape[i], 2) - std::pow(x[i] - beside, 2) <= cost_of_one) continue;
      shape[i] = beside;
      cost += cost_of_one;
    }
  }
  return cost;
}

// One turn of the cycle is itself a partition, so that it pays for its detail as steps do.
pattern cycle_near(std::span<const double> x, std::size_t lag, double penalty) {
  pattern found{0, std::vector<double>(x.size())};
  std::vector<double> levels = moving_mean(x, lag);
  for (int turn = 0; turn < turns; ++turn) {
    const std::vector<double> level_free = subtracted(x, levels);
    const folded wrapped = best_fold(level_free, lag, penalty);
    const partition profile =
        best_partition(wrapped.means, penalty * wrapped.period / static_cast<double>(x.size()), 1);
    for (std::size_t i = 0; i < x.size(); ++i) found.shape[i] = profile.levels[wrapped.phase_of(i)];
    const double of_edges =
        wrapped.period == std::round(wrapped.period)
            ? 0
            : sharpen_edges(level_free, wrapped, profile, found.shape, penalty / 4);
    partition steps = best_partition(subtracted(x, found.shape), penalty, shortest_segment);
    found.period = wrapped.period;
    found.next = profile.levels[wrapped.phase_of(x.size())];
    found.cost = steps.cost + of_edges + penalty * static_cast<double>(profile.edges.size());
    levels = std::move(steps.levels);
  }
  return found;
}

// The one slope that fits best within all the segments.
double common_slope(std::span<const double> x, const std::vector<std::size_t>& edges) {
  double moment = 0;
  double squares = 0;
  for (std::size_t k = 1; k < edges.size(); ++k) {
    for (std::size_t i = edges[k - 1]; i < edges[k]; ++i) {
      const double offset =
          static_cast<double>(i) - static_cast<double>(edges[k - 1] + edges[k] - 1) / 2;
      moment += offset * x[i];
      squares += offset * offset;
    }
  }
  return moment / squares;
}

}  // namespace

std::vector<double> subtracted(std::span<const double> x, std::span<const double> part) {
  std::vector<double> rest(x.size());
  std::ranges::transform(x, part, rest.begin(), std::minus());
  return rest;
}

std::optional<pattern> fit_cycle(std::span<const double> x, double penalty) {
  std::optional<pattern> best;
  for (const std::size_t lag : lags_of_return(x)) {
    pattern next = cycle_near(x, lag, penalty);
    // Two turns at once place the edges a little better, which doesn't make them the period.
    if (!best || next.cost + 4 * penalty < best->cost) best = std::move(next);
  }
  return best;
}

pattern fit_trend(std::span<const double> x, double penalty) {
  // A step spoils only a third of the differences over this distance, and so not their median.
  const std::size_t distance = x.size() / 4;
  double slope = median(subtracted(x.subspan(distance), x.first(x.size() - distance))) /
                 static_cast<double>(distance);
  pattern found{0, std::vector<double>(x.size())};
  for (int turn = 0; turn < turns; ++turn) {
    for (std::size_t i = 0; i < x.size(); ++i)
      found.shape[i] = slope * (static_cast<double>(i) - static_cast<double>(x.size() - 1) / 2);
    const partition steps = best_partition(subtracted(x, found.shape), penalty, shortest_segment);
    found.cost = steps.cost + penalty;
    slope = common_slope(x, steps.edges);
  }
  return found;
}

}  // namespace gpusweep
