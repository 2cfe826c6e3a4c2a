#include "search/searcher.hpp"

#include <cmath>
#include <numeric>

#include "search/ranks.hpp"
#include "search/xv.hpp"

namespace gpusweep::search {
namespace {

// The time of a step grows with the cube of this.
constexpr std::size_t most_modelled = 192;

constexpr std::size_t most_leaders = 4;

// Multiplications that a step may spend on its candidates.
constexpr double work_each_step = 25e6;

}  // namespace

searcher::searcher(space of, std::uint64_t seed, const std::vector<earlier_results>& history)
    : candidates_(std::make_unique<candidates>(std::move(of), seed, history)),
      of_merit_(candidates_->described_by().weights(), candidates_->hints()),
      of_failure_(candidates_->described_by().weights(), candidates_->hints()) {}

void searcher::expect(const point& which) {
  candidates_->take(which);
  awaited_.push_back(which);
}

void searcher::hear(const point& which, std::optional<merit> earned) {
  candidates_->take(which);
  std::erase(awaited_, which);
  heard_.emplace_back(which, earned);
  if (earned) ++successes_;
}

// The best first, and the failures last. Of too many, these are the best and the newest.
std::vector<std::size_t> searcher::modelled() const {
  std::vector<std::size_t> order(heard_.size());
  std::iota(order.begin(), order.end(), 0);
  const auto is_better = [&](std::size_t a, std::size_t b) {
    const merit failed{HUGE_VAL, 0};
    return std::pair(heard_[a].second.value_or(failed), a) <
           std::pair(heard_[b].second.value_or(failed), b);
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
  std::vector<merit> merits;
  for (const std::size_t each : order) {
    if (heard_[each].second) merits.push_back(*heard_[each].second);
  }
  if (X("FW", 0) > 0) merits.resize(points.size(), merit{HUGE_VAL, 0});
  const std::size_t news = heard_.size() - std::exchange(learned_from_, heard_.size());
  const int steps = static_cast<int>(std::min<std::size_t>(news, 20)) * (order.size() < 64 ? X("LS", 2) : X("LS", 2) > 0);
  std::vector<float> ranks = scaled_ranks(merits, X("RS", 0.3));
  const std::vector<float> rows = candidates_->rows_of(points);
  const std::size_t width = points.empty() ? 0 : rows.size() / points.size();
  const std::size_t hints = candidates_->hints();
  if (hints > 0 && !ranks.empty()) {
    float centre = 0;
    for (std::size_t i = 0; i < ranks.size(); ++i)
      for (std::size_t h = width - hints; h < width; ++h) centre += rows[i * width + h];
    for (float& each : ranks) each += X("TC", 1) * X("TM", 1) * centre / static_cast<float>(hints * ranks.size());
  }
  best_rank_ = ranks.empty() ? 0 : ranks.front();
  of_merit_.fit(std::span(rows).first(width * ranks.size()), ranks, steps);
  of_merit_.assume(candidates_->rows_of(awaited_));
  if (merits.size() < points.size()) {
    of_merit_.assume(std::span(rows).subspan(width * ranks.size()));
    std::vector<float> failures(points.size(), 1);
    std::fill_n(failures.begin(), merits.size(), -1);
    of_failure_.fit(rows, failures, steps);
  }
  leaders_.assign(points.begin(), points.begin() + static_cast<std::ptrdiff_t>(std::min(most_leaders, merits.size())));
}

std::vector<float> searcher::scores_of(std::span<const float> rows) const {
  auto [scores, deviations] = of_merit_.predict(rows);
  for (std::size_t i = 0; i < scores.size(); ++i) {
    if (X("EI", 0) > 0) {
      const double s = deviations[i] * X("EI", 0) + 1e-6, z = (best_rank_ - scores[i]) / s;
      scores[i] = -0.3 * std::log(1e-30 + s * (z * 0.5 * std::erfc(-z / std::sqrt(2.0)) + 0.39894 * std::exp(-z * z / 2)));
    } else scores[i] -= X("K", 1) * deviations[i];
  }
  if (successes_ == heard_.size() || X("FW", 0) > 0) return scores;
  const std::vector<float> failures = of_failure_.predict_mean(rows);
  for (std::size_t i = 0; i < scores.size(); ++i) scores[i] += X("FP", 1) * std::max(0.0F, failures[i] + static_cast<float>(X("FO", 0.3)));
  return scores;
}

std::optional<point> searcher::propose() {
  const bool has_hints = candidates_->hints() > 0;
  const bool is_by_chance = candidates_->described_by().weights().empty() ||
                            (!has_hints && (heard_.size() < X("N0", 6) || successes_ < 2));
  if (!is_by_chance) learn();
  const auto known = static_cast<double>(std::min(heard_.size(), most_modelled) + 1);
  const auto width = static_cast<double>(candidates_->described_by().weights().size());
  const auto most = static_cast<std::size_t>(std::max(600.0, X("WK", 1) * work_each_step / known / (known / 2 + 2 * width + 10)));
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
