#pragma once

#include "model/tuning.hpp"
#include "search/features.hpp"
#include "search/gaussian_process.hpp"

namespace gpusweep::search {

// The same cells on another target, or at another size. A cell that failed has no merit.
using earlier_results = std::vector<std::pair<value_map, std::optional<merit>>>;

// What earlier results suggest about any point of a space. They need not cover it, and may be of
// other parameters in part.
class hint {
 public:
  // The features must outlive this.
  hint(const std::vector<dimension>& dimensions, const features& of_points,
       const earlier_results& results);

  [[nodiscard]] bool is_empty() const { return best_.empty(); }

  // The best first.
  [[nodiscard]] const std::vector<point>& best_points() const { return best_; }

  // As a scaled rank for each.
  [[nodiscard]] std::vector<float> ranks_of(std::span<const point> points) const;

 private:
  [[nodiscard]] point as_known(point which) const;

  const features* features_;
  std::vector<bool> covered_;  // by dimension
  std::map<point, float> known_;
  std::vector<point> best_;
  gaussian_process model_;  // for the points in between
};

}  // namespace gpusweep::search
