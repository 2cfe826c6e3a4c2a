#pragma once

#include <memory>

#include "search/candidates.hpp"

namespace gpusweep::search {

// Seeks the point with the least merit. docs/tuning.md describes the method. The same seed and the
// same results give the same points.
class searcher {
 public:
  searcher(space of, std::uint64_t seed, const std::vector<earlier_results>& history = {});

  // A point that has been neither proposed nor heard of, unless there is none. Several may be
  // proposed before their results come, and those then lie apart.
  std::optional<point> propose();

  // It is being measured, though it wasn't proposed.
  void expect(const point& which);

  // A point that failed has no merit, and counts as worse than any other.
  void hear(const point& which, std::optional<merit> earned);

 private:
  [[nodiscard]] std::vector<std::size_t> modelled() const;
  void learn();
  [[nodiscard]] std::vector<float> scores_of(std::span<const float> rows) const;

  std::unique_ptr<candidates> candidates_;
  gaussian_process model_;
  std::vector<std::pair<point, merit>> heard_;
  std::vector<point> awaited_;
  std::vector<point> leaders_;
  std::size_t learned_from_ = 0;
  float best_rank_ = 0;
};

}  // namespace gpusweep::search
