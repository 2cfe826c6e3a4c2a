#include "support/intervals.hpp"

#include "support/catch.hpp"

namespace gpusweep::test {
namespace {

TEST_CASE("overlaps of intervals are those drawn by hand") {
  const std::vector<sdk::interval> kernels{{0, 4}, {4, 6}, {1, 2}, {10, 11}};
  CHECK(peak_overlap(kernels) == 2);
  CHECK(covered(kernels) == 7);
  CHECK(covered_by_both(kernels, {{5, 10.5}}) == 1.5);
  CHECK(covered_by_both(kernels, {{6, 10}}) == 0);
}

}  // namespace
}  // namespace gpusweep::test
