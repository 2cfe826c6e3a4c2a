#include "analysis/history/change_detector.hpp"

#include <deque>
#include <random>

#include "analysis/summary.hpp"
#include "support/catch.hpp"

namespace gpusweep::test {
namespace {

// Plays nights of made-up figures through change_detector. As on the H200, rounds vary by 3%, and
// whole runs by 1% more.
class nights {
 public:
  explicit nights(std::size_t cells, unsigned seed = 1) : histories_(cells), random_(seed) {}

  // `level` is that of the first cell; the others stay at 100.
  std::vector<change_record> play(double level, const std::string& hardware = "") {
    run_record& run = runs_.emplace_back(measure(level, hardware));
    run.info.id = std::ssize(runs_);
    for (std::size_t i = 0; i < histories_.size(); ++i) {
      histories_[i].push_back({&run.info, 1, run.cells[i].results.front().total->value, {}});
    }
    const past_source past{
        [&](const cell_identity& cell, const metric&) {
          return series_history{{}, 0.05, histories_[std::stoul(cell.key)]};
        },
        [&](std::int64_t id) -> const run_record& { return runs_[id - 1]; },
        [&](const std::string&) { return runs_.size() > 1 ? &runs_.end()[-2] : nullptr; },
        [](const auto&...) { return false; }};
    const run_record repeat = measure(level, hardware);
    const change_detector detector(run, past);
    handed_on += detector.slow_again(repeat).size();
    std::vector<change_record> changes = detector.conclude(&repeat);
    for (const change_record& each : changes)
      histories_[std::stoul(each.cell)].back().verdict = each.verdict;
    std::erase_if(changes, [](const change_record& each) {
      return each.verdict == change_verdict::unconfirmed;
    });
    return changes;
  }

  std::size_t handed_on = 0;  // to the comparison of two commits

 private:
  run_record measure(double level, const std::string& hardware) {
    run_record run;
    run.info.hardware = hardware;
    run.experiments.emplace_back().name = "e";
    for (std::size_t i = 0; i < histories_.size(); ++i) {
      cell_record& cell = run.cells.emplace_back();
      cell.identity = {"e", "p", std::to_string(i), "", ""};
      cell.status = cell_status::ok;
      result& time = cell.results.emplace_back();
      time.measured = {"time", "us", direction::lower, true};
      const double centre = (i == 0 ? level : 100) * noise(0.01);
      for (int round = 1; round <= 10; ++round)
        time.rounds.push_back(make_round(round, {centre * noise(0.03)}));
      time.total = summarise(time.rounds);
    }
    return run;
  }

  double noise(double share) { return std::lognormal_distribution(0.0, share)(random_); }

  std::deque<run_record> runs_;
  std::vector<std::vector<history_point>> histories_;
  std::mt19937 random_;
};

TEST_CASE("a suspect that stays unconfirmed and worse goes to the commits on its second night") {
  std::size_t on_second_night = 0;
  for (unsigned seed = 0; seed < 200; ++seed) {
    nights history(1, seed);
    history.play(100);
    history.play(109);
    REQUIRE(history.handed_on == 0);
    history.play(109);
    on_second_night += history.handed_on;
  }
  CHECK(on_second_night >= 3);
}

TEST_CASE("100 nights of 200 unchanged cells are quiet") {
  nights played(200);
  std::size_t reports = 0;
  for (int night = 0; night < 100; ++night) reports += played.play(100).size();
  CHECK(reports == 0);
}

TEST_CASE("one 15% slowdown among 200 cells is caught on its first night, and reported once") {
  const int history = GENERATE(3, 12);
  int caught = 0;
  for (unsigned seed = 0; seed < 20; ++seed) {
    nights played(200, seed);
    for (int night = 0; night < history; ++night) played.play(100);
    const auto found = played.play(115);
    if (found.empty()) continue;
    ++caught;
    CHECK((found.size() == 1 && found.front().cell == "0" &&
           found.front().verdict == change_verdict::regressed));
    for (int night = 0; night < 6; ++night) CHECK(played.play(115).empty());
  }
  CHECK(caught >= 19);
}

TEST_CASE("a drift that trips no single night is reported") {
  nights played(1);
  std::vector<change_record> found;
  int night = 0;
  for (; night < 100 && found.empty(); ++night) found = played.play(100 * std::pow(1.002, night));
  REQUIRE(found.size() == 1);
  CHECK(found.front().verdict == change_verdict::regressed);
  CHECK(night > 25);  // by when it has drifted 5%
  CHECK(night < 60);
  for (int next = 0; next < 10; ++next)
    CHECK(played.play(100 * std::pow(1.002, night + next)).empty());
}

TEST_CASE("each node of a cluster is judged against its own history") {
  nights played(1);
  played.play(100, "node a");
  const auto first = played.play(120, "node b");
  REQUIRE(first.size() == 1);
  CHECK(first.front().verdict == change_verdict::changed);
  CHECK_THAT(first.front().note, has_text("other hardware"));
  for (int night = 0; night < 15; ++night) {
    CHECK(played.play(100, "node a").empty());
    CHECK(played.play(120, "node b").empty());
  }
  CHECK(played.play(120, "node a").at(0).verdict == change_verdict::regressed);
}

TEST_CASE("slow weekends become known, and a slowdown among them is still caught") {
  nights played(1);
  const auto level = [](int night) { return night % 7 < 5 ? 100 : 120; };
  for (int night = 0; night < 35; ++night) played.play(level(night));
  for (int night = 35; night < 100; ++night) {
    for (const change_record& each : played.play(level(night)))
      FAIL_CHECK("night " << night << ": " << name_of(each.verdict) << ", " << each.note);
  }
  CHECK(played.play(120).at(0).verdict == change_verdict::regressed);
}

}  // namespace

}  // namespace gpusweep::test
