#include "analysis/history/change_points.hpp"

#include <algorithm>
#include <functional>
#include <map>
#include <random>

#include "exchange/csv/csv_reader.hpp"
#include "support/catch.hpp"
#include "support/files.hpp"

namespace gpusweep::test {
namespace {

using values = std::vector<double>;

bool is_near(const change_point& found, std::size_t index) {
  return found.index + 5 >= index && found.index <= index + 5;
}

TEST_CASE("Treeherder's series give the expected changes, and no others") {
  SKIP_UNLESS(fs::exists(foreign_data("series")), "no ../shared/data");
  for (const auto& [name, expected] : std::map<std::string, std::vector<std::size_t>>{
           {"runs1", {111}}, {"runs2", {899, 972, 1551}}, {"runs5", {}}, {"a11y", {}}}) {
    const std::string text = read(foreign_data("series/" + name + ".csv"));
    csv_reader reader(text, ',', name);
    values series;
    std::vector<std::string> fields;
    reader.next(fields);
    while (reader.next(fields)) series.push_back(std::stod(fields.back()));
    CAPTURE(name);
    CHECK(std::ranges::equal(find_changes(series, 0.05), expected, is_near));
  }
}

TEST_CASE("a small spike just before a step doesn't move it") {
  const values series{100, 100.1, 100, 99.9, 100, 100.1, 100, 102, 30, 30.03, 30, 29.97, 30, 30.03};
  const std::vector<change_point> found = find_changes(series, 0.05);
  REQUIRE(found.size() == 1);
  CHECK(found[0].index == 8);
}

// In how many of 200 seeded series of 200 nights, with 2% noise, the changes pass `check`.
int passes(const std::function<double(int, std::mt19937&)>& level,
           const std::function<bool(const std::vector<change_point>&)>& check) {
  int passed = 0;
  for (unsigned seed = 0; seed < 200; ++seed) {
    std::mt19937 random(seed);
    std::lognormal_distribution<double> noise(0, 0.02);
    values series(200);
    for (int night = 0; double& value : series) value = level(night++, random) * noise(random);
    passed += check(find_changes(series, 0.05)) ? 1 : 0;
  }
  return passed;
}

bool none(const std::vector<change_point>& changes) {
  return changes.empty();
}

TEST_CASE("steps are found where they are, among spikes too") {
  const auto both = [](const std::vector<change_point>& changes) {
    return std::ranges::equal(changes, std::vector<std::size_t>{60, 140}, is_near) &&
           changes[0].ratio() == Approx(1.08).margin(0.02) && changes[0].kind == change_kind::step;
  };
  const auto steps = [](int night, std::mt19937& /*unused*/) {
    return night >= 60 && night < 140 ? 108 : 100;
  };
  CHECK(passes(steps, both) >= 196);
  CHECK(passes([&](int night,
                   auto& random) { return steps(night, random) * (night % 37 == 5 ? 2 : 1); },
               both) >= 196);
}

TEST_CASE("noise, spikes, two modes and a step under the margin are no change") {
  CHECK(passes([](int, auto&) { return 100; }, none) == 200);
  CHECK(passes([](int night, auto&) { return night == 199 || night % 50 == 0 ? 300 : 100; },
               none) == 200);
  CHECK(passes([](int night, auto&) { return night < 100 ? 100 : 102; }, none) >= 198);
  CHECK(passes([](int, auto& random) { return random() % 2 == 0 ? 100 : 140; }, none) >= 196);
  CHECK(passes([](int, auto& random) { return random() % 5 != 0 ? 100 : 140; }, none) >= 196);
}

TEST_CASE("a slow drift shows, even when no two halves differ by the margin") {
  const auto rises = [](const std::vector<change_point>& changes) {
    return !changes.empty() &&
           std::ranges::all_of(changes, [](const auto& each) { return each.ratio() > 1; });
  };
  CHECK(passes([](int night, auto&) { return 100 + 0.04 * night; }, rises) >= 196);
  CHECK(passes([](int night, auto&) { return 100 + 0.15 * night; }, rises) == 200);
}

TEST_CASE("counts and zeros have change points too") {
  values series(30, 0);
  CHECK(find_changes(series, 0.05).empty());
  series.resize(40, 3);
  const auto changes = find_changes(series, 0.05);
  REQUIRE(changes.size() == 1);
  CHECK(changes[0].index == 30);
  CHECK_FALSE(changes[0].ratio());
}

TEST_CASE("a cycle whose period isn't whole is one finding") {
  const auto one_cycle = [](const std::vector<change_point>& changes) {
    return changes.size() == 1 && std::abs(changes[0].period - 23.6) < 0.5;
  };
  CHECK(passes([](int night, auto&) { return std::fmod(night, 23.6) < 9 ? 130 : 100; },
               one_cycle) >= 190);
}

}  // namespace
}  // namespace gpusweep::test
