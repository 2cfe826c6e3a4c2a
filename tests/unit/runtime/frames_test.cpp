#include "analysis/judge/claims.hpp"
#include "analysis/summary.hpp"
#include "sdk/api/frame_clock.hpp"
#include "support/catch.hpp"
#include "support/experiments.hpp"

namespace gpusweep::test {
namespace {

// On a made-up clock, which moves a microsecond whenever it is read twice with no frame between.
std::vector<double> responses_to(const std::function<double(std::size_t)>& length_of,
                                 std::size_t count, std::size_t& ran) {
  double now = 0;
  int readings = 0;
  ran = 0;
  const auto run = [&] {
    now += length_of(ran++);
    readings = 0;
  };
  return sdk::response_times_us({[] {}, run, [&] { return ++readings > 3 ? ++now : now; }}, 100,
                                count);
}

TEST_CASE("a late frame doesn't hide the next ones' wait") {
  std::size_t ran = 0;
  const std::vector<double> all =
      responses_to([](std::size_t i) { return i == 1 ? 250 : 10; }, 8, ran);
  CHECK(all == std::vector<double>{10, 250, 160, 70, 10, 10, 10, 10});
}

TEST_CASE("frames longer than their period are an overload, which ends early") {
  std::size_t ran = 0;
  CHECK_THROWS_WITH(responses_to([](std::size_t /*i*/) { return 101; }, 100'000, ran),
                    has_text("overload: a frame takes 101 us"));
  CHECK(ran == 16);
  // One in ten is so long that the others never catch up.
  CHECK_THROWS_WITH(responses_to([](std::size_t i) { return i % 10 == 0 ? 1e5 : 10; }, 1000, ran),
                    has_text("overload"));
  CHECK(ran < 200);
}

TEST_CASE("a claim takes any statistic, and says how many samples a percentile needs") {
  const auto judged = [](const std::string& statistic) {
    const experiment read =
        parse("matrix: {}\nexpect: [{claim: c, metric: kernel_time, below: 1s, statistic: " +
              statistic + "}]")
            .front();
    run_record run;
    cell_record& cell = run.cells.emplace_back();
    cell.identity = identify("e", "throughput", read.cells.front());
    cell.status = cell_status::ok;
    result& measured = cell.results.emplace_back();
    measured.measured.name = "kernel_time";
    // 0 to 499, and one of 1,500.
    std::vector<std::vector<double>> samples(5);
    for (std::size_t i = 0; i < 500; ++i) samples[i % 5].push_back(static_cast<double>(i));
    samples[2].push_back(1500);
    for (int i = 0; i < 5; ++i) measured.rounds.push_back(make_round(i + 1, samples.at(i)));
    measured.total = summarise(measured.rounds);
    return judge_claim(read.claims.front(), "e", *read.plugin, run).at(0);
  };
  CHECK(judged("min").value == 0);
  CHECK(judged("max").value == 1500);
  CHECK(judged("max").ci_low <= 499);
  CHECK(judged("P90").value == 450);
  CHECK(*judged("mean").value == Approx((499 * 250 + 1500) / 501.0));
  CHECK(judged("p99.8").verdict == claim_verdict::holds);
  CHECK(judged("p99.9").verdict == claim_verdict::inconclusive);
  CHECK(judged("p99.9").note == "p99.9 needs 1000 samples, and there are 501");
  CHECK_THROWS_WITH(judged("p100"), has_text("write min or max"));
}

TEST_CASE("a margin may be for some cells, and survives being stored") {
  const experiment read = parse(R"(
matrix: {kernel: spin, duration: [1us, 2us], threads: [32, 64]}
measure:
  margin:
    - {default: 3%, total_time: 4%}
    - {of: {duration: 1000ns}, margin: 20%}
    - {of: {duration: [1us, 2us], threads: 64}, metric: total_time, margin: 30%})")
                              .front();
  const measure_settings stored = measure_settings::from_json(read.info.measure.to_json());
  const auto margins = [&](const std::string& name) {
    return transformed(read.cells,
                       [&](auto& each) { return stored.margin_of(name, each.settings_text()); });
  };
  CHECK(margins("kernel_time") == std::vector{0.2, 0.2, 0.03, 0.03});
  CHECK(margins("total_time") == std::vector{0.2, 0.3, 0.04, 0.3});
}

}  // namespace
}  // namespace gpusweep::test
