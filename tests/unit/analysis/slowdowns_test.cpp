#include "analysis/findings/slowdowns.hpp"

#include <cmath>
#include <deque>
#include <random>

#include "analysis/findings/grouping.hpp"
#include "base/utc.hpp"
#include "support/catch.hpp"

namespace gpusweep {
namespace {

// Made-up nights of one board. A night's commit is its number.
struct made_up_nights {
  explicit made_up_nights(std::size_t count, bool are_judged = false) : runs(count) {
    for (std::size_t i = 0; i < count; ++i) {
      runs[i].id = static_cast<std::int64_t>(i);
      runs[i].target = "board";
      runs[i].started_at = utc_second(std::chrono::days(20000 + i)) + "Z";
      runs[i].git_commit = std::to_string(i);
      runs[i].is_judged = are_judged;
    }
  }

  figure_past past(const std::function<double(std::size_t)>& value, const std::string& cell = "") {
    figure_past made{{{1, "board", {"blur", "", cell, "", ""}, {"time"}}, 0.05, {}}, {}, {}};
    for (std::size_t i = 0; i < runs.size(); ++i)
      made.history.points.push_back({&runs[i], 1, value(i), {}});
    return made;
  }

  void report(figure_past& to, std::size_t night, double before, double after) {
    const auto outcome = after > before ? change_verdict::regressed : change_verdict::improved;
    to.reported.push_back({night, &changes.emplace_back(change_record{
                                      "blur", "", "time", "us", before, after, outcome, ""})});
  }

  std::vector<run_info> runs;
  std::deque<change_record> changes;
};

std::optional<double> no_mean(const run_info& /*run*/) {
  return std::nullopt;
}

// "first night-night of the repair" for each.
std::vector<std::string> lives_of(const figure_past& past, const mean_source& means = no_mean) {
  return transformed(slowdowns_in(past, means), [](const symptom& each) {
    return each.since.commit + "-" + each.fixed.commit + (each.is_accepted() ? " accepted" : "");
  });
}

using lives = std::vector<std::string>;

TEST_CASE("a revert fixes the slowdown of its own size, whichever came first") {
  made_up_nights nights(40);
  const auto with_last_level = [&](double last) {
    return lives_of(nights.past(
        [&](std::size_t i) { return std::array{100.0, 150.0, 180.0, last}.at(i / 10); }));
  };
  CHECK(with_last_level(150) == lives{"10-", "20-30"});
  CHECK(with_last_level(120) == lives{"10-30", "20-"});
  CHECK(with_last_level(100) == lives{"10-30", "20-30"});
  CHECK(with_last_level(165) == lives{"10-", "20-"});
}

TEST_CASE("a slowdown stays open through a short dip, and while a further one is young") {
  made_up_nights nights(94);
  CHECK(lives_of(nights.past([](std::size_t i) {
          return i < 40 || (i >= 60 && i < 64) ? 100 : 130;
        })) == lives{"40-"});
  for (std::size_t count = 16; count <= 20; ++count) {
    made_up_nights few(count);
    const auto level = [](std::size_t i) { return i < 16 ? 130 : 170; };
    CHECK(lives_of(few.past([&](std::size_t i) { return i < 10 ? 100 : level(i); })) ==
          lives{"10-"});
  }
}

TEST_CASE("a short stretch between two steps hides neither, on any night") {
  const auto level = [](std::size_t i) {
    return std::array{100.0, 130.0, 170.0, 220.0}.at((i >= 8 ? 1 : 0) + (i >= 14 ? 1 : 0) +
                                                     (i >= 17 ? 1 : 0)) *
           (1 + 0.01 * std::sin(static_cast<double>(i * i)));
  };
  for (std::size_t count = 13; count <= 30; ++count) {
    CAPTURE(count);
    made_up_nights nights(count);
    CHECK(lives_of(nights.past(level)) == (count < 22 ? lives{"8-"} : lives{"8-", "14-"}));
  }
}

TEST_CASE("a figure that creeps on after a night's report has a further slowdown") {
  made_up_nights nights(25, true);
  figure_past past = nights.past(
      [](std::size_t i) { return std::clamp(70 + 3 * static_cast<double>(i), 100.0, 130.0); });
  nights.report(past, 13, 103, 109);
  const std::vector<symptom> found = slowdowns_in(past, no_mean);
  REQUIRE(found.size() == 2);
  CHECK(found[1].before == 109);
  CHECK(found[1].after == 130);
}

TEST_CASE("a rate is worse when it falls") {
  made_up_nights nights(30);
  figure_past past = nights.past([](std::size_t i) { return i / 10 == 1 ? 80 : 100; });
  CHECK(lives_of(past) == lives{"20-"});
  past.history.series.measured.better = direction::higher;
  CHECK(lives_of(past) == lives{"10-20"});
}

TEST_CASE("a lucky night, or a faster power mode, fixes nothing") {
  made_up_nights nights(30, true);
  const std::size_t lucky = GENERATE(15, 29);
  figure_past past = nights.past([&](std::size_t i) { return i < 10 || i == lucky ? 100 : 130; });
  nights.report(past, 10, 100, 130);
  CHECK(lives_of(past) == lives{"10-"});

  for (std::size_t i = 0; i < 30; ++i) nights.runs[i].power_mode = i < 20 ? "15W" : "MAXN";
  for (std::size_t i = 20; i < 30; ++i) past.history.points[i].value = i < 25 ? 65 : 50;
  CHECK(lives_of(past) == lives{"10-"});
  nights.report(past, 25, 65, 50);
  CHECK(lives_of(past) == lives{"10-25"});
}

TEST_CASE("a change point among judged nights counts only where the night couldn't test it") {
  made_up_nights nights(30, true);
  figure_past past = nights.past([](std::size_t i) { return i < 10 ? 100 : 130; });
  CHECK(lives_of(past).empty());
  nights.report(past, 10, 100, 130);
  nights.changes.back().verdict = change_verdict::not_compared;
  CHECK(lives_of(past) == lives{"10-"});
}

TEST_CASE("a slowdown that the medians hide lasts as long as the means show it") {
  made_up_nights nights(30, true);
  figure_past past = nights.past([](std::size_t) { return 100; });
  nights.report(past, 10, 101, 150);
  CHECK(lives_of(past) == lives{"10-"});
  CHECK(lives_of(past, [](const run_info& run) {
          return run.id / 10 == 1 && run.id != 14 && run.id != 15 ? 150 : 101;
        }) == lives{"10-20"});
}

TEST_CASE("an accepted trend that goes on is a new slowdown") {
  made_up_nights nights(120);
  figure_past past = nights.past([](std::size_t i) { return 100 + 0.5 * static_cast<double>(i); });
  REQUIRE(slowdowns_in(past, no_mean).size() == 1);
  const acceptance_record accepted{"blur", "", "time", 130, "more data", "then"};
  past.acceptances.push_back({0, &accepted});
  const std::vector<symptom> found = slowdowns_in(past, no_mean);
  REQUIRE(found.size() == 2);
  CHECK(found[0].is_accepted());
  CHECK_FALSE(found[1].is_accepted());
  CHECK(found[1].before == 130);
  CHECK(found[1].since.commit == "74");
}

TEST_CASE("a noisy step in many cells is one finding, which is open until the figures are back") {
  std::mt19937 random(30);
  std::lognormal_distribution noise(0.0, 0.025);
  made_up_nights nights(90);
  int right = 0;
  constexpr int tries = 100;
  for (int i = 0; i < tries; ++i) {
    const std::size_t begin = 15 + random() % 20;
    const std::size_t end = i % 2 == 0 ? 90 : begin + 15 + random() % 20;
    std::vector<symptom> symptoms;
    for (int cell = 0; cell < 6; ++cell) {
      const auto value = [&](std::size_t night) {
        return (night >= begin && night < end ? 112 : 100) * noise(random);
      };
      std::ranges::move(slowdowns_in(nights.past(value, std::to_string(cell)), no_mean),
                        std::back_inserter(symptoms));
    }
    const std::vector<finding_record> found = findings_of(symptoms, {});
    const auto status = end == 90 ? finding_status::open : finding_status::fixed;
    const bool is_right = found.size() == 1 && found[0].cells == 6 && found[0].status == status &&
                          found[0].since.commit == std::to_string(begin);
    right += is_right ? 1 : 0;
  }
  CHECK(right >= 95);
}

}  // namespace
}  // namespace gpusweep
