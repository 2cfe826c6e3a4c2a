#include "search/model_search.hpp"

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

// A point that is chosen by chance is the one with the most powers of two, among so many.
constexpr int draws_by_chance = 64;

// That of the values that are no power of two, and then each hint's. A hint knows much of the
// first already.
std::vector<gaussian_process::trend> trends_with(std::size_t hints) {
  const float share = 1 / static_cast<float>(std::max<std::size_t>(hints, 1));
  std::vector<gaussian_process::trend> all(1 + hints, {1.5F * share, 0.25F * share});
  all.front() =
      hints > 0 ? gaussian_process::trend{0.75F, 0.1F} : gaussian_process::trend{1.5F, 0.3F};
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

model_search::model_search(space of, std::uint64_t seed,
                           const std::vector<earlier_results>& history)
    : candidates_(std::make_unique<candidates>(std::move(of), seed, history)),
      model_(candidates_->described_by().weights(), trends_with(candidates_->hints())) {}

void model_search::expect(const point& which) {
  candidates_->take(which);
  awaited_.push_back(which);
}

void model_search::hear(const point& which, std::optional<merit> earned) {
  candidates_->take(which);
  std::erase(awaited_, which);
  heard_.emplace_back(which, earned.value_or(of_failure));
}

// The best first, and the failures last. Of too many, these are the best and the newest.
std::vector<std::size_t> model_search::modelled() const {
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

void model_search::learn() {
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
std::vector<float> model_search::scores_of(std::span<const float> rows) const {
  auto [scores, deviations] = model_.predict(rows);
  for (std::size_t i = 0; i < scores.size(); ++i) {
    const double gain = expected_improvement(best_rank_, scores[i], deviations[i]);
    scores[i] = static_cast<float>(-std::log(std::max(gain, 1e-300)));
  }
  return scores;
}

std::size_t model_search::by_chance(std::span<const std::size_t> listed) {
  std::vector<std::size_t> drawn(draws_by_chance);
  for (std::size_t& each : drawn) each = listed[candidates_->any_below(listed.size())];
  return std::ranges::min(drawn, {}, [&](std::size_t each) {
    return candidates_->described_by().non_powers_of(candidates_->at(each));
  });
}

std::size_t model_search::by_model(std::span<const std::size_t> listed) {
  const std::vector<float> scores = scores_of(candidates_->rows_at(listed));
  for (std::size_t i = 0; i < listed.size(); ++i) candidates_->note_score(listed[i], scores[i]);
  return listed[static_cast<std::size_t>(std::ranges::min_element(scores) - scores.begin())];
}

std::optional<point> model_search::propose() {
  const bool is_first = !std::exchange(has_proposed_, true);
  const bool is_by_chance = candidates_->described_by().weights().empty() ||
                            (!has_hints() && (is_first || heard_.empty()));
  if (!is_by_chance) learn();
  const auto known = static_cast<double>(std::min(heard_.size(), most_modelled) + 1);
  const auto width = static_cast<double>(candidates_->described_by().weights().size());
  const auto most = static_cast<std::size_t>(
      std::max(600.0, work_each_step / known / (known / 2 + 2 * width + 10)));
  const std::vector<std::size_t> listed = candidates_->shortlist(leaders_, most);
  if (listed.empty()) return std::nullopt;
  point made = candidates_->at(is_by_chance ? by_chance(listed) : by_model(listed));
  expect(made);
  return made;
}

}  // namespace gpusweep::search
