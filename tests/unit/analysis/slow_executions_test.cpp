// Simulated programs that are slow only now and then, under `--against`, `diff` and `nightly`.
#include <fmt/format.h>
#include <deque>
#include <random>

#include "analysis/history/change_detector.hpp"
#include "analysis/judge/diff.hpp"
#include "analysis/judge/round_count_rule.hpp"
#include "analysis/summary.hpp"
#include "support/catch.hpp"

namespace gpusweep::test {
namespace {

struct fitful_program {
  unsigned percent = 0;        // of its executions are slower
  std::size_t executions = 1;  // in a round
  unsigned busy_percent = 0;   // of its rounds have four slow executions in a row besides
  metric_summary summary = metric_summary::median;
  double level = 1000;
  double factor = 3;  // of a slow execution's figure
  direction better = direction::lower;

  [[nodiscard]] fitful_program with(unsigned other_percent,
                                    std::optional<double> other_factor = {}) const {
    return {other_percent, executions, busy_percent, summary, level, other_factor.value_or(factor),
            better};
  }

  void measure(run_record& run, int rounds, std::mt19937& random) const {
    cell_record& cell = run.cells.front();
    result& time = cell.results.front();
    time.measured.summary = summary;
    time.measured.better = better;
    while (cell.rounds_done < rounds) {
      const std::size_t busy = random() % 100 < busy_percent ? 4 : 0;
      std::vector<double> samples;
      while (samples.size() < executions) {
        const double usual = level + static_cast<double>(random() % 10);
        samples.push_back(random() % 100 < percent || samples.size() < busy ? factor * usual
                                                                            : usual);
      }
      time.rounds.push_back(make_round(++cell.rounds_done, samples, summary));
    }
    time.total = summarise(time.rounds, summary);
  }
};

constexpr fitful_program steady_time;
constexpr fitful_program steady_rate{.factor = 0, .better = direction::higher};

run_record run_without_rounds(int most_rounds, double margin) {
  run_record run;
  experiment_info& experiment = run.experiments.emplace_back();
  experiment.name = "e";
  experiment.plugin = "command";
  experiment.measure.rounds = most_rounds;
  experiment.measure.margin = margin;
  cell_record& cell = run.cells.emplace_back();
  cell.identity = {"e", "command", "default", "", ""};
  cell.status = cell_status::ok;
  cell.results.emplace_back().measured = {"wall_time", "us", direction::lower, true};
  return run;
}

// Measures until the comparison that `weigh` gives for so many rounds is decided.
template <class Weigh>
int rounds_until_decided(int most_rounds, Weigh weigh) {
  const round_count_rule rule(most_rounds);
  for (int rounds = rule.next_look(0);;) {
    const comparison found = weigh(rounds);
    const int next = rule.next_look(rounds, found);
    if (rule.standing_of(found, rounds, 1) != standing::open || next == rounds) return rounds;
    rounds = next;
  }
}

struct comparison_ends {
  std::map<verdict, int> verdicts;
  double mean_rounds = 0;

  int alarms() {
    return verdicts[verdict::regressed] + verdicts[verdict::not_compared] +
           verdicts[verdict::improved];
  }
};

comparison_ends play_against(const fitful_program& before, const fitful_program& after, int tries) {
  std::mt19937 random(11);
  comparison_ends ends;
  for (int i = 0; i < tries; ++i) {
    run_record a = run_without_rounds(50, 0.02);
    run_record b = a;
    const std::array pair{
        cell_pair{"", a.cells.data(), b.cells.data(), a.experiments.data(), b.experiments.data()}};
    const int rounds = rounds_until_decided(50, [&](int so_many) {
      before.measure(a, so_many, random);
      after.measure(b, so_many, random);
      return weigh_pair(pair[0], {.is_sequential = true}).at(0);
    });
    ++ends.verdicts[diff_cells(pair, {.is_sequential = true}).at(0).outcome];
    ends.mean_rounds += static_cast<double>(rounds) / tries;
  }
  UNSCOPED_INFO(fmt::format(
      "{} regressed, {} not compared, {} improved and {} equivalent of {}, in {:.1f} rounds",
      ends.verdicts[verdict::regressed], ends.verdicts[verdict::not_compared],
      ends.verdicts[verdict::improved], ends.verdicts[verdict::equivalent], tries,
      ends.mean_rounds));
  return ends;
}

TEST_CASE("a change that slows a quarter of the executions is equivalent about once in 20 tries") {
  const auto [program, most_misses] =
      GENERATE(Catch::Generators::table<fitful_program, int>({{{0, 1}, 55},
                                                              {{2, 1}, 55},
                                                              {{0, 1, 0, metric_summary::mean}, 55},
                                                              {{0, 2}, 55},
                                                              {{2, 10}, 5}}));
  CAPTURE(program.percent, program.executions);
  comparison_ends ends = play_against(program, program.with(program.percent + 25), 1000);
  CHECK(ends.verdicts[verdict::equivalent] <= most_misses);
  CHECK(ends.verdicts[verdict::regressed] >= 850);
}

TEST_CASE("a change that slows half of the executions is hardly ever equivalent") {
  CHECK(play_against({0}, {50}, 1000).verdicts[verdict::equivalent] <= 2);
}

TEST_CASE("slow executions that both sides have are a change no more often than chance allows") {
  const auto [program, most_alarms] = GENERATE(Catch::Generators::table<fitful_program, int>(
      {{{2, 1}, 5}, {{10, 1}, 5}, {{25, 1}, 25}, {{5, 10}, 5}, {{2, 10, 20}, 5}}));
  CAPTURE(program.percent, program.executions, program.busy_percent);
  comparison_ends ends = play_against(program, program, 500);
  CHECK(ends.alarms() <= most_alarms);
}

TEST_CASE("slow executions of any size that both sides have are rarely an alarm") {
  const fitful_program program = GENERATE(steady_time.with(2, 100), steady_time.with(10, 100),
                                          steady_time.with(25, 1.45), steady_rate.with(33));
  CAPTURE(program.percent, program.factor);
  CHECK(play_against(program, program, 200).alarms() <= 10);
}

TEST_CASE("a comparison finds stalls, and slow executions that are mild, rare or only slower") {
  const auto [before, after, least_found] =
      GENERATE(Catch::Generators::table<fitful_program, fitful_program, int>(
          {{steady_rate, steady_rate.with(33), 95},
           {steady_time, steady_time.with(25, 1.45), 90},
           // Twelve rounds have no slow one in 28% of the tries.
           {steady_time, steady_time.with(10, 100), 62},
           {steady_time.with(10, 2), steady_time.with(10, 200), 72},
           {steady_time.with(20, 2), steady_time.with(20, 50), 90},
           {steady_time.with(20, 10), steady_time.with(45, 10), 80}}));
  CAPTURE(before.percent, before.factor, after.percent, after.factor);
  CHECK(play_against(before, after, 100).verdicts[verdict::regressed] >= least_found);
}

// The verdict where b's first rounds are so many times slower, and no more rounds are to be had.
verdict with_slow_rounds(int rounds, int slow, double factor) {
  std::mt19937 random(5);
  run_record a = run_without_rounds(rounds, 0.02);
  run_record b = a;
  steady_time.measure(a, rounds, random);
  steady_time.with(100, factor).measure(b, slow, random);
  steady_time.measure(b, rounds, random);
  const std::array pair{
      cell_pair{"", a.cells.data(), b.cells.data(), a.experiments.data(), b.experiments.data()}};
  return diff_cells(pair, {.is_sequential = true}).at(0).outcome;
}

TEST_CASE("one stray execution fails no comparison, however slow it is") {
  const int rounds = GENERATE(3, 5, 12, 50);
  const double factor = GENERATE(10, 1000);
  CHECK(with_slow_rounds(rounds, 1, factor) >= verdict::inconclusive);
}

TEST_CASE("a mean that is far worse isn't equivalent, and doesn't pass on several slow rounds") {
  CHECK(with_slow_rounds(50, 1, 10) == verdict::equivalent);
  CHECK(with_slow_rounds(50, 1, 100) == verdict::inconclusive);
  CHECK(with_slow_rounds(50, 3, 100) == verdict::not_compared);
}

TEST_CASE("a short program needs no further rounds to rule out slow executions") {
  CHECK(play_against({0, 10}, {0, 10}, 20).mean_rounds < 6);
  CHECK(play_against({0, 1}, {0, 1}, 20).mean_rounds == Approx(12));
}

TEST_CASE("a diff is equivalent only if b has no extra slow execution") {
  const std::size_t executions = GENERATE(1, 10);
  std::mt19937 random(3);
  int passes = 0;
  for (int i = 0; i < 1000; ++i) {
    run_record a = run_without_rounds(10, 0.05);
    run_record b = a;
    fitful_program{0, executions}.measure(a, 10, random);
    fitful_program{25, executions}.measure(b, 10, random);
    const std::vector<double> samples = all_samples(b.cells[0].results[0].rounds);
    if (diff_runs(a, b).at(0).outcome != verdict::equivalent) continue;
    ++passes;
    CHECK(std::ranges::max(samples) < 2000);
  }
  CAPTURE(executions, passes);
  CHECK(passes <= 75);  // 0.75^10 is 5.6%
}

TEST_CASE("slow executions aren't held against a run whose samples are gone") {
  std::mt19937 random(3);
  run_record a = run_without_rounds(10, 0.05);
  run_record b = a;
  fitful_program{0, 20, 100}.measure(a, 10, random);
  fitful_program{0, 20, 100}.measure(b, 10, random);
  for (round_record& each : a.cells[0].results[0].rounds) each.samples.clear();
  CHECK(diff_runs(a, b).at(0).outcome == verdict::equivalent);
}

// Plays nights through change_detector, with the repeat that `nightly` gives a suspect.
class fitful_nights {
 public:
  enum class outcome : std::uint8_t { quiet, in_doubt, reported };

  explicit fitful_nights(unsigned seed) : random_(seed) {}

  outcome play(const fitful_program& program) {
    run_record& run = runs_.emplace_back(run_without_rounds(10, 0.05));
    run.info.id = std::ssize(runs_);
    program.measure(run, 10, random_);
    history_.push_back({&run.info, 1, run.cells[0].results[0].total.value().value, {}});
    const past_source past{
        [&](const auto&...) { return series_history{{}, 0.05, history_}; },
        [&](std::int64_t id) -> const run_record& { return runs_[id - 1]; },
        [&](const std::string&) { return runs_.size() > 1 ? &runs_.end()[-2] : nullptr; },
        [](const auto&...) { return false; }};
    const change_detector detector(run, past);
    const int most_rounds = detector.suspects_rare_event("e") ? 50 : 20;
    run_record repeat = run_without_rounds(most_rounds, 0.05);
    if (!detector.suspects().empty()) {
      rounds_until_decided(most_rounds, [&](int rounds) {
        program.measure(repeat, rounds, random_);
        return detector.weigh(repeat.cells[0], most_rounds).at(0);
      });
    }
    const std::vector<change_record> changes = detector.conclude(&repeat);
    if (changes.empty()) return outcome::quiet;
    history_.back().verdict = changes[0].verdict;
    if (changes[0].verdict != change_verdict::unconfirmed) return outcome::reported;
    return detector.slow_again(repeat).empty() ? outcome::quiet : outcome::in_doubt;
  }

 private:
  std::deque<run_record> runs_;
  std::vector<history_point> history_;
  std::mt19937 random_;
};

TEST_CASE("nightly finds a change that slows a quarter of the executions") {
  using enum fitful_nights::outcome;
  const auto [history, executions, least_reported] =
      GENERATE(Catch::Generators::table<int, std::size_t, int>(
          {{1, 1, 0}, {3, 1, 140}, {12, 1, 190}, {1, 10, 190}, {12, 10, 198}}));
  std::array<int, 3> found_on{};  // each night after the change
  int by_repeat = 0;
  for (unsigned seed = 0; seed < 200; ++seed) {
    fitful_nights nights(seed);
    for (int night = 0; night < history; ++night) nights.play({0, executions});
    for (int& count : found_on) {
      const fitful_nights::outcome now = nights.play({25, executions});
      if (now == quiet) continue;
      ++count;
      by_repeat += now == reported ? 1 : 0;
      break;
    }
  }
  CAPTURE(history, executions, found_on, by_repeat);
  CHECK(found_on[0] >= 170);
  CHECK(found_on[0] + found_on[1] + found_on[2] >= 190);
  CHECK(by_repeat >= least_reported);
}

TEST_CASE("nightly reports slow executions that return, without a commit to compare") {
  const auto [history, before, after] =
      GENERATE(Catch::Generators::table<int, fitful_program, fitful_program>(
          {{3, steady_rate, steady_rate.with(33)},
           {3, steady_time, steady_time.with(25, 1.45)},
           {3, steady_time, steady_time.with(10, 100)},
           {3, steady_time.with(10, 2), steady_time.with(10, 200)},
           {12, steady_time, steady_time.with(10, 3)}}));
  int reported = 0;
  for (unsigned seed = 0; seed < 50; ++seed) {
    fitful_nights nights(seed);
    for (int night = 0; night < history; ++night) nights.play(before);
    bool is_found = false;
    for (int night = 0; night < 10 && !is_found; ++night)
      is_found = nights.play(after) == fitful_nights::outcome::reported;
    reported += is_found ? 1 : 0;
  }
  CAPTURE(history, before.percent, after.percent, after.factor);
  CHECK(reported >= (before.percent > 0 ? 35 : 44));
}

TEST_CASE("nightly is quiet about a cell that has always had slow executions") {
  const fitful_program program =
      GENERATE(fitful_program{2, 1}, fitful_program{10, 1}, fitful_program{25, 1},
               fitful_program{40, 1}, fitful_program{50, 1}, fitful_program{2, 10, 20},
               steady_time.with(25, 1.45), steady_rate.with(33));
  std::map<fitful_nights::outcome, int> ends;
  for (unsigned seed = 0; seed < 25; ++seed) {
    fitful_nights nights(seed);
    for (int night = 0; night < 40; ++night) ++ends[nights.play(program)];
  }
  CAPTURE(program.percent, program.executions, ends[fitful_nights::outcome::in_doubt]);
  CHECK(ends[fitful_nights::outcome::reported] <= 1);
}

TEST_CASE("nightly is seldom wrong about rare executions that have always been far slower") {
  int reported = 0;
  for (unsigned seed = 0; seed < 25; ++seed) {
    fitful_nights nights(seed);
    for (int night = 0; night < 40; ++night)
      reported += nights.play(steady_time.with(3, 100)) == fitful_nights::outcome::reported ? 1 : 0;
  }
  CHECK(reported <= 3);
}

TEST_CASE("nightly still finds a change in a cell that has two modes") {
  // Its usual executions get slower, or its slow ones far more frequent.
  const auto [before, after] = GENERATE(Catch::Generators::table<fitful_program, fitful_program>(
      {{{2}, {2, 1, 0, metric_summary::median, 1150}}, {{25}, {75}}}));
  int reported = 0;
  for (unsigned seed = 0; seed < 50; ++seed) {
    fitful_nights nights(seed);
    for (int night = 0; night < 12; ++night) nights.play(before);
    bool is_found = false;
    for (int night = 0; night < 6 && !is_found; ++night)
      is_found = nights.play(after) == fitful_nights::outcome::reported;
    reported += is_found ? 1 : 0;
  }
  CHECK(reported >= 48);
}

}  // namespace
}  // namespace gpusweep::test
