#include "analysis/judge/diff.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <random>

#include "analysis/history/change_detector.hpp"
#include "analysis/statistics.hpp"
#include "exchange/run_builder.hpp"
#include "support/catch.hpp"
#include "support/processes.hpp"

namespace gpusweep::test {
namespace {

using values = std::vector<double>;

// One cell for each list of round values.
run_record run_of(const std::vector<values>& cells, direction better = direction::lower,
                  const std::string& target = "card") {
  run_info info;
  info.uuid = "any";
  info.target = target;
  run_builder run(info);
  for (std::size_t i = 0; i < cells.size(); ++i) {
    cell_record& made = run.cell_for("test", {}, {"n=" + std::to_string(i), {}});
    int round = 0;
    for (const double value : cells[i])
      run_builder::add_sample(made, {"time", "us", better, true}, ++round, value);
  }
  return run.finish("");
}

diff_row only_row(const values& a, const values& b, direction better = direction::lower) {
  return diff_runs(run_of({a}, better), run_of({b}, better)).at(0);
}

struct splitter {
  std::array<values, 2> metrics{process_medians(2), process_medians(3)};
  std::mt19937 random{2024};

  std::pair<values, values> split(std::size_t which, double factor = 1) {
    values& all = metrics.at(which);
    std::ranges::shuffle(all, random);
    values b(all.begin() + 10, all.begin() + 20);
    for (double& value : b) value *= factor;
    return {values(all.begin(), all.begin() + 10), b};
  }

  int count(std::size_t which, double factor, std::initializer_list<verdict> wanted) {
    int found = 0;
    for (int i = 0; i < 1000; ++i) {
      const auto [a, b] = split(which, factor);
      found += static_cast<int>(std::ranges::count(wanted, only_row(a, b).outcome));
    }
    return found;
  }
};

TEST_CASE("identical code on an H200 is flagged in at most 1% of splits") {
  splitter data;
  for (const std::size_t which : {0, 1})
    CHECK(data.count(which, 1, {verdict::regressed, verdict::improved}) <= 10);
}

TEST_CASE("a 15% slowdown of the round trip is caught in 95% of splits") {
  CHECK(splitter().count(1, 1.15, {verdict::regressed}) >= 950);
}

TEST_CASE("a diff of 200 unchanged rows has a finding in at most 1 of 20 tries") {
  splitter data;
  int alarms = 0;
  for (int attempt = 0; attempt < 1000; ++attempt) {
    std::vector<values> a(200);
    std::vector<values> b(200);
    for (std::size_t i = 0; i < a.size(); ++i) std::tie(a[i], b[i]) = data.split(i % 2);
    alarms += std::ranges::any_of(diff_runs(run_of(a), run_of(b)), is_finding) ? 1 : 0;
  }
  CHECK(alarms <= 50);
}

TEST_CASE(
    "one process on each side is flagged in at most 1% of pairs, and always when twice as slow") {
  for (const values& all : splitter().metrics) {
    int flagged = 0;
    int caught = 0;
    for (const double a : all) {
      for (const double b : all) {
        flagged += only_row({a}, {b}).outcome == verdict::regressed ? 1 : 0;
        caught += only_row({a}, {2 * b}).outcome == verdict::regressed ? 1 : 0;
      }
    }
    CHECK(flagged <= 16);
    CHECK(caught == 1600);
  }
}

TEST_CASE("Welch's interval matches one worked out by hand") {
  // Logarithms 0, .1, .2 against 1, 1.1, 1.2: the error is sqrt(.02 / 3), and t with 4
  // degrees 2.7764.
  const comparison found =
      judge_rounds(values{1, std::exp(0.1), std::exp(0.2)},
                   values{std::numbers::e, std::exp(1.1), std::exp(1.2)}, {0.05});
  CHECK(std::log(found.ratio.value()) == Approx(1));
  CHECK(std::log(found.ci_high.value()) == Approx(1.22670).epsilon(1e-4));
}

TEST_CASE("Benjamini-Hochberg accepts everything up to the largest p under its line") {
  const std::vector<std::optional<double>> p{0.036, 0.2, std::nullopt, 0.013, 0.03};
  CHECK(discoveries(p) == std::vector{true, false, false, true, true});
}

TEST_CASE("verdicts follow the direction, the margin and the target") {
  const values base{100, 101, 99, 100};
  const values up{120, 121, 119, 120};
  CHECK(only_row(base, up).outcome == verdict::regressed);
  CHECK(only_row(up, base).outcome == verdict::improved);
  CHECK(only_row(base, up, direction::higher).outcome == verdict::improved);
  CHECK(only_row(base, up, direction::neither).outcome == verdict::changed);
  CHECK(only_row(base, {102, 103, 101, 102}).outcome == verdict::equivalent);
  CHECK(diff_runs(run_of({base}), run_of({up}), 0.3).at(0).outcome == verdict::equivalent);
  CHECK(diff_runs(run_of({base}), run_of({up}, direction::lower, "other")).at(0).outcome ==
        verdict::slower);
}

TEST_CASE("too few or too noisy rounds are inconclusive, and say what would settle it") {
  run_record later = run_of({{200, 200, 200}});
  later.experiments[0].plugin = "throughput";
  const diff_row few = diff_runs(run_of({{100, 100}}), later).at(0);
  CHECK(few.outcome == verdict::inconclusive);
  CHECK(few.figures.ratio == 2);
  CHECK_THAT(few.note, has_text("at least 3 rounds"));
  CHECK_THAT(only_row({90, 100, 110}, {90, 100, 110}).note, has_text("rounds would settle it"));
}

TEST_CASE("zeros and counts give verdicts, and never NaN") {
  const diff_row zeros = only_row({0, 0, 0}, {0, 0, 0});
  CHECK(zeros.outcome == verdict::equivalent);
  CHECK(zeros.figures.ratio == 1);
  const diff_row from_zero = only_row({0, 0, 0}, {5, 5, 5});
  CHECK(from_zero.outcome == verdict::regressed);
  CHECK_FALSE(from_zero.figures.ratio);
  CHECK(only_row({5, 5, 5}, {0, 0, 0}).figures.ratio == 0);
  CHECK(only_row({1022, 1022, 1022}, {1022, 1022, 1022}).outcome == verdict::equivalent);
}

TEST_CASE("a cell that wanders between runs needs a larger change, but an old step doesn't count") {
  const auto outcome = [](const values& history) {
    return diff_runs(
               run_of({{100, 101, 99}}), run_of({{112, 113, 111}}), {},
               [&](const cell_identity&, const metric&) { return values_by_version{history}; })
        .at(0)
        .outcome;
  };
  CHECK(outcome({100, 110, 95, 108, 99, 112, 101, 93, 107, 100}) == verdict::inconclusive);
  CHECK(outcome({100, 110, 95, 108, 99, 112, 101, 93, 107}) == verdict::regressed);
  CHECK(outcome({50, 50.1, 50, 50.2, 50, 100, 100.2, 100, 100.3, 100}) == verdict::regressed);
}

TEST_CASE("a verdict that rests on earlier runs says that an export would get another") {
  const auto note = [](const values& b) {
    values_by_version history{{100, 110, 95, 108, 99, 112, 101, 93, 107, 100}};
    return diff_runs(run_of({{100, 101, 99}}), run_of({b}), {},
                     [&](const auto&...) { return history; })
        .at(0)
        .note;
  };
  CHECK_THAT(note({112, 113, 111}), has_text("rests on how earlier runs vary"));
  CHECK(note({200, 202, 198}).empty());
}

TEST_CASE("a row shows the figures that its change is computed from") {
  // The medians are equal, but the middle three of b are 100, 100 and 115.7625.
  const diff_row row = only_row(values(5, 100), {100, 100, 100, 115.7625, 119});
  CHECK(row.a == 100);
  CHECK(row.b.value() == Approx(105));
  CHECK(row.figures.ratio == Approx(1.05));
}

TEST_CASE("pairing by round sees through what a round's cells share") {
  const values a{100, 150, 80, 120, 95};
  const values b{105, 157.6, 84, 126.1, 99.7};
  CHECK(judge_rounds(a, b, {.margin = 0.02, .sides = relation::one_run}).p < 0.001);
  CHECK(judge_rounds(a, b, {0.02}).p > 0.5);
}

TEST_CASE("one slow round hides no change, and two modes are named") {
  const diff_row hidden = only_row({10, 10.1, 9.9, 10, 10.1, 9.9, 10, 10, 10, 20}, values(10, 12));
  CHECK(hidden.outcome == verdict::regressed);
  CHECK(hidden.figures.ratio == Approx(1.2).margin(0.005));
  values modes(11, 10);
  modes.resize(20, 20);
  const diff_row mixed = only_row(values(10, 10), modes);
  CHECK(mixed.outcome == verdict::regressed);
  CHECK(mixed.figures.ratio == Approx(std::pow(2, 7.0 / 16)));  // 7 of the middle 16 are doubled
  CHECK_THAT(mixed.note, has_text("b's rounds have two modes, near 10.0 us and 20.0 us"));
}

TEST_CASE("a certain change inside the margin is equivalent, and says that it is real") {
  const diff_row small = only_row({100, 100.1, 99.9, 100}, {103.2, 103.3, 103.1, 103.2});
  CHECK(small.outcome == verdict::equivalent);
  CHECK(small.note == "a real change, but inside the margin");
  CHECK(only_row({100, 100.1, 99.9, 100}, {100, 100.2, 99.9, 100}).note.empty());
}

TEST_CASE("rounds that all fall on one tick leave an interval of a tick to each side") {
  const comparison found = judge_rounds(values(10, 3.2), values(10, 3.2), {0.05, 0.032});
  CHECK(found.ci_high == Approx(1.01));
  CHECK(found.ci_low == Approx(1 / 1.01));
}

run_record run_on_gpu(const values& rounds) {
  run_record run = run_of({rounds});
  run.info.seed = 1;
  run.environment["compute_capability"] = "9.0";
  return run;
}

diff_row row_on_gpu(const values& a, const values& b) {
  return diff_runs(run_on_gpu(a), run_on_gpu(b)).at(0);
}

// `nightly`, with one earlier run.
struct second_night {
  second_night(const values& a, const values& b) : runs{run_on_gpu(a), run_on_gpu(b)} {}

  static double figure_of(const run_record& run) { return run.cells[0].results[0].total->value; }

  std::array<run_record, 2> runs;
  past_source past{[this](const auto&...) {
                     return series_history{{}, 0.05, transformed(runs, [](const run_record& run) {
                                             return history_point{&run.info, 1, figure_of(run), {}};
                                           })};
                   },
                   [this](std::int64_t) -> const run_record& { return runs[0]; },
                   [this](const std::string&) { return runs.data(); },
                   [](const auto&...) { return false; }};
  change_detector detector{runs[1], past};
};

// batch_time on an H200. Its output lies near the SM in some rounds, and far from it in others.
TEST_CASE("on a GPU, rounds that clearly go together are paired") {
  const values before{3.178, 3.099, 3.104, 3.091, 3.210, 3.188, 3.102, 3.097, 3.176, 3.203};
  const values again{3.180, 3.091, 3.084, 3.101, 3.200, 3.185, 3.116, 3.094, 3.190, 3.198};
  values more{3.419, 3.333, 3.331, 3.336, 3.429, 3.424, 3.336, 3.336, 3.406, 3.419};
  const auto width = [](const diff_row& row) { return *row.figures.ci_high - *row.figures.ci_low; };
  CHECK(row_on_gpu(before, again).outcome == verdict::equivalent);
  CHECK(row_on_gpu(before, more).outcome == verdict::regressed);
  CHECK(width(row_on_gpu(before, more)) < 0.01);
  CHECK(width(only_row(before, more)) > 0.03);
  std::ranges::sort(more);
  CHECK(width(row_on_gpu(before, more)) == width(only_row(before, more)));
}

TEST_CASE("a slowdown that only pairing shows is noted by diff, and confirmed by nightly") {
  const values before{100, 130, 80, 120, 90, 140, 70, 110, 100, 125};
  values slower = transformed(before, [](double value) { return 1.1 * value; });
  CHECK(only_row(before, slower).outcome == verdict::inconclusive);
  CHECK(row_on_gpu(before, slower).outcome == verdict::regressed);
  CHECK_THAT(row_on_gpu(before, slower).note, has_text("rests on pairing the rounds"));

  const second_night night(before, slower);
  const run_record unfinished = run_on_gpu({slower.begin(), slower.begin() + 8});
  CHECK_FALSE(night.detector.weigh(unfinished.cells[0], 20).at(0).p);
  slower.insert(slower.end(), {110, 110});
  const run_record repeat = run_on_gpu(slower);
  CHECK(night.detector.conclude(&repeat).at(0).verdict == change_verdict::regressed);
}

TEST_CASE("nightly reports just what diff finds in the same two runs, and shows its figures") {
  std::mt19937 random(GENERATE(1, 2));
  const auto noise = [&](double share) { return std::lognormal_distribution(0.0, share)(random); };
  std::map<verdict, int> seen;
  int paired = 0;
  for (int i = 0; i < 1000; ++i) {
    const double change = noise(0.1);
    const double shared = i % 2 == 0 ? 0.001 : 0.1;
    values a(3 + random() % 12);
    values b;
    for (double& value : a) {
      const double level = 100 * noise(shared);
      value = level * noise(0.02);
      b.push_back(level * noise(0.02) * change);
    }
    const diff_row row = row_on_gpu(a, b);
    run_record repeat = run_on_gpu(b);
    repeat.experiments[0].measure.rounds = 3;  // so that it has a single look, as diff has
    const std::vector<change_record> suspects = second_night(a, b).detector.conclude(&repeat);
    CAPTURE(a, b);
    ++seen[row.outcome];
    paired += row.figures.is_paired ? 1 : 0;
    CHECK(*row.b / *row.a == Approx(row.figures.ratio.value()));
    if (row.outcome == verdict::inconclusive && row.figures.counts_slow_executions) {
      CHECK(suspects.at(0).verdict == change_verdict::unconfirmed);
      continue;
    }
    REQUIRE(suspects.size() == (row.outcome < verdict::inconclusive ? 1 : 0));
    for (const change_record& each : suspects) {
      CHECK(name_of(each.verdict) == name_of(row.outcome));
      CHECK((each.before == row.a && each.after == row.b));
    }
  }
  CHECK(seen.size() == 4);
  CHECK(paired > 100);
}

TEST_CASE("pairing raises no false alarms among rounds that have nothing in common") {
  splitter processes;
  int alarms = 0;
  int paired = 0;
  for (std::size_t i = 0; i < 4000; ++i) {
    const auto [a, b] = processes.split(i % 2);
    const diff_row row = row_on_gpu(a, b);
    alarms += row.outcome == verdict::regressed || row.outcome == verdict::improved ? 1 : 0;
    paired += row.figures.ci_high != only_row(a, b).figures.ci_high ? 1 : 0;
  }
  CHECK(alarms <= 40);
  CHECK(paired <= 80);
}

}  // namespace
}  // namespace gpusweep::test
