#include "sdk/api/sample_count_rule.hpp"

#include "support/catch.hpp"

namespace gpusweep::test {
namespace {

// How many samples are taken when they alternate between two values and each takes `cost_us`.
std::size_t samples_taken(double low, double high, double cost_us, bool is_brief = false) {
  sdk::sample_count_rule rule(5, 200, 20'000, is_brief);
  std::vector<double> samples;
  while (!rule.is_done(samples, cost_us * static_cast<double>(samples.size()))) {
    samples.push_back(samples.size() % 2 == 0 ? low : high);
  }
  return samples.size();
}

TEST_CASE("sampling stops when steady, out of time or at the most, but not before the fewest") {
  CHECK(samples_taken(100, 100.5, 1) == 16);
  CHECK(samples_taken(100, 110, 1) == 200);
  CHECK(samples_taken(100, 110, 500) == 40);
  CHECK(samples_taken(100, 100, 1e6) == 5);
}

TEST_CASE("a brief round stops sooner, and ten of them still have a p99") {
  CHECK(samples_taken(100, 100, 1, true) == 10);
  CHECK(samples_taken(100, 102, 1, true) == 10);
  CHECK(samples_taken(100, 102, 1) == 200);
  CHECK(samples_taken(100, 110, 1, true) == 60);
}

TEST_CASE("every cell warms up, and a slow one only once") {
  const sdk::sample_count_rule rule(5, 200, 20'000);
  CHECK_FALSE(rule.is_warm(0, 1e9));
  CHECK(rule.is_warm(1, 1e6));
  CHECK_FALSE(rule.is_warm(1, 1000));
  CHECK_FALSE(rule.is_warm(5, 50));
  CHECK(rule.is_warm(20, 200));
}

}  // namespace
}  // namespace gpusweep::test
