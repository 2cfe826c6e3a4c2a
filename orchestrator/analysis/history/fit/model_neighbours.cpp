#include "analysis/history/fit/model_neighbours.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

#include "analysis/history/change_points.hpp"
#include "analysis/history/fit/least_squares.hpp"
#include "analysis/history/fit/spectrum.hpp"
#include "analysis/history/partition.hpp"
#include "analysis/statistics.hpp"

namespace gpusweep {
namespace {

constexpr std::size_t most_profiles = 3;
constexpr double hopeless_excess = 60;
constexpr std::size_t shortest_cyclic_series = 4 * shortest_segment;

double unweighted(double /*frequency*/) {
  return 1;
}

// The noise's power at a frequency, against that of noise without correlation.
double noise_power(double frequency, double correlation) {
  return 1 / (1 + correlation * (correlation - 2 * std::cos(2 * std::numbers::pi * frequency)));
}

// The share of a wave's squares that the levels of the segments leave.
double share_left(double frequency, const std::vector<std::size_t>& edges, run_slots slots) {
  if (frequency * length_of(slots) > 4 * static_cast<double>(edges.size())) return 1;
  double taken = 0;
  for (std::size_t i = 1; i < edges.size(); ++i) {
    const double angle = std::numbers::pi * frequency *
                         static_cast<double>(slots[edges[i] - 1] - slots[edges[i - 1]] + 1);
    taken += static_cast<double>(edges[i] - edges[i - 1]) * std::pow(std::sin(angle) / angle, 2);
  }
  return std::max(0.05, 1 - taken / static_cast<double>(slots.size()));
}

// Takes from each value the mean of the turn around it, and so the steps and the slower cycles.
std::vector<double> without_level(std::span<const double> x, double period, run_slots slots) {
  const std::size_t n = x.size();
  const auto runs = std::lround(period * static_cast<double>(n) / length_of(slots));
  const std::size_t window = std::clamp<std::size_t>(static_cast<std::size_t>(runs), 2, n);
  std::vector<double> sums(n + 1);
  std::partial_sum(x.begin(), x.end(), sums.begin() + 1);
  std::vector<double> rest(n);
  for (std::size_t i = 0; i < n; ++i) {
    const std::size_t first = std::min(i - std::min(i, window / 2), n - window);
    rest[i] = x[i] - (sums[first + window] - sums[first]) / static_cast<double>(window);
  }
  return rest;
}

template <class Item>
void remove_at(std::vector<Item>& items, std::size_t index) {
  items.erase(items.begin() + static_cast<std::ptrdiff_t>(index));
}

series_model with_more_steps(series_model model, const observed_series& series) {
  model.correlation /= 2;
  fit_edges(model, series, 0.5);
  return model;
}

// That of the largest wave in a model's noise, and that of the clearest if it is another. 0 is
// none.
std::vector<double> frequencies_to_add(const series_model& model, run_slots slots) {
  const double length = length_of(slots);
  const spectrum of_noise(model.noise, slots);
  // Two waves of nearly one frequency would cancel, and could then take any shape.
  const auto weight = [&](double frequency) {
    const auto is_close = [&](const sine_wave& each) {
      return std::abs(each.frequency - frequency) * length < 0.7;
    };
    return std::ranges::any_of(model.waves, is_close)
               ? 0
               : 1 / share_left(frequency, model.edges, slots);
  };
  const double lowest = fewest_wave_turns / length;
  const double largest = of_noise.highest(lowest, weight).frequency;
  if (model.correlation == 0) return {largest};
  const double clearest =
      of_noise
          .highest(lowest,
                   [&](double frequency) {
                     return weight(frequency) / noise_power(frequency, model.correlation);
                   })
          .frequency;
  if (clearest == largest) return {largest};
  return {largest, clearest};
}

// The commonest distance from a step to one of the next few of about its size. 0 if none repeats.
double spacing_of_steps(const series_model& model, run_slots slots) {
  const std::vector<double> rises = rises_of(model);
  std::vector<double> distances;
  for (std::size_t i = 0; i < rises.size(); ++i) {
    for (std::size_t k = i + 1; k < std::min(i + 6, rises.size()); ++k) {
      const auto distance =
          static_cast<double>(slots[model.edges[k + 1]] - slots[model.edges[i + 1]]);
      if (std::abs(rises[k] - rises[i]) < std::abs(rises[i]) / 2 &&
          distance * fewest_profile_turns < length_of(slots))
        distances.push_back(distance);
    }
  }
  std::ranges::sort(distances);
  std::span<const double> commonest;
  for (auto from = distances.begin(); from != distances.end(); ++from) {
    const std::span<const double> alike(from, std::upper_bound(from, distances.end(), *from + 3));
    if (alike.size() > commonest.size()) commonest = alike;
  }
  return commonest.size() < 2 ? 0 : mean(commonest);
}

// One round of the search: the best of the models that differ from `start` in one thing.
class neighbours {
 public:
  neighbours(const series_model& start, const observed_series& series, int& tries_left)
      : start_(start), series_(series), tries_left_(tries_left), length_(length_of(series.slots)) {
    best_.cost = HUGE_VAL;
  }

  // Steps that were cut from a cycle hide it, and a cycle that has taken part of a step hides that.
  // So each addition is tried beside the present steps, beside only the sharpest, and beside more.
  series_model with_more() {
    std::vector<series_model> bases{start_};
    for (series_model other :
         {with_sharp_steps(start_, series_), with_more_steps(start_, series_)}) {
      const auto is_same = [&](const series_model& each) { return each.edges == other.edges; };
      if (std::ranges::none_of(bases, is_same)) bases.push_back(std::move(other));
    }
    if (series_.x.size() >= shortest_cyclic_series) {
      for (const series_model& base : bases) add_wave(base);
      if (start_.profiles.size() < most_profiles) add_profiles();
      add_ramp(start_);
    }
    for (const series_model& base : bases) add_trend(base);
    return std::move(best_);
  }

  series_model with_fewer() {
    remove_each(&series_model::waves);
    remove_each(&series_model::profiles);
    remove_each(&series_model::ramps);
    consider(with_sharp_steps(start_, series_));
    consider(with_more_steps(start_, series_));
    if (start_.edges.size() <= 8 && !(start_.waves.empty() && start_.ramps.empty())) {
      for (std::size_t i = 1; i + 1 < start_.edges.size(); ++i) {
        series_model next = start_;
        remove_at(next.edges, i);
        consider_if_close(std::move(next));
      }
    }
    for (std::size_t i = 0; i < start_.profiles.size(); ++i) revise_profile(i);
    if (start_.has_cycle() && start_.has_changes()) refit_slow_part();
    series_model straight = start_;
    if (std::erase_if(straight.waves,
                      [&](const sine_wave& each) { return each.frequency * length_ < 1.8; }) > 0) {
      // So slow a wave may have taken the place of a drift.
      straight.ramps.clear();
      refit_edges(straight, start_, series_);
      add_ramp(straight);
    }
    return std::move(best_);
  }

 private:
  void consider(series_model next) {
    if (--tries_left_ < 0) return;
    next = fitted(std::move(next), series_, best_.cost);
    if (next.cost < best_.cost) best_ = std::move(next);
  }

  // Most removals cost so much that no fitting can make up for them.
  void consider_if_close(series_model next) {
    if (--tries_left_ < 0) return;
    fit_shapes(next, series_);
    if (next.cost < start_.cost + hopeless_excess) consider(std::move(next));
  }

  template <class Item>
  void remove_each(std::vector<Item> series_model::* items) {
    for (std::size_t i = 0; i < (start_.*items).size(); ++i) {
      series_model next = start_;
      remove_at(next.*items, i);
      // Steps get the first chance to take its place.
      refit_edges(next, start_, series_);
      consider_if_close(std::move(next));
    }
  }

  void add_wave(const series_model& base) {
    for (const double frequency : frequencies_to_add(base, series_.slots)) {
      if (frequency == 0) continue;
      series_model next = base;
      next.waves.push_back({frequency});
      fit_shapes(next, series_);
      consider(std::move(next));
    }
  }

  // Slow waves, ramps and steps stand in for each other so well that no one change may improve a
  // wrong mixture of them. So the slow waves are found afresh, beside only the sharpest steps.
  void refit_slow_part() {
    series_model next = start_;
    next.ramps.clear();
    std::erase_if(next.waves, [&](const sine_wave& each) { return each.frequency * length_ < 6; });
    fit_noise(next, series_);
    next = with_sharp_steps(std::move(next), series_);
    series_model bent = with_trend(next, true);
    fit_shapes(bent, series_);
    add_slow_waves(std::move(next));
    add_slow_waves(std::move(bent));
  }

  void add_slow_waves(series_model next) {
    for (int added = 0; added < 3; ++added) {
      consider_if_close(next);
      const double frequency = frequencies_to_add(next, series_.slots).front();
      if (frequency == 0 || frequency * length_ > 8) return;
      next.waves.push_back({frequency});
      for (int pass = 0; pass < 3; ++pass) fit_shapes(next, series_);
    }
    consider_if_close(std::move(next));
  }

  void add_profiles() {
    const double lowest = (fewest_profile_turns - 0.3) / length_;
    const std::vector<std::size_t> whole{0, series_.x.size()};
    // The steps may themselves be the cycle. Real ones have most of their power in slow waves.
    const spectrum with_steps(subtracted(start_.rest, segment_means(start_.rest, whole)),
                              series_.slots);
    const std::vector<double> frequencies{
        with_steps.highest(lowest, [](double frequency) { return std::sqrt(frequency); }).frequency,
        spectrum(start_.noise, series_.slots).highest(lowest, unweighted).frequency};
    std::vector<double> periods;
    const auto add = [&](double period) {
      const auto is_close = [&](double each) {
        return std::abs(length_ / each - length_ / period) < 0.3;
      };
      if (std::ranges::none_of(periods, is_close)) periods.push_back(period);
    };
    for (const double frequency : frequencies) {
      if (frequency == 0) continue;
      add(1 / frequency);
      add(best_multiple(without_level(start_.rest, 8 / frequency, series_.slots), series_.slots,
                        1 / frequency));
      // What a wave leaves of a cycle of another shape lies at multiples of its frequency.
      for (const sine_wave& each : start_.waves)
        if (each.frequency >= lowest && is_multiple(frequency, each.frequency, length_))
          add(1 / each.frequency);
    }
    for (const double period : periods) add_profile(start_, period);
    if (const double spacing = spacing_of_steps(start_, series_.slots); spacing >= 2) {
      // A figure that creeps up and falls back in each turn looks like a trend with steps.
      series_model next = start_;
      next.ramps.clear();
      add_profile(std::move(next), spacing);
    }
  }

  // Its period may be found more exactly by now, or have been a multiple of the true one.
  void revise_profile(std::size_t index) {
    const double period = start_.profiles[index].period();
    add_profile(start_, period);
    if (!start_.has_changes() || length_ / period > 8) return;
    series_model next = start_;
    remove_at(next.profiles, index);
    for (int parts = 2; parts <= 4 && period >= 2 * parts; ++parts)
      add_profile(next, period / parts);
  }

  // It replaces the waves and the profile that it can stand for.
  void add_profile(series_model next, double period) {
    period = std::min(period, length_ / fewest_profile_turns);
    std::erase_if(next.waves, [&](const sine_wave& each) {
      return is_multiple(each.frequency, 1 / period, length_);
    });
    const bool is_known = std::erase_if(next.profiles, [&](const cycle_profile& each) {
                            return std::abs(length_ / each.period() - length_ / period) < 0.3;
                          }) > 0;
    fit_noise(next, series_);
    if (!is_known)
      period =
          best_period_near(without_level(next.rest, period, series_.slots), series_.slots, period);
    const std::vector<double> x = is_known
                                      ? subtracted(next.rest, subtracted(start_.rest, start_.noise))
                                      : without_level(next.rest, period, series_.slots);
    const double penalty = piece_penalty(period, start_.noise, series_);
    cycle_profile profile = best_profile_near(x, series_.slots, period, penalty);
    if (!holds_in_most_turns(profile, x, series_.slots)) return;
    const std::vector<double> left = subtracted(x, profile.shape());
    next.profiles.push_back(std::move(profile));
    // The profile is rough at first. Steps that made up for its faults would keep it so.
    fit_noise(next, series_);
    next.correlation = start_.correlation;
    next.variance = std::max(start_.variance, 2 * variance(left));
    fit_edges(next, series_);

    consider(std::move(next));
  }

  void add_trend(const series_model& base) {
    const auto trend = std::ranges::find_if(base.ramps, &ramp::is_trend);
    if (trend == base.ramps.end()) consider(with_trend(base, false));
    if (base.has_cycle() && (trend == base.ramps.end() || !trend->may_bend))
      consider(with_trend(base, true));
  }

  // In place of the steps that move farthest in one direction.
  void add_ramp(const series_model& beside) {
    const series_model base = with_more_steps(beside, series_);
    const std::vector<std::size_t>& edges = base.edges;
    const std::vector<double> levels = segment_means(base.rest, edges);
    const auto rise = [&](std::size_t i) { return levels[edges[i]] - levels[edges[i] - 1]; };
    std::size_t first = 0;
    std::size_t last = 0;
    double farthest = 0;
    for (std::size_t from = 1, to = 2; to + 1 < edges.size(); ++to) {
      if (rise(to) * rise(from) < 0) from = to;
      const double moved = std::abs(levels[edges[to]] - levels[edges[from] - 1]);
      if (to == from || moved <= farthest) continue;
      farthest = moved;
      first = from;
      last = to;
    }
    if (first == 0) return;
    const double reach =
        static_cast<double>(edges[last] - edges[first]) / static_cast<double>(2 * (last - first));
    series_model next = base;
    next.ramps.push_back({std::max(0.0, static_cast<double>(edges[first]) - reach),
                          std::min(static_cast<double>(series_.x.size() - 1),
                                   static_cast<double>(edges[last]) + reach)});
    std::erase_if(next.edges,
                  [&](std::size_t edge) { return edge >= edges[first] && edge <= edges[last]; });
    fit_shapes(next, series_);
    consider(std::move(next));
  }

  const series_model& start_;
  const observed_series& series_;
  int& tries_left_;
  double length_;
  series_model best_;
};

}  // namespace

series_model best_addition(const series_model& start, const observed_series& series,
                           int& tries_left) {
  return neighbours(start, series, tries_left).with_more();
}

series_model best_revision(const series_model& start, const observed_series& series,
                           int& tries_left) {
  return neighbours(start, series, tries_left).with_fewer();
}

series_model with_sharp_steps(series_model model, const observed_series& series) {
  model.correlation = 0.85;
  fit_edges(model, series, 1.5);
  return model;
}

series_model with_trend(series_model model, bool may_bend) {
  std::erase_if(model.ramps, [](const ramp& each) { return each.is_trend; });
  model.ramps.push_back({0, static_cast<double>(model.edges.back() - 1), true, may_bend});
  return model;
}

bool has_wave(std::span<const double> noise, const std::vector<std::size_t>& edges, run_slots slots,
              double least) {
  if (noise.size() < shortest_cyclic_series) return false;
  const auto n = static_cast<double>(noise.size());
  const double explained =
      spectrum(noise, slots)
          .highest(fewest_wave_turns / length_of(slots),
                   [&](double frequency) { return 1 / share_left(frequency, edges, slots); })
          .explained;
  return explained > n * least * least / 32 &&
         explained > (2 * std::log(n) + 6) * (dot_product(noise, noise) - explained) / n;
}

}  // namespace gpusweep
