#pragma once

#include "search/hint.hpp"
#include "search/sampler.hpp"

namespace gpusweep::search {

// The points that a search knows of, each with its row for a model. A small space is there whole.
// Of a large one there are some, and each step brings others.
class candidates {
 public:
  candidates(space of, std::uint64_t seed, const std::vector<earlier_results>& history);
  candidates(const candidates&) = delete;
  candidates& operator=(const candidates&) = delete;

  [[nodiscard]] const features& described_by() const { return features_; }
  [[nodiscard]] std::size_t hints() const { return hints_.size(); }

  // The features of each, its count of values that are no power of two, and then its rank by each
  // hint.
  [[nodiscard]] std::vector<float> rows_of(std::span<const point> points) const;

  // It is no candidate from now on.
  void take(const point& which);

  // Up to `most` that are worth a model's time: those near the leaders, those that scored best
  // before, and others by chance. Empty if the space has no more.
  std::vector<std::size_t> shortlist(std::span<const point> leaders, std::size_t most);

  [[nodiscard]] const point& at(std::size_t index) const { return points_[index]; }
  [[nodiscard]] std::vector<float> rows_at(std::span<const std::size_t> indices) const;
  void note_score(std::size_t index, float score) { scores_[index] = score; }

  std::size_t any_below(std::size_t limit) { return sampler_.below(limit); }

 private:
  std::vector<std::size_t> add(std::vector<point> found);
  std::vector<std::size_t> find_near(std::span<const point> leaders);
  void find_more();
  void forget_worst();
  [[nodiscard]] std::vector<std::size_t> open_ones() const;

  space space_;
  sampler sampler_;
  features features_;
  std::vector<hint> hints_;
  bool is_whole_ = false;
  std::vector<point> points_;
  std::map<point, std::size_t> indices_;
  std::vector<float> rows_;
  std::vector<float> scores_;  // the last that each had; lower is better, and NaN once it is taken
};

}  // namespace gpusweep::search
