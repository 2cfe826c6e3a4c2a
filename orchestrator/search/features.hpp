#pragma once

#include <span>

#include "search/space.hpp"

namespace gpusweep::search {

// Turns points into the numbers that a model compares. Each runs from 0 to 1, or is a whole number
// that only tells values apart.
class features {
 public:
  explicit features(const std::vector<dimension>& dimensions);

  // How much each is thought to matter, before anything is measured.
  [[nodiscard]] const std::vector<float>& weights() const { return weights_; }

  void append(const point& which, std::vector<float>& to) const;

  // How many more of its values than usual are no power of two. Hardware comes in those.
  [[nodiscard]] float non_powers_of(const point& which) const {
    return sum_of(non_power_terms_, which);
  }

 private:
  struct term {
    std::size_t dimension;
    std::vector<float> by_choice;
  };

  static float sum_of(const std::vector<term>& terms, const point& which);
  void add(std::vector<term> terms, double weight);

  std::vector<std::vector<term>> sums_;
  std::vector<term> non_power_terms_;
  std::vector<float> weights_;
};

}  // namespace gpusweep::search
