#include "analysis/history/partition.hpp"

#include <algorithm>
#include <cmath>
#include <random>

#include "analysis/history/run_slots.hpp"
#include "support/catch.hpp"

namespace gpusweep::test {
namespace {

// The squares of a segment at its best level, straight from the definition.
double segment_squares(std::span<const double> x, double correlation) {
  const auto squares_at = [&](double level) {
    double sum = (1 - correlation * correlation) * std::pow(x[0] - level, 2);
    for (std::size_t i = 1; i < x.size(); ++i)
      sum += std::pow(x[i] - level - correlation * (x[i - 1] - level), 2);
    return sum;
  };
  // Three points give the parabola.
  const double slope = (squares_at(1) - squares_at(-1)) / 2;
  const double curve = (squares_at(1) + squares_at(-1)) / 2 - squares_at(0);
  return squares_at(-slope / (2 * curve));
}

std::vector<std::size_t> edges_by_trying_all(std::span<const double> x, double penalty,
                                             std::size_t shortest, double correlation) {
  std::vector<double> costs(x.size() + 1, HUGE_VAL);
  std::vector<std::vector<std::size_t>> edges(x.size() + 1, std::vector<std::size_t>{0});
  costs[0] = 0;
  for (std::size_t end = shortest; end <= x.size(); ++end) {
    for (std::size_t start = 0; start + shortest <= end; ++start) {
      const double cost =
          costs[start] + penalty + segment_squares(x.subspan(start, end - start), correlation);
      if (cost >= costs[end]) continue;
      costs[end] = cost;
      edges[end] = edges[start];
      edges[end].push_back(end);
    }
  }
  return edges.back();
}

TEST_CASE("the quick partition is the one that trying every start gives") {
  for (unsigned seed = 0; seed < 60; ++seed) {
    std::mt19937 random(seed);
    std::normal_distribution<double> noise;
    std::vector<double> x(60);
    for (double level = 0; double& value : x) {
      if (random() % 12 == 0) level = 2 * noise(random);
      value = level + noise(random);
    }
    const double penalty = 2 + seed % 13;
    const std::size_t shortest = 1 + seed % 5;
    const double correlation = 0.4 * (seed % 3);
    CAPTURE(seed);
    CHECK(best_partition(x, penalty, shortest, correlation) ==
          edges_by_trying_all(x, penalty, shortest, correlation));
  }
}

TEST_CASE("a missing night keeps its slot, and runs at no schedule are counted") {
  using slots = std::vector<std::size_t>;
  const auto of_hours = [](std::vector<double> times) {
    for (double& each : times) each *= 3600;
    return slots_of(times, times.size());
  };
  CHECK(of_hours({0, 24, 49, 72, 144, 167, 192, 216}) == slots{0, 1, 2, 3, 6, 7, 8, 9});
  CHECK(of_hours({0, 24, 48, 58, 72, 96, 120, 144, 168}) == slots{0, 1, 2, 2, 3, 4, 5, 6, 7});
  CHECK(of_hours({0, 3, 17, 27, 52, 56, 71, 77}) == slots{0, 1, 2, 3, 4, 5, 6, 7});
  CHECK(of_hours({0, 24, 48, 9600}) == slots{0, 1, 2, 3});
  CHECK(of_hours({5, 5, 5}) == slots{0, 1, 2});
  CHECK(slots_of({}, 3) == slots{0, 1, 2});
}

}  // namespace
}  // namespace gpusweep::test
