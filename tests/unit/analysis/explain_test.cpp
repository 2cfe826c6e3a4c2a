#include "explain/explain.hpp"

#include <random>

#include "analysis/summary.hpp"
#include "report/commands/explanation_report.hpp"
#include "support/catch.hpp"
#include "support/experiments.hpp"

namespace gpusweep::test {
namespace {

struct figures {
  std::string cell;
  std::map<std::string, double> values;
};

// Made-up figures, with 10 rounds that differ by `noise`.
run_record run_of(const std::string& plugin_name, const std::vector<figures>& cells,
                  double noise = 0.01, unsigned seed = 1) {
  const manifest_ptr plugin = plugins().named(plugin_name);
  std::mt19937 random(seed);
  std::lognormal_distribution<double> factor(0, noise);
  run_record run;
  run.environment = {{"concurrent_kernels", "32"},
                     {"sm_count", "2"},
                     {"l2_bytes", "500000"},
                     {"concurrent_managed_access", "true"}};
  run.experiments.emplace_back().name = "any name";
  run.experiments.back().plugin = plugin_name;
  for (const auto& [settings, values] : cells) {
    cell_record& made = run.cells.emplace_back();
    made.identity = identify("any name", plugin_name, parse_cell(*plugin, settings));
    made.status = cell_status::ok;
    for (const metric& each : plugin->metrics) {
      if (!values.contains(each.name)) continue;
      result& measured = made.results.emplace_back(result{each, {}, {}});
      for (int round = 1; round <= 10; ++round) {
        measured.rounds.push_back(
            {round, values.at(each.name) * (each.unit == "count" ? 1 : factor(random)), {}});
      }
      measured.total = summarise(measured.rounds);
    }
  }
  return run;
}

explanation explained(const run_record& run) {
  return gpusweep::explain(
      run, [](const experiment_info& each) { return stored_manifest(each, plugins()); });
}

std::optional<finding> finding_of(const run_record& run, const std::string& rule) {
  const explanation found = explained(run);
  const auto match = std::ranges::find(found.findings, rule, &finding::rule);
  return match == found.findings.end() ? std::nullopt : std::optional(*match);
}

struct rule_case {
  std::string rule;
  std::string plugin;
  std::vector<figures> cells;
  std::map<std::string, double> harmless;  // in the first cell's place, these must silence it
  double ratio;                            // 0 where its first evidence is one figure
  std::string axis_to_add;
};

std::vector<rule_case> rule_cases() {
  const std::string polled = "dispatch=persistent poll=every_thread ";
  const std::string fenced = "streams=2 stream_kind=blocking event=default_stream";
  return {
      {"polling_contention",
       "roundtrip",
       {{polled + "blocks=16", {{"round_trip", 600}}},
        {"dispatch=persistent blocks=16", {{"round_trip", 3}}}},
       {{"round_trip", 3.3}},
       200,
       ""},
      {"polling_contention",
       "roundtrip",
       {{polled + "blocks=16", {{"round_trip", 600}}}, {polled + "blocks=1", {{"round_trip", 6}}}},
       {{"round_trip", 2}},
       100,
       "poll: [leader, every_thread]"},
      {"full_queue",
       "queue",
       {{"default", {{"enqueue_time", 4}, {"blocked_enqueue_time", 20}}}},
       {{"enqueue_time", 4}},
       5,
       "submit: [launches, graph, fused]"},
      {"managed_faults",
       "lifecycle",
       {{"memory=managed", {{"kernel_wait", 1500}}},
        {"memory=managed_prefetch", {{"kernel_wait", 10}}}},
       {{"kernel_wait", 11}},
       150,
       ""},
      {"managed_faults",
       "lifecycle",
       {{"memory=managed", {{"kernel_wait", 1500}, {"total_time", 5000}}}},
       {{"kernel_wait", 10}, {"total_time", 5000}},
       0,
       "memory: [managed, managed_prefetch, pinned]"},
      {"managed_launch",
       "lifecycle",
       {{"memory=managed", {{"launch_call", 120}}}, {"memory=pageable", {{"launch_call", 12}}}},
       {{"launch_call", 13}},
       10,
       "memory: [managed, managed_attached]"},
      {"zero_copy_reuse",
       "lifecycle",
       {{"memory=zero_copy reuse=20", {{"kernel_wait", 4000}, {"total_time", 9000}}},
        {"memory=pinned reuse=20", {{"kernel_wait", 100}, {"total_time", 5000}}}},
       {{"kernel_wait", 400}, {"total_time", 4000}},
       40,
       ""},
      {"default_stream",
       "overlap",
       {{fenced, {{"makespan", 4000}}}, {"streams=2 stream_kind=blocking", {{"makespan", 2000}}}},
       {{"makespan", 2020}},
       2,
       ""},
      {"default_stream",
       "overlap",
       {{fenced, {{"speedup", 1}}}},
       {{"speedup", 1.9}},
       0,
       "event: [default_stream, own_stream]"},
      {"pageable_copies",
       "overlap",
       {{"streams=4 memory=pageable", {{"makespan", 3000}, {"copy_overlap", 2}}},
        {"streams=4 memory=pinned", {{"makespan", 1000}, {"copy_overlap", 70}}}},
       {{"makespan", 3000}, {"copy_overlap", 60}},
       3,
       ""},
      {"concurrency_limit",
       "overlap",
       {{"streams=33", {{"makespan", 2000}, {"peak_concurrency", 32}}},
        {"streams=32", {{"makespan", 1000}, {"peak_concurrency", 32}}}},
       {{"makespan", 2000}, {"peak_concurrency", 4}},
       2,
       ""},
      {"launch_contention",
       "contention",
       {{"host_threads=8", {{"launch_call", 12}}}, {"default", {{"launch_call", 4}}}},
       {{"launch_call", 4.2}},
       3,
       ""},
      {"profiler_cost",
       "contention",
       {{"profiler=cupti", {{"launch_call", 8}}}, {"default", {{"launch_call", 4}}}},
       {{"launch_call", 4.1}},
       2,
       ""},
      {"low_occupancy",
       "contention",
       {{"background=50 blocks=64",
         {{"predicted_blocks_per_sm", 8}, {"observed_blocks_per_sm", 4}}},
        {"background=50 blocks=2",
         {{"predicted_blocks_per_sm", 8}, {"observed_blocks_per_sm", 1}}}},
       {{"predicted_blocks_per_sm", 8}, {"observed_blocks_per_sm", 8}},
       2,
       "background: [0, 50]"},
      {"launch_bound",
       "throughput",
       {{"default", {{"kernel_time", 3}, {"total_time", 12}}}},
       {{"kernel_time", 100}, {"total_time", 109}},
       4,
       "dispatch: [launch, graph, persistent], under plugin: roundtrip"},
      {"launch_bound",
       "queue",
       {{"default", {{"step_time", 300}}}, {"submit=fused", {{"step_time", 50}}}},
       {{"step_time", 55}},
       6,
       ""},
      {"graph_pays",
       "roundtrip",
       {{"chain=8", {{"round_trip", 40}}},
        {"chain=8 dispatch=graph", {{"round_trip", 20}}},
        {"default", {{"round_trip", 9}}},
        {"dispatch=graph", {{"round_trip", 12}}}},
       {{"round_trip", 20}},
       2,
       ""},
      {"bandwidth_roof",
       "throughput",
       {{"default", {{"kernel_time", 100}, {"bandwidth", 50}, {"peak_bandwidth_share", 88}}}},
       {{"kernel_time", 10}, {"bandwidth", 50}, {"peak_bandwidth_share", 88}},
       0,
       ""},
  };
}

TEST_CASE("each rule fires on its signature, and is silent without it") {
  for (rule_case each : rule_cases()) {
    CAPTURE(each.rule, each.cells.front().cell);
    const auto found = finding_of(run_of(each.plugin, each.cells), each.rule);
    REQUIRE(found);
    CHECK(found->proof.front().cell ==
          parse_cell(*plugins().named(each.plugin), each.cells.front().cell).key);
    CHECK(found->proof.front().ratio.value_or(0) == Approx(each.ratio).epsilon(0.03));
    CHECK(found->axis_to_add == each.axis_to_add);

    each.cells.front().values = each.harmless;
    CHECK(!finding_of(run_of(each.plugin, each.cells), each.rule));
  }
}

TEST_CASE("throttling comes first, and only where a sensor saw it") {
  run_record run = run_of("throughput", {{"default", {{"kernel_time", 3}, {"total_time", 12}}}});
  CHECK(!finding_of(run, "throttling"));
  run.cells.front().sensors.emplace_back().throttle = "thermal";
  CHECK(explained(run).findings.front().seen ==
        "The device was throttled (thermal) during 1 cell.");
}

TEST_CASE("a cell is noisy or bimodal by its rounds and samples") {
  run_record run = run_of("throughput", {{"default", {{"kernel_time", 100}}}});
  CHECK(explained(run).findings.empty());
  const run_record wide = run_of("throughput", {{"default", {{"kernel_time", 100}}}}, 0.3);
  CHECK(finding_of(wide, "noisy"));
  CHECK(!finding_of(wide, "bimodal"));

  std::vector<round_record>& rounds = run.cells.front().results.front().rounds;
  SECTION("rounds") {
    for (std::size_t i = 0; i < 4; ++i) rounds[i].value *= 2;
  }
  SECTION("samples") {
    for (round_record& each : rounds) {
      for (int i = 0; i < 30; ++i) each.samples.push_back(each.value * (i % 3 == 0 ? 2 : 1));
    }
  }
  CHECK(finding_of(run, "bimodal"));
}

TEST_CASE(
    "the best cell is named for each kernel and size, with its ties and the axis that matters") {
  std::vector<figures> cells;
  for (const auto& [elements, time] : {std::pair{"1000", 100.0}, {"2000", 110.0}}) {
    for (const auto& [threads, factor] : {std::pair{"32", 3.0}, {"128", 1.0}, {"256", 1.03}}) {
      cells.push_back({std::string("elements=") + elements + " threads=" + threads,
                       {{"kernel_time", time * factor}}});
    }
  }
  const overview seen = explained(run_of("throughput", cells, 0.003)).overviews.at(0);
  REQUIRE(seen.best.size() == 2);
  CHECK(seen.best[1].work == "elements=2000");
  CHECK(seen.best[1].choice == "threads=128");
  CHECK(seen.best[1].tied == words{"threads=256"});
  CHECK(seen.axes.at(0).axis == "grid");
  CHECK(seen.axes.at(0).typical_ratio == Approx(3).epsilon(0.02));
}

TEST_CASE("the overview gives the whole table's span, and says when rounds are too few to rank") {
  run_record run = run_of("throughput",
                          {{"threads=32 memory=device", {{"kernel_time", 400}}},
                           {"threads=64 memory=device", {{"kernel_time", 200}}},
                           {"threads=64 memory=pool", {{"kernel_time", 100}}}},
                          0.0001);
  CHECK(describe_axes(explained(run).overviews.at(0)).back() ==
        "Those ratios are with all else equal. From the best cell to the worst, it is 4.00x.");
  run.cells.erase(run.cells.begin());
  for (cell_record& cell : run.cells) {
    cell.results[0].rounds.resize(1);
    cell.results[0].total = summarise(cell.results[0].rounds);
  }
  CHECK_THAT(describe_axes(explained(run).overviews.at(0)).at(0), has_text("With 1 round, only"));
}

TEST_CASE("a flat matrix has nothing to explain") {
  std::vector<figures> cells;
  const auto flat = parse(R"(
plugin: roundtrip
matrix: {dispatch: [launch, graph, persistent], poll: [leader, every_thread], grid: [1x32, 16x512], chain: [1, 8],
         memory: [device, managed, zero_copy]})");
  for (const cell& each : flat.front().cells)
    cells.push_back({each.key, {{"round_trip", 50}, {"launch_call", 4}}});
  for (unsigned seed = 1; seed <= 20; ++seed) {
    const explanation found = explained(run_of("roundtrip", cells, 0.03, seed));
    CHECK(found.findings.empty());
    CHECK(found.overviews.empty());
  }
}

}  // namespace
}  // namespace gpusweep::test
