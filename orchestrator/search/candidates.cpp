#include "search/candidates.hpp"

#include <cmath>
#include <numeric>

namespace gpusweep::search {
namespace {

constexpr std::size_t most_kept = 20'000;  // of a space that isn't there whole
constexpr std::size_t drawn_each_step = 150;
constexpr std::int64_t effort_each_step = 30'000;

// With fewer left, a model has nothing to choose from.
constexpr std::size_t few = 16;

}  // namespace

candidates::candidates(space of, std::uint64_t seed, const std::vector<earlier_results>& history)
    : space_(std::move(of)), sampler_(space_, seed), features_(space_.dimensions) {
  std::vector<point> promising;
  for (const earlier_results& each : history) {
    hint made(space_.dimensions, features_, each);
    if (made.is_empty()) continue;
    for (point one : made.best_points()) {
      if (sampler_.admits(one)) promising.push_back(std::move(one));
    }
    hints_.push_back(std::move(made));
  }
  std::optional<std::vector<point>> all = sampler_.list();
  is_whole_ = all.has_value();
  add(std::move(all).value_or(promising));
}

std::vector<float> candidates::rows_of(std::span<const point> points) const {
  const auto ranks = transformed(hints_, [&](const hint& each) { return each.ranks_of(points); });
  std::vector<float> rows;
  for (std::size_t i = 0; i < points.size(); ++i) {
    features_.append(points[i], rows);
    rows.push_back(features_.non_powers_of(points[i]));
    for (const std::vector<float>& each : ranks) rows.push_back(each[i]);
  }
  return rows;
}

std::vector<float> candidates::rows_at(std::span<const std::size_t> indices) const {
  const std::size_t width = features_.weights().size() + 1 + hints_.size();
  std::vector<float> rows;
  rows.reserve(width * indices.size());
  for (const std::size_t each : indices) {
    const auto row = std::span(rows_).subspan(each * width, width);
    rows.insert(rows.end(), row.begin(), row.end());
  }
  return rows;
}

// Gives the index of each.
std::vector<std::size_t> candidates::add(std::vector<point> found) {
  const std::size_t known = points_.size();
  std::vector<std::size_t> indices;
  for (point& each : found) {
    const auto [entry, is_new] = indices_.try_emplace(each, points_.size());
    if (is_new) points_.push_back(std::move(each));
    indices.push_back(entry->second);
  }
  const std::vector<float> rows = rows_of(std::span(points_).subspan(known));
  rows_.insert(rows_.end(), rows.begin(), rows.end());
  scores_.resize(points_.size(), -HUGE_VALF);
  return indices;
}

void candidates::take(const point& which) {
  const std::size_t index = add({which}).front();
  scores_[index] = NAN;
}

std::vector<std::size_t> candidates::open_ones() const {
  std::vector<std::size_t> open;
  for (std::size_t i = 0; i < scores_.size(); ++i) {
    if (!std::isnan(scores_[i])) open.push_back(i);
  }
  return open;
}

std::vector<std::size_t> candidates::find_near(std::span<const point> leaders) {
  std::vector<point> found;
  std::int64_t effort = effort_each_step;
  for (std::size_t i = 0; i < 2 * drawn_each_step && !leaders.empty(); ++i) {
    const std::optional<point> near = sampler_.draw_near(leaders[i % leaders.size()], effort);
    if (near && (!is_whole_ || indices_.contains(*near))) found.push_back(*near);
  }
  return add(std::move(found));
}

void candidates::find_more() {
  const std::size_t open = open_ones().size();
  std::int64_t effort = (open < few ? 10 : 1) * effort_each_step;
  std::int64_t reserve = open == 0 ? sampler::utmost_effort : 0;
  std::vector<point> found;
  for (std::size_t i = 0; i < drawn_each_step || (found.empty() && reserve > 0); ++i) {
    std::optional<point> next = sampler_.draw(found.empty() && reserve > 0 ? reserve : effort);
    if (next && !indices_.contains(*next)) found.push_back(std::move(*next));
  }
  add(std::move(found));
}

void candidates::forget_worst() {
  std::vector<std::size_t> open = open_ones();
  if (open.size() <= most_kept) return;
  std::ranges::sort(open, {}, [&](std::size_t i) { return std::pair(scores_[i], i); });
  for (const std::size_t each : std::span(open).subspan(most_kept / 2))
    indices_.erase(points_[each]);
  std::vector<std::size_t> kept;
  for (auto& [which, index] : indices_) {
    kept.push_back(index);
    index = kept.size() - 1;
  }
  rows_ = rows_at(kept);
  points_ = transformed(kept, [&](std::size_t i) { return points_[i]; });
  scores_ = transformed(kept, [&](std::size_t i) { return scores_[i]; });
}

std::vector<std::size_t> candidates::shortlist(std::span<const point> leaders, std::size_t most) {
  if (!is_whole_) forget_worst();
  std::vector<std::size_t> near;
  if (!is_whole_ || points_.size() > most) near = find_near(leaders);
  if (!is_whole_) find_more();
  for (const std::size_t each : near) {
    if (!std::isnan(scores_[each])) scores_[each] = -HUGE_VALF;
  }
  std::vector<std::size_t> open = open_ones();
  if (open.size() <= most) return open;
  const std::size_t by_score = most * 2 / 3;
  const auto order = [&](std::size_t i) { return std::pair(scores_[i], i); };
  std::vector<std::pair<float, std::size_t>> ranked = transformed(open, order);
  std::ranges::nth_element(ranked, ranked.begin() + static_cast<std::ptrdiff_t>(by_score));
  const auto split = open.begin() + static_cast<std::ptrdiff_t>(by_score);
  std::ranges::partition_copy(std::vector(open), open.begin(), split,
                              [&](std::size_t i) { return order(i) < ranked[by_score]; });
  for (std::size_t i = by_score; i < most; ++i)
    std::swap(open[i], open[i + sampler_.below(open.size() - i)]);
  open.resize(most);
  return open;
}

}  // namespace gpusweep::search
