#include "analysis/history/fit/cycle_profile.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "analysis/history/fit/least_squares.hpp"
#include "analysis/history/partition.hpp"
#include "analysis/statistics.hpp"

namespace gpusweep {
namespace {

// From 0 to 1.
double phase_of(std::size_t slot, double period) {
  const double turns = (static_cast<double>(slot) + 0.5) / period;
  return turns - static_cast<double>(static_cast<long>(turns));
}

// The squares that are explained by the means of so many equal parts of a turn.
double explained_by_fold(std::span<const double> x, run_slots slots, double period, double parts) {
  std::vector<double> sums(static_cast<std::size_t>(parts) + 1);
  std::vector<double> counts(sums.size());
  for (std::size_t i = 0; i < x.size(); ++i) {
    const auto part =
        static_cast<std::size_t>(static_cast<long>(phase_of(slots[i], period) * parts));
    sums[part] += x[i];
    ++counts[part];
  }
  double explained = 0;
  for (std::size_t i = 0; i < sums.size(); ++i)
    explained += sums[i] * sums[i] / std::max(1.0, counts[i]);
  return explained;
}

bool is_possible(double period, run_slots slots) {
  return period >= 2 && period * fewest_profile_turns <= length_of(slots);
}

struct turn_pieces {
  std::vector<std::size_t> edges;
  double slope = 0;
  std::vector<double> levels;  // for each value, without the slope
  double cost = 0;
};

std::vector<double> without_slope(std::span<const double> turn, std::span<const double> phases,
                                  double slope) {
  std::vector<double> level(turn.size());
  for (std::size_t i = 0; i < turn.size(); ++i) level[i] = turn[i] - slope * phases[i];
  return level;
}

// A `slope` other than 0 is a first guess, which is then fitted within the pieces.
turn_pieces pieces_of(std::span<const double> turn, std::span<const double> phases, double slope,
                      double penalty, std::size_t shortest) {
  turn_pieces found;
  found.edges = best_partition(without_slope(turn, phases, slope), penalty, shortest);
  if (slope != 0) {
    const std::vector<double> offsets = subtracted(phases, segment_means(phases, found.edges));
    found.slope = least_squares({offsets}, turn).front();
  }
  const std::vector<double> level = without_slope(turn, phases, found.slope);
  found.levels = segment_means(level, found.edges);
  const std::vector<double> left = subtracted(level, found.levels);
  found.cost = dot_product(left, left) +
               penalty * static_cast<double>(found.edges.size() - (found.slope == 0 ? 1 : 0));
  return found;
}

// Between two neighbours, of which the last and the first are a pair too.
double largest_jump(std::span<const double> levels) {
  double largest = levels.front() - levels.back();
  for (std::size_t i = 1; i < levels.size(); ++i)
    if (std::abs(levels[i] - levels[i - 1]) > std::abs(largest))
      largest = levels[i] - levels[i - 1];
  return largest;
}

}  // namespace

cycle_profile::cycle_profile(double period, run_slots slots)
    : period_(period), shape_(slots.size()) {
  std::vector<std::pair<double, std::size_t>> sorted(slots.size());
  for (std::size_t i = 0; i < slots.size(); ++i) sorted[i] = {phase_of(slots[i], period), i};
  std::ranges::sort(sorted);
  for (const auto& [phase, run] : sorted) {
    phases_.push_back(phase);
    order_.push_back(run);
  }
}

double cycle_profile::fit(std::span<const double> x, double penalty) {
  // Runs of one phase are replaced by their mean, so that no piece ends among them.
  std::vector<std::size_t> ties{0};
  for (std::size_t i = 1; i <= x.size(); ++i)
    if (i == x.size() || phases_[i] - phases_[i - 1] > 1e-9) ties.push_back(i);
  const std::vector<double> turn =
      segment_means(transformed(order_, [&](std::size_t run) { return x[run]; }), ties);
  // A piece of much less than a slot would hold the runs of only a few turns, and so be no cycle.
  const auto shortest =
      static_cast<std::size_t>(std::max(3.0, 0.6 * static_cast<double>(x.size()) / period_));
  turn_pieces best = pieces_of(turn, phases_, 0, penalty, shortest);
  if (best.edges.size() > 4) {
    turn_pieces sloped = pieces_of(turn, phases_, -largest_jump(best.levels), penalty, shortest);
    if (sloped.cost < best.cost) best = std::move(sloped);
  }

  const double centre = mean(turn);
  slope_ = best.slope;
  starts_.clear();
  levels_.clear();
  for (const std::size_t edge : std::span(best.edges).first(best.edges.size() - 1)) {
    if (edge > 0) starts_.push_back((phases_[edge - 1] + phases_[edge]) / 2);
    levels_.push_back(best.levels[edge] - centre);
  }
  double cost = penalty * static_cast<double>(pieces());
  for (std::size_t i = 0; i < x.size(); ++i) {
    shape_[order_[i]] = best.levels[i] + slope_ * phases_[i] - centre;
    cost += std::pow(x[order_[i]] - centre - shape_[order_[i]], 2);
  }
  return cost;
}

double cycle_profile::at(std::size_t slot) const {
  return at_phase(phase_of(slot, period_));
}

double cycle_profile::shortest_period() const {
  for (int parts = 8; parts > 1; --parts) {
    if (period_ < 2 * parts) continue;
    double unlike = 0;
    for (const double phase : phases_)
      unlike += std::pow(at_phase(phase) - at_phase(std::fmod(phase + 1.0 / parts, 1)), 2);
    if (unlike < dot_product(shape_, shape_) / 4) return period_ / parts;
  }
  return period_;
}

double cycle_profile::at_phase(double phase) const {
  const auto piece = std::ranges::upper_bound(starts_, phase) - starts_.begin();
  return levels_[static_cast<std::size_t>(piece)] + slope_ * phase;
}

bool holds_in_most_turns(const cycle_profile& profile, std::span<const double> x, run_slots slots) {
  // Short turns are judged several at a time, since the noise would decide each alone.
  const double length = length_of(slots);
  const double stretches = std::clamp(std::floor(length / profile.period()), 3.0, 8.0);
  std::vector<double> explained(static_cast<std::size_t>(stretches));
  for (std::size_t i = 0; i < x.size(); ++i) {
    const double shape = profile.shape()[i];
    explained[static_cast<std::size_t>(static_cast<double>(slots[i]) / length * stretches)] +=
        shape * (2 * x[i] - shape);
  }
  return profile.pieces() > 1 &&
         4 * std::ranges::count_if(explained, [](double each) { return each > 0; }) >=
             3 * std::ssize(explained);
}

double best_multiple(std::span<const double> x, run_slots slots, double period) {
  const auto n = static_cast<double>(x.size());
  const double squares = std::inner_product(x.begin(), x.end(), x.begin(), 0.0);
  double best = period;
  double least = HUGE_VAL;
  for (int times = 1; times <= 8 && is_possible(times * period, slots); ++times) {
    const double parts = std::min(std::round(times * period), 12.0 * times);
    const double left = squares - explained_by_fold(x, slots, times * period, parts);
    // Any further part explains a little, so each must earn its place.
    const double cost = n * std::log(std::max(left, 1e-3 * squares)) + 4 * parts;
    if (cost < least) {
      least = cost;
      best = times * period;
    }
  }
  return best;
}

// Each pass moves the last run's phase by fewer slots than the one before. The parts stay large
// enough to average the noise.
double best_period_near(std::span<const double> x, run_slots slots, double period) {
  const double turns = length_of(slots) / period;
  double moved = std::max(period / 10, 0.5);
  do {
    const double parts = std::round(std::min(2 * period, 2 * period / moved));
    const double centre = period;
    double most = 0;
    for (int i = -3; i <= 3; ++i) {
      const double tried = centre + i * moved / turns;
      const double explained =
          is_possible(tried, slots) ? explained_by_fold(x, slots, tried, parts) : 0;
      if (explained <= most) continue;
      most = explained;
      period = tried;
    }
    moved /= 3;
  } while (moved > 3 / turns + 0.1);
  return period;
}

cycle_profile best_profile_near(std::span<const double> x, run_slots slots, double period,
                                double penalty) {
  cycle_profile best(period, slots);
  double least = best.fit(x, penalty) + (period == std::round(period) ? 0 : penalty);
  const auto attempt = [&](double tried) {
    if (!is_possible(tried, slots) || tried == best.period()) return;
    cycle_profile next(tried, slots);
    const double cost = next.fit(x, penalty) + (tried == std::round(tried) ? 0 : penalty);
    if (cost >= least) return;
    least = cost;
    best = std::move(next);
  };
  const double turns = length_of(slots) / period;
  const double whole = std::round(best.period());
  if (std::abs(whole - best.period()) * turns < 0.3 * period) attempt(whole);
  // A sharp edge needs the period more exactly than means of parts can give it.
  double moved = 6 / turns;
  while (moved > 0.1 && best.period() != whole) {
    const double centre = best.period();
    attempt(centre - moved / turns);
    attempt(centre + moved / turns);
    moved /= 2;
  }
  if (std::round(best.period()) != whole) attempt(std::round(best.period()));
  return best;
}

}  // namespace gpusweep
