#pragma once

#include <cstdint>
#include <vector>

namespace gpusweep {

struct time_span {
  std::int64_t start_ns = 0;
  std::int64_t end_ns = 0;

  [[nodiscard]] std::int64_t length_ns() const { return end_ns - start_ns; }
  [[nodiscard]] bool holds(std::int64_t time_ns) const {
    return start_ns <= time_ns && time_ns <= end_ns;
  }
};

// The union of stretches of time, which may overlap.
class interval_set {
 public:
  interval_set() = default;
  explicit interval_set(std::vector<time_span> spans);

  [[nodiscard]] std::int64_t covered_ns(time_span within) const;

 private:
  [[nodiscard]] std::int64_t covered_before(std::int64_t time_ns) const;

  std::vector<time_span> spans_;
  std::vector<std::int64_t> sums_ns_;  // up to the end of each
};

}  // namespace gpusweep
