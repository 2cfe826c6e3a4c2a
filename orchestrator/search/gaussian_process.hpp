#pragma once

#include <memory>
#include <span>
#include <vector>

namespace gpusweep::search {

// A model of a figure, from its values at some points. A point is a row of numbers: its features
// (features.hpp), and then any trends, which the figure may follow in proportion. Two points'
// covariance falls exponentially with the weighted sum of their features' differences.
class gaussian_process {
 public:
  struct prediction {
    std::vector<float> mean;
    std::vector<float> deviation;
  };

  // What is thought of a trend's slope, before anything is measured.
  struct trend {
    float slope;
    float variance;
  };

  explicit gaussian_process(const std::vector<float>& weights,
                            const std::vector<trend>& trends = {});
  ~gaussian_process();
  gaussian_process(gaussian_process&& other) noexcept;

  // The values should spread by about 1, around 0. Each step moves the weights towards those that
  // explain them best, and the next fit goes on from there.
  void fit(std::span<const float> rows, std::span<const float> values, int steps);

  // Takes these points as measured, with the values that it expects of them. So it is no longer
  // curious about them, or about those nearby.
  void assume(std::span<const float> rows);

  [[nodiscard]] prediction predict(std::span<const float> rows) const;
  [[nodiscard]] std::vector<float> predict_mean(std::span<const float> rows) const;

  // For each point that was fitted, how many lie near it, itself among them.
  [[nodiscard]] std::vector<float> crowding() const;

 private:
  struct state;
  std::unique_ptr<state> state_;
};

}  // namespace gpusweep::search
