#include "search/searcher.hpp"

#include <cmath>
#include <numbers>
#include <numeric>
#include <utility>

#include "search/ranks.hpp"

namespace gpusweep::search {
namespace {

// The time of a step grows with the cube of this.
constexpr std::size_t most_modelled = 192;

constexpr std::size_t most_leaders = 4;

// Multiplications that a step may spend on its candidates.
constexpr double work_each_step = 8e6;

// Without history, so many points are drawn by chance before the model has a say.
constexpr std::size_t first_by_chance = 3;

// That of the values that are no power of two, and then each hint's.
std::vector<gaussian_process::trend> trends_with(std::size_t hints) {
  const float share = 1 / static_cast<float>(std::max<std::size_t>(hints, 1));
  std::vector<gaussian_process::trend> all(1 + hints, {1.5F * share, 0.25F * share});
  all.front() = {0.75F, 0.1F};
  return all;
}

// By how much a figure with this mean and deviation is expected to beat the best. The deviation is
// widened, since a model that has learned from few points is too sure of itself.
double expected_improvement(double best, double mean, double deviation) {
  const double spread = 1.3 * deviation + 1e-6;
  const double lead = (best - mean) / spread;
  const double density = std::exp(-lead * lead / 2) / std::sqrt(2 * std::numbers::pi);
  return spread * (lead * std::erfc(-lead / std::numbers::sqrt2) / 2 + density);
}

}  // namespace

searcher::searcher(space of, std::uint64_t seed, const std::vector<earlier_results>& history)
    : candidates_(std::make_unique<candidates>(std::move(of), seed, history)),
      model_(candidates_->described_by().weights(), trends_with(candidates_->hints())) {}

void searcher::expect(const point& which) {
  candidates_->take(which);
  awaited_.push_back(which);
}

void searcher::hear(const point& which, std::optional<merit> earned) {
  candidates_->take(which);
  std::erase(awaited_, which);
  heard_.emplace_back(which, earned.value_or(of_failure));
}

// The best first, and the failures last. Of too many, these are the best and the newest.
std::vector<std::size_t> searcher::modelled() const {
  std::vector<std::size_t> order(heard_.size());
  std::iota(order.begin(), order.end(), 0);
  const auto is_better = [&](std::size_t a, std::size_t b) {
    return std::pair(heard_[a].second, a) < std::pair(heard_[b].second, b);
  };
  std::ranges::sort(order, is_better);
  if (order.size() <= most_modelled) return order;
  std::sort(order.begin() + most_modelled / 2, order.end(), std::greater());
  order.resize(most_modelled);
  std::ranges::sort(order, is_better);
  return order;
}

void searcher::learn() {
  const std::vector<std::size_t> order = modelled();
  std::vector<point> points = transformed(order, [&](std::size_t i) { return heard_[i].first; });
  const std::vector<float> ranks =
      scaled_ranks(transformed(order, [&](std::size_t i) { return heard_[i].second; }), 0.3);
  const std::vector<float> rows = candidates_->rows_of(points);
  best_rank_ = ranks.empty() ? 0 : ranks.front();
  const std::size_t news = heard_.size() - std::exchange(learned_from_, heard_.size());
  model_.fit(rows, ranks,
             static_cast<int>(std::min<std::size_t>(news, 20)) * (order.size() < 64 ? 2 : 1));
  model_.assume(candidates_->rows_of(awaited_));
  points.resize(std::min(most_leaders, points.size()));
  leaders_ = std::move(points);
}

// Lower is better.
std::vector<float> searcher::scores_of(std::span<const float> rows) const {
  auto [scores, deviations] = model_.predict(rows);
  for (std::size_t i = 0; i < scores.size(); ++i) {
    const double gain = expected_improvement(best_rank_, scores[i], deviations[i]);
    scores[i] = static_cast<float>(-std::log(std::max(gain, 1e-300)));
  }
  return scores;
}

std::optional<point> searcher::propose() {
  const bool is_by_chance = candidates_->described_by().weights().empty() ||
                            (candidates_->hints() == 0 && heard_.size() < first_by_chance);
  if (!is_by_chance) learn();
  const auto known = static_cast<double>(std::min(heard_.size(), most_modelled) + 1);
  const auto width = static_cast<double>(candidates_->described_by().weights().size());
  const auto most = static_cast<std::size_t>(
      std::max(600.0, work_each_step / known / (known / 2 + 2 * width + 10)));
  const std::vector<std::size_t> listed = candidates_->shortlist(leaders_, most);
  if (listed.empty()) return std::nullopt;
  std::size_t chosen = listed[candidates_->any_below(listed.size())];
  if (!is_by_chance) {
    const std::vector<float> scores = scores_of(candidates_->rows_at(listed));
    for (std::size_t i = 0; i < listed.size(); ++i) candidates_->note_score(listed[i], scores[i]);
    chosen = listed[static_cast<std::size_t>(std::ranges::min_element(scores) - scores.begin())];
  }
  point made = candidates_->at(chosen);
  expect(made);
  return made;
}

}  // namespace gpusweep::search
