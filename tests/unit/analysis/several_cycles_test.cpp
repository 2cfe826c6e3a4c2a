#include <algorithm>
#include <cmath>
#include <cstdint>
#include <functional>
#include <numbers>
#include <random>
#include <string>

#include "analysis/history/change_points.hpp"
#include "base/system/host.hpp"
#include "support/catch.hpp"

namespace gpusweep::test {
namespace {

enum class turn_shape : std::uint8_t { sine, square, sawtooth, triangle };

struct planted_cycle {
  double period;
  double size;  // half of its span
  double phase;
  turn_shape shape;

  [[nodiscard]] double at(int night) const {
    const double turn = std::fmod(night / period + phase, 1);
    if (shape == turn_shape::square) return turn < 2.0 / 7 ? size : -size;
    if (shape == turn_shape::sawtooth) return size * (2 * turn - 1);
    if (shape == turn_shape::triangle) return size * (4 * std::abs(turn - 0.5) - 1);
    return size * std::sin(2 * std::numbers::pi * turn);
  }
};

// A step, or a drift if it lasts. Sizes are differences of logarithms.
struct planted_change {
  int night;
  double size;
  int lasts = 1;
};

// Starts as 300 to 800 nights with 1% to 2.5% of noise, a week, and a slower cycle of sines.
struct planted_series {
  explicit planted_series(unsigned seed) : random(seed) {
    nights = static_cast<int>(between(300, 800));
    noise = between(0.01, 0.025);
    const double slower =
        std::vector<double>{30, 30.44, 91.3, between(20, nights / 3.2)}[random() % 4];
    cycles = {{7, between(0.03, 0.12), between(0, 1), any_shape(2)},
              {slower, between(0.04, 0.15), between(0, 1), turn_shape::sine}};
  }

  double between(double low, double high) {
    return std::uniform_real_distribution(low, high)(random);
  }
  turn_shape any_shape(unsigned of_first) { return static_cast<turn_shape>(random() % of_first); }

  // Each lies in a part of the series of its own.
  void add_steps(int count) {
    for (int i = 0; i < count; ++i) {
      const auto night = static_cast<int>(
          between(nights * i / static_cast<double>(count) + 10, nights * (i + 1.0) / count - 10));
      const double size = between(0.08, 0.25);
      changes.push_back({night, random() % 3 == 0 ? -size : size});
    }
  }

  void add_even_steps(double second_sign) {
    const double size = between(0.08, 0.15);
    for (int i = 1; i <= 4; ++i)
      changes.push_back({nights * i / 5, i % 2 == 0 ? second_sign * size : size});
  }

  void measure() {
    std::normal_distribution<double> normal(0, noise);
    double error = normal(random);
    for (int night = 0; night < nights; ++night) {
      error = correlation * error + std::sqrt(1 - correlation * correlation) * normal(random);
      if (between(0, 1) < missing) continue;
      double level = 0;
      for (const planted_change& each : changes)
        level += each.size * std::clamp((night + 1.0 - each.night) / each.lasts, 0.0, 1.0);
      double rest = error + (between(0, 1) < spikes ? between(0.1, 0.7) : 0);
      for (const planted_cycle& each : cycles) rest += each.at(night);
      values.push_back(100 * (is_additive ? std::exp(level) + rest : std::exp(level + rest)));
      seconds.push_back(86400.0 * night + between(0, 3600));
    }
  }

  // A step must be within 3 runs of its place and a drift within its span, and either within 4%
  // of its size.
  [[nodiscard]] bool matches(const change_point& found, const planted_change& real) const {
    const auto place = std::ranges::lower_bound(seconds, 86400.0 * real.night) - seconds.begin();
    const auto distance = std::abs(static_cast<std::ptrdiff_t>(found.index) - place);
    return found.kind == (real.lasts == 1 ? change_kind::step : change_kind::drift) &&
           distance <= std::max(3, real.lasts / 2) &&
           std::abs(std::log(found.after / found.before) - real.size) < 0.04;
  }

  std::mt19937 random;
  int nights = 0;
  double noise = 0;
  double correlation = 0;
  double missing = 0;  // shares of the nights
  double spikes = 0;
  bool is_additive = false;
  std::vector<planted_cycle> cycles;
  std::vector<planted_change> changes;
  std::vector<double> values;
  std::vector<double> seconds;
};

struct series_kind {
  std::string name;
  std::function<void(planted_series&)> adjust;
};

// A series that its kind gives no changes gets none, one or two steps.
std::vector<series_kind> series_kinds() {
  return {
      {"a week and a slower cycle", [](planted_series&) {}},
      {"other shapes",
       [](planted_series& made) {
         for (planted_cycle& each : made.cycles) each.shape = made.any_shape(4);
       }},
      {"three cycles",
       [](planted_series& made) {
         made.cycles[1].period = 30.44;
         made.cycles.push_back({made.nights / made.between(2, 3), made.between(0.04, 0.1),
                                made.between(0, 1), turn_shape::sine});
       }},
      {"a season of one to three turns",
       [](planted_series& made) { made.cycles[1].period = made.nights / made.between(1.1, 3); }},
      {"24 and 168",
       [](planted_series& made) {
         made.nights += 300;
         made.cycles[0].period = 24;
         made.cycles[1].period = 168;
         made.cycles[1].shape = made.any_shape(2);
       }},
      {"additive", [](planted_series& made) { made.is_additive = true; }},
      {"correlated noise", [](planted_series& made) { made.correlation = made.between(0.4, 0.8); }},
      {"missing nights", [](planted_series& made) { made.missing = 0.1; }},
      {"spikes", [](planted_series& made) { made.spikes = 0.02; }},
      {"two slowdowns with their reverts", [](planted_series& made) { made.add_even_steps(-1); }},
      {"a staircase", [](planted_series& made) { made.add_even_steps(1); }},
      {"a drift", [](planted_series& made) {
         made.changes = {{static_cast<int>(made.nights * made.between(0.1, 0.5)),
                          made.between(0.1, 0.3),
                          static_cast<int>(made.nights * made.between(0.15, 0.4))}};
       }}};
}

struct change_tally {
  int real = 0;
  int missed = 0;
  int invented = 0;
  int wrong_series = 0;

  void add(const planted_series& made) {
    std::vector<change_point> found =
        find_changes(made.values, 0.05, {}, trends::as_one, made.seconds);
    std::erase_if(found, [](const change_point& each) { return each.kind == change_kind::cycle; });
    const int missed_before = missed;
    for (const planted_change& change : made.changes) {
      ++real;
      if (std::erase_if(found,
                        [&](const change_point& each) { return made.matches(each, change); }) == 0)
        ++missed;
    }
    invented += static_cast<int>(found.size());
    if (!found.empty() || missed > missed_before) ++wrong_series;
  }
};

// GPUSWEEP_SERIES sets how many series of each kind are drawn, and shows the counts.
TEST_CASE("among several cycles, only the real changes are found") {
  const std::string asked = environment_variable("GPUSWEEP_SERIES");
  const int count = asked.empty() ? 6 : std::stoi(asked);
  int seed = 0;
  int wrong_series = 0;
  for (const series_kind& kind : series_kinds()) {
    change_tally tally;
    for (int i = 0; i < count; ++i) {
      planted_series made(static_cast<unsigned>(seed++));
      kind.adjust(made);
      if (made.changes.empty()) made.add_steps(i % 3);
      made.measure();
      tally.add(made);
    }
    if (!asked.empty()) {
      WARN(kind.name << ": " << tally.wrong_series << " wrong series, " << tally.invented
                     << " false, " << tally.missed << " of " << tally.real << " missed");
    }
    CAPTURE(kind.name);
    CHECK(tally.wrong_series <= std::max(1, count / 8));
    wrong_series += tally.wrong_series;
  }
  CHECK(wrong_series <= seed / 25);
}

TEST_CASE("two slowdowns with their reverts, or a staircase, are no cycle or trend") {
  const double second_sign = GENERATE(-1.0, 1.0);
  for (unsigned seed = 0; seed < 20; ++seed) {
    planted_series made(seed);
    made.nights /= 3;
    made.cycles.clear();
    made.add_even_steps(second_sign);
    made.measure();
    CAPTURE(seed, second_sign);
    const auto is_that_step = [](const change_point& found, const planted_change& real) {
      return found.kind == change_kind::step &&
             std::abs(static_cast<int>(found.index) - real.night) <= 5;
    };
    CHECK(std::ranges::equal(find_changes(made.values, 0.05), made.changes, is_that_step));
  }
}

TEST_CASE("each cycle is named with its period and span, and an arc that comes back is nothing") {
  planted_series made(1);
  made.nights = 500;
  made.noise = 0.02;
  made.cycles = {{1000, 0.3, 0, turn_shape::sine},
                 {190, 0.1, 0.3, turn_shape::sine},
                 {23, 0.08, 0, turn_shape::sine}};
  made.changes = {{300, 0.2}};
  made.measure();
  const std::vector<change_point> found = find_changes(made.values, 0.05);
  REQUIRE(found.size() == 3);
  CHECK(found[0].period == Approx(190).margin(8));
  CHECK(found[0].ratio() == Approx(std::exp(0.2)).margin(0.03));
  CHECK(found[1].period == Approx(23).margin(0.1));
  CHECK(found[1].ratio() == Approx(std::exp(0.16)).margin(0.02));
  CHECK(made.matches(found[2], made.changes[0]));
}

TEST_CASE(
    "a step among cycles shows after five nights, and tonight's baseline follows both cycles") {
  for (unsigned seed = 0; seed < 8; ++seed) {
    CAPTURE(seed);
    planted_series made(seed);
    made.noise = 0.005;
    made.missing = 0.05;
    made.measure();
    const std::vector<double> adjusted = in_phase_with_last(made.values, 0.05, made.seconds);
    REQUIRE(adjusted.size() == made.values.size());
    CHECK(std::ranges::max(adjusted) / std::ranges::min(adjusted) < 1.05);

    for (double& value : std::span(made.values).last(5)) value *= 1.15;
    const std::vector<change_point> found =
        find_changes(made.values, 0.05, {}, trends::as_one, made.seconds);
    CHECK(std::ranges::count(found, change_kind::cycle, &change_point::kind) ==
          std::ssize(found) - 1);
    REQUIRE_FALSE(found.empty());
    CHECK(found.back().index == made.values.size() - 5);
  }
}

TEST_CASE("bursts of outliers don't hide steps") {
  planted_series made(2);
  made.nights = 600;
  made.noise = 0.02;
  made.cycles.clear();
  made.changes = {{100, 0.1}, {150, -0.1}, {260, 0.1}, {330, -0.1}, {450, 0.1}};
  made.measure();
  for (const std::size_t start : {30, 200, 380, 520})
    for (double& value : std::span(made.values).subspan(start, 3)) value *= 1.5;
  CHECK(std::ranges::equal(
      find_changes(made.values, 0.05), made.changes,
      [&](const auto& found, const auto& real) { return made.matches(found, real); }));
}

}  // namespace
}  // namespace gpusweep::test
