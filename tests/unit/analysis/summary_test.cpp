#include "analysis/summary.hpp"

#include <random>

#include "support/catch.hpp"

namespace gpusweep::test {
namespace {

summary of_rounds(const std::vector<double>& values) {
  std::vector<round_record> rounds;
  rounds.reserve(values.size());
  for (const double value : values) rounds.push_back(make_round(1, {value}));
  return summarise(rounds);
}

TEST_CASE("the value is the median of round medians, not of pooled samples") {
  const summary total = summarise(
      std::vector{make_round(1, {1, 1, 1, 1, 1}), make_round(2, {4, 6}), make_round(3, {9})});
  CHECK(total.value == 5);
  CHECK(total.rounds == 3);
  CHECK(total.samples == 8);
}

TEST_CASE("ten rounds give the second and ninth as the interval, and one gives none") {
  const summary total = of_rounds({10, 1, 9, 2, 8, 3, 7, 4, 6, 500});
  CHECK(total.ci_low == 2);
  CHECK(total.ci_high == 10);
  CHECK_FALSE(of_rounds({3}).ci_low);
  CHECK(of_rounds({0, 0, 0}).ci_high == 0);
}

TEST_CASE("the interval covers the true median at least 93 times in 100") {
  std::mt19937 random(1);
  std::lognormal_distribution<double> noise(0, 0.1);
  for (const std::size_t count : {2, 3, 5, 6, 10, 30}) {
    int covered = 0;
    for (int trial = 0; trial < 4000; ++trial) {
      std::vector<double> values(count);
      for (double& value : values) value = noise(random);
      const summary total = of_rounds(values);
      covered += total.ci_low <= 1 && total.ci_high >= 1 ? 1 : 0;
    }
    CAPTURE(count);
    CHECK(covered >= 3720);
  }
}

TEST_CASE("p99 needs 100 samples") {
  std::vector<double> samples;
  for (int i = 1; i <= 99; ++i) samples.push_back(i);
  CHECK_FALSE(summarise(std::vector{make_round(1, samples)}).p99);
  CHECK(summarise(std::vector{make_round(1, samples), make_round(2, {100, 101})}).p99 == 100);
}

}  // namespace
}  // namespace gpusweep::test
