// The stopping rule, on rounds drawn from real processes. Each side of a round gets a process of
// its own, so pairing cancels nothing here.
#include <fmt/format.h>
#include <random>

#include "analysis/judge/round_count_rule.hpp"
#include "support/catch.hpp"
#include "support/processes.hpp"

namespace gpusweep::test {
namespace {

constexpr std::size_t cells = 200;

struct trials {
  int changed = 0;
  double mean_rounds = 0;
};

circumstances in_one_run(std::optional<look> looked) {
  return {.margin = 0.02, .sides = relation::one_run, .looked = looked, .better = direction::lower};
}

class simulation {
 public:
  // Every round is looked at as the rule says, or with `is_fixed` only the last.
  trials run(int count, double factor, int most_rounds, bool is_fixed = false) {
    const round_count_rule rule(most_rounds);
    trials all;
    for (int i = 0; i < count; ++i) {
      std::vector<double> a;
      std::vector<double> b;
      standing now = standing::open;
      for (int rounds = 0; now == standing::open && rounds < most_rounds;) {
        rounds = is_fixed ? most_rounds : rule.next_look(rounds);
        while (std::ssize(a) < rounds) {
          a.push_back(draw());
          b.push_back(draw() * factor);
        }
        const comparison found = judge_rounds(
            a, b, in_one_run(is_fixed ? std::nullopt : std::optional(look{rounds, most_rounds})));
        now = rule.standing_of(found, rounds, cells);
        if (is_fixed)
          now = found.p.value_or(1) * cells <= 0.05 ? standing::changed : standing::open;
      }
      all.changed += now == standing::changed ? 1 : 0;
      all.mean_rounds += static_cast<double>(a.size()) / count;
    }
    return all;
  }

 private:
  double draw() { return processes_[random_() % processes_.size()]; }

  std::vector<double> processes_ = process_medians(3);
  std::mt19937 random_{17};
};

TEST_CASE("looking again and again at 200 unchanged cells raises an alarm in at most 1% of tries") {
  const int comparisons = 500;
  const trials found = simulation().run(comparisons * static_cast<int>(cells), 1, 50);
  INFO(fmt::format("{} alarms, {:.1f} rounds a cell", found.changed, found.mean_rounds));
  CHECK(found.changed <= comparisons / 100);
}

TEST_CASE("a 10% regression among 200 cells is caught with half the rounds of a fixed count") {
  simulation draws;
  const int tries = 2000;
  const trials slower = draws.run(tries, 1.1, 50);
  const double rounds = (199 * draws.run(tries, 1, 50).mean_rounds + slower.mean_rounds) / 200;
  int fixed = static_cast<int>(2 * rounds);
  while (draws.run(tries, 1.1, fixed, true).changed < tries * 99 / 100) ++fixed;
  INFO(fmt::format("{} of {} caught in {:.1f} rounds a cell; a fixed count needs {}",
                   slower.changed, tries, rounds, fixed));
  CHECK(slower.changed >= tries * 99 / 100);
  CHECK(fixed > static_cast<int>(2 * rounds));
}

TEST_CASE("a steady regression is decided at the first look, and a pass after twelve rounds") {
  const std::array of_a{100.0, 100.1, 99.9, 100.05, 99.95};
  const std::array of_b{100.02, 100.1, 99.88, 100.06, 99.94};
  const auto standing_at = [&](double factor, int rounds) {
    std::vector<double> a;
    std::vector<double> b;
    while (std::ssize(a) < rounds) {
      b.push_back(factor * of_b.at(a.size() % 5));
      a.push_back(of_a.at(a.size() % 5));
    }
    return round_count_rule(50).standing_of(judge_rounds(a, b, in_one_run(look{rounds, 50})),
                                            rounds, 1);
  };
  CHECK(round_count_rule(50).next_look(0) == 5);
  CHECK(round_count_rule(3).next_look(0) == 3);
  CHECK(round_count_rule(50).next_look(50) == 50);
  CHECK(standing_at(1.03, 5) == standing::changed);
  CHECK(standing_at(1.015, 10) == standing::open);
  CHECK(standing_at(1.015, 12) == standing::equivalent);
  CHECK(standing_at(0.9, 10) == standing::open);
  CHECK(standing_at(0.9, 12) == standing::changed);
}

}  // namespace
}  // namespace gpusweep::test
