#pragma once

#include <vector>

namespace gpusweep {
namespace sdk {

struct interval {
  double start;
  double end;
};

// The most that are open at one instant. One that ends as another starts doesn't overlap it.
unsigned peak_overlap(const std::vector<interval>& all);

// The time during which at least one is open.
double covered(std::vector<interval> all);

// The time during which at least one of each list is open.
double covered_by_both(const std::vector<interval>& some, const std::vector<interval>& others);

// From the first start to the last end.
interval hull(const std::vector<interval>& all);

}  // namespace sdk
}  // namespace gpusweep
