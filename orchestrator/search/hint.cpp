#include "search/hint.hpp"

#include <cmath>

#include "search/ranks.hpp"

namespace gpusweep::search {
namespace {

constexpr std::size_t most_best = 24;
constexpr std::size_t most_others = 40;

}  // namespace

hint::hint(const std::vector<dimension>& dimensions, const features& of_points,
           const earlier_results& results)
    : features_(&of_points), covered_(dimensions.size()), model_(of_points.weights()) {
  const point_finder finder(dimensions);
  std::vector<point> points;
  std::vector<merit> merits;
  for (const auto& [values, earned] : results) {
    const std::optional<point> found = finder.find(values);
    if (!found) continue;
    points.push_back(*found);
    merits.push_back(earned.value_or(of_failure));
    for (std::size_t d = 0; d < covered_.size(); ++d)
      covered_[d] = covered_[d] || finder.covers(values, d);
  }
  const auto has_failed = [](const merit& each) { return std::isinf(each.excess); };
  if (std::ranges::count(covered_, true) == 0 || std::ranges::all_of(merits, has_failed)) return;

  const std::vector<float> ranks = scaled_ranks(merits, 0.002);
  std::multimap<float, const point*> by_rank;
  for (std::size_t i = 0; i < points.size(); ++i) {
    if (known_.emplace(points[i], ranks[i]).second) by_rank.emplace(ranks[i], &points[i]);
  }
  std::vector<float> rows;
  std::vector<float> values;
  std::size_t place = 0;
  for (const auto& [rank, which] : by_rank) {
    if (place < most_best) best_.push_back(*which);
    if (place < most_best || place % (1 + by_rank.size() / most_others) == 0) {
      features_->append(*which, rows);
      values.push_back(rank);
    }
    ++place;
  }
  model_.fit(rows, values, 10);
}

point hint::as_known(point which) const {
  for (std::size_t d = 0; d < which.size(); ++d) {
    if (!covered_[d]) which[d] = 0;
  }
  return which;
}

std::vector<float> hint::ranks_of(std::span<const point> points) const {
  std::vector<float> ranks(points.size());
  std::vector<std::size_t> unknown;
  std::vector<float> rows;
  for (std::size_t i = 0; i < points.size(); ++i) {
    const point sought = as_known(points[i]);
    if (const auto found = known_.find(sought); found != known_.end()) {
      ranks[i] = found->second;
      continue;
    }
    unknown.push_back(i);
    features_->append(sought, rows);
  }
  const std::vector<float> guesses = model_.predict_mean(rows);
  for (std::size_t i = 0; i < unknown.size(); ++i) ranks[unknown[i]] = guesses[i];
  return ranks;
}

}  // namespace gpusweep::search
