// The judge, on rounds of several printed figures that are drawn by chance.
#include <fmt/format.h>
#include <random>

#include "analysis/judge/round_count_rule.hpp"
#include "analysis/summary.hpp"
#include "support/catch.hpp"
#include "support/processes.hpp"

namespace gpusweep::test {
namespace {

// Draws the figure at a position.
using figure_source = std::function<double(std::size_t position)>;

struct printed_outcome {
  standing end = standing::open;
  int rounds = 0;
  comparison found;
};

// As `--against` does it, for one cell.
printed_outcome compare_printed(std::size_t count, const figure_source& before,
                                const figure_source& after, double margin = 0.05) {
  const int most_rounds = 50;
  const round_count_rule rule(most_rounds);
  std::array<result, 2> sides;
  printed_outcome now;
  while (now.end == standing::open && now.rounds < most_rounds) {
    now.rounds = rule.next_look(now.rounds);
    for (std::size_t side = 0; side < 2; ++side) {
      result& own = sides.at(side);
      own.measured.origin = metric_origin::printed;
      while (std::ssize(own.rounds) < now.rounds) {
        std::vector<double> samples(count);
        for (std::size_t i = 0; i < count; ++i) samples[i] = (side == 0 ? before : after)(i);
        own.rounds.push_back(make_round(static_cast<int>(own.rounds.size()) + 1, samples));
      }
    }
    now.found = judge_rounds(sides[0], sides[1],
                             {.margin = margin,
                              .sides = relation::one_run,
                              .looked = look{now.rounds, most_rounds},
                              .better = direction::lower});
    now.end = rule.standing_of(now.found, now.rounds, 1);
  }
  return now;
}

TEST_CASE("the positions of unchanged figures raise an alarm in at most 1% of comparisons") {
  std::mt19937 random(5);
  const std::vector<double> processes = process_medians(3);
  const auto chance = [&] { return static_cast<double>(random() % 100'000 + 1) / 100'001; };
  const std::map<std::string, figure_source> kinds{
      {"real processes", [&](std::size_t) { return processes[random() % processes.size()]; }},
      {"3 or 4 ms", [&](std::size_t) { return chance() < 0.5 ? 3 : 4; }},
      {"seldom 4 ms", [&](std::size_t) { return chance() < 0.9 ? 3 : 4; }},
      {"0 or 1", [&](std::size_t) { return chance() < 0.7 ? 0 : 1; }},
      {"stalls", [&](std::size_t) { return 10 + (1 / chance()); }}};
  for (const auto& [name, draw] : kinds) {
    int alarms = 0;
    int open = 0;
    for (const auto& [count, tries] : {std::pair(5U, 200), {40U, 80}, {400U, 20}}) {
      for (int i = 0; i < tries; ++i) {
        const printed_outcome outcome = compare_printed(count, draw, draw);
        if (!outcome.found.position.empty()) ++(outcome.end == standing::changed ? alarms : open);
      }
    }
    INFO(fmt::format("{}: {} alarms and {} left open, of 300", name, alarms, open));
    CHECK(alarms <= 3);
    CHECK(open <= 3);
  }
}

TEST_CASE("one figure that is 30% slower is found among many, before the rounds stop") {
  const auto [count, name] = GENERATE(Catch::Generators::table<std::size_t, std::string>(
      {{5, "the 3rd of its 5 figures"}, {400, "the 3rd of its 400 figures"}}));
  std::mt19937 random(7);
  const figure_source usual = [&](std::size_t position) {
    const double noise = 0.9 + (0.2 * static_cast<double>(random() % 1000) / 1000);
    return (position == 2 ? 200 : 100) * std::sqrt(noise);
  };
  int caught = 0;
  int rounds = 0;
  for (int i = 0; i < 40; ++i) {
    const printed_outcome outcome = compare_printed(
        count, usual, [&](std::size_t at) { return usual(at) * (at == 2 ? 1.3 : 1); });
    caught += outcome.end == standing::changed && outcome.found.position == name ? 1 : 0;
    rounds += outcome.rounds;
  }
  INFO(fmt::format("{} figures: {} of 40 caught, in {} rounds each", count, caught, rounds / 40.0));
  CHECK(caught >= 39);
}

TEST_CASE("beyond a thousand figures, neighbours share a position") {
  const printed_outcome outcome = compare_printed(
      4000, [](std::size_t) { return 10; }, [](std::size_t at) { return at == 110 ? 18 : 10; });
  CHECK(outcome.found.position == "the mean of the 109th to the 112th of its 4000 figures");
  CHECK(outcome.found.ratio.value_or(0) == Approx(1.2));
}

TEST_CASE("a change of all figures is the median's, and a faster position is no finding") {
  const figure_source rising = [](std::size_t at) { return 10 + static_cast<double>(at); };
  const printed_outcome all =
      compare_printed(5, rising, [&](std::size_t at) { return 1.3 * rising(at); });
  CHECK(all.end == standing::changed);
  CHECK(all.found.position.empty());
  CHECK(all.found.a == Approx(12));
  CHECK(compare_printed(5, rising, [&](std::size_t at) { return at == 0 ? 1 : rising(at); }).end ==
        standing::equivalent);
}

}  // namespace
}  // namespace gpusweep::test
