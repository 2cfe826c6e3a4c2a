#include <set>

#include "analysis/statistics.hpp"
#include "search/importance.hpp"
#include "search/searcher.hpp"
#include "support/catch.hpp"

namespace gpusweep::test {
namespace {

using search::point;
using landscape = std::function<std::optional<double>(const point&)>;

search::space grid_of(std::size_t dimensions, int values) {
  search::space made;
  for (std::size_t d = 0; d < dimensions; ++d) {
    search::dimension& choices = made.dimensions.emplace_back();
    for (int i = 1; i <= values; ++i)
      choices.push_back({{"p" + std::to_string(d), std::to_string(i)}});
  }
  return made;
}

// Least at (2, 5, 3, any).
double bowl(const point& at) {
  return 10 + std::pow(at[0] - 2.0, 2) + 3 * std::pow(at[1] - 5.0, 2) + std::abs(at[2] - 3.0);
}

std::vector<point> tries_of(search::searcher seeker, const landscape& cost, std::size_t count) {
  std::vector<point> all;
  while (all.size() < count) {
    const std::optional<point> next = seeker.propose();
    if (!next) break;
    const std::optional<double> value = cost(all.emplace_back(*next));
    seeker.hear(*next, value ? std::optional(merit{0, *value}) : std::nullopt);
  }
  return all;
}

double median_tries_to_best(const std::vector<search::earlier_results>& history) {
  std::vector<double> counts;
  for (std::uint64_t seed = 0; seed < 5; ++seed) {
    const std::vector<point> all = tries_of({grid_of(4, 7), seed, history}, bowl, 50);
    counts.push_back(static_cast<double>(std::ranges::find(all, 10, bowl) - all.begin() + 1));
  }
  return median(counts);
}

search::earlier_results results_of(double sign) {
  const search::space all = grid_of(4, 7);
  search::earlier_results made;
  const std::vector<point> points = search::sampler(all, 0).list().value();
  for (const point& each : points) {
    value_map values;
    for (std::size_t d = 0; d < each.size(); ++d)
      values.insert(*all.dimensions[d][each[d]].begin());
    made.emplace_back(values, merit{0, sign * bowl(each)});
  }
  return made;
}

TEST_CASE("a search beats chance, true history helps it, and false history costs little") {
  // By chance, the median is 238 tries.
  const double cold = median_tries_to_best({});
  CHECK(cold <= 35);
  CHECK(median_tries_to_best({results_of(1)}) <= 3);
  CHECK(median_tries_to_best({results_of(-1)}) <= cold + 15);
}

TEST_CASE("a search with history makes the cold one's tries too, and at most half as many again") {
  const double sign = GENERATE(1, -1);
  const std::uint64_t seed = GENERATE(0U, 1U, 2U);
  CAPTURE(sign, seed);
  const std::vector<point> cold = tries_of({grid_of(4, 7), seed}, bowl, 30);
  const std::vector<point> hinted = tries_of({grid_of(4, 7), seed, {results_of(sign)}}, bowl, 45);
  for (std::ptrdiff_t i = 0; i < std::ssize(cold); ++i) {
    const auto place = std::ranges::find(hinted, cold[static_cast<std::size_t>(i)]);
    CHECK(place - hinted.begin() <= i + std::max<std::ptrdiff_t>(6, i / 2));
  }
}

TEST_CASE("points that are proposed together, with history, are each proposed once") {
  search::searcher seeker(grid_of(3, 4), 3, {results_of(-1)});
  std::vector<point> all{{0, 0, 0}};
  seeker.expect(all.front());
  for (std::size_t heard = 0; heard < all.size(); ++heard) {
    while (all.size() < heard + 5) {
      const std::optional<point> next = seeker.propose();
      if (!next) break;
      all.push_back(*next);
    }
    seeker.hear(all[heard], merit{0, bowl(all[heard])});
  }
  CHECK(all.size() == 64);
  CHECK(std::set(all.begin(), all.end()).size() == 64);
}

TEST_CASE("a search visits each point once, and a seed means one order") {
  search::space odd = grid_of(3, 4);
  odd.constraints.push_back({{0, 2}, [](const point& at) { return (at[0] + at[2]) % 2 == 1; }});
  const std::vector<point> all = tries_of({odd, 7}, bowl, 100);
  CHECK(all.size() == 32);
  CHECK(std::set(all.begin(), all.end()).size() == 32);
  CHECK(tries_of({odd, 7}, bowl, 100) == all);
  CHECK(tries_of({odd, 8}, bowl, 100) != all);
}

TEST_CASE("a search learns where points fail") {
  const auto half = [](const point& at) {
    return at[3] > 2 ? std::nullopt : std::optional(bowl(at));
  };
  std::vector<double> failures;
  for (std::uint64_t seed = 0; seed < 5; ++seed) {
    const std::vector<point> all = tries_of({grid_of(4, 7), seed}, half, 60);
    failures.push_back(static_cast<double>(
        std::count_if(all.begin() + 20, all.end(), [&](const point& at) { return !half(at); })));
  }
  // By chance, 23 of these 40 would.
  CHECK(median(failures) <= 8);
}

TEST_CASE("a space of 10^12 is searched where one point in a million is allowed") {
  search::space huge = grid_of(4, 1000);
  const bool is_one_rule = GENERATE(false, true);
  const auto holds = [=](const point& at) {
    return is_one_rule ? (at[0] * 7919 + at[1] * 104729 + at[2] * 31 + at[3]) % 1000003 == 5
                       : at[0] == at[1] && at[2] + at[3] == 999;
  };
  if (is_one_rule) {
    huge.constraints = {{{0, 1, 2, 3}, holds}};
  } else {
    huge.constraints = {{{0, 1}, [](const point& at) { return at[0] == at[1]; }},
                        {{2, 3}, [](const point& at) { return at[2] + at[3] == 999; }}};
  }
  const auto cost = [](const point& at) {
    return std::abs(at[0] - 300.0) + std::abs(at[2] - 700.0);
  };
  const std::vector<point> all = tries_of({huge, 1}, cost, is_one_rule ? 5 : 60);
  CHECK(all.size() == (is_one_rule ? 5 : 60));
  CHECK(std::ranges::all_of(all, holds));
  // One point in 1,200 is so near.
  if (!is_one_rule) CHECK(std::ranges::min(transformed(all, cost)) <= 20);
}

TEST_CASE("importance gives each parameter's own factor") {
  std::vector<value_map> cells;
  std::vector<double> figures;
  search::space all = grid_of(4, 5);
  search::sampler drawer(all, 1);
  for (std::int64_t effort = 1'000'000; cells.size() < 80;) {
    const point at = *drawer.draw(effort);
    value_map& values = cells.emplace_back();
    for (std::size_t d = 0; d < at.size(); ++d) values.insert(*all.dimensions[d][at[d]].begin());
    figures.push_back((1 + at[0]) * (at[1] == 2 ? 1 : 1.5));
  }
  const std::map<std::string, search::effect> found = search::importance(cells, figures);
  CHECK(found.at("p0").typical == Approx(5).epsilon(0.1));
  CHECK(found.at("p1").typical == Approx(1.5).epsilon(0.1));
  CHECK(found.at("p2").typical < 1.05);
  CHECK(found.at("p3").typical < 1.05);
}

TEST_CASE("importance is that of the whole space, though tries crowd around the best cells") {
  // `tile` costs a factor of 4 except where `mode` is 0, and only there `pad` costs one of 2.
  std::multimap<double, value_map> tries;
  for (int i = 0; i < 6 * 2 * 2 * 16; ++i) {
    const int mode = i % 6;
    const int tile = i / 6 % 2;
    const int pad = i / 12 % 2;
    if (mode != 0 && i / 24 != mode) continue;
    tries.emplace(mode == 0 ? 1 + pad : 2.2 * (1 + 3 * tile),
                  value_map{{"mode", "m" + std::to_string(mode)},
                            {"tile", std::to_string(tile)},
                            {"pad", std::to_string(pad)},
                            {"idle", std::to_string(i / 24)}});
  }
  const auto found =
      search::importance(transformed(tries, [](const auto& each) { return each.second; }),
                         transformed(tries, [](const auto& each) { return each.first; }));
  CHECK(found.at("tile").typical == Approx(4).epsilon(0.1));
  CHECK(found.at("pad").typical < 1.1);
  CHECK(found.at("pad").near_best == Approx(2).epsilon(0.1));
}

}  // namespace
}  // namespace gpusweep::test
