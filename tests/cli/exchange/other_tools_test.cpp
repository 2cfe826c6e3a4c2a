// The files of tests/data/cases, whose README has the right answers.
#include "support/cases.hpp"

namespace gpusweep::test {
namespace {

words imported(const std::string& name, const std::string& query) {
  sandbox box;
  REQUIRE(box.run({"import", case_file(name)}).status == 0);
  return box.query(query);
}

constexpr const char* deciding =
    "SELECT experiment, cell, round(value, 3), rounds, samples FROM results WHERE decides AND "
    "metric != 'cpu_time' ORDER BY value";
constexpr const char* failed = "SELECT cell, status FROM cells WHERE status != 'ok' ORDER BY 1";

TEST_CASE("Google Benchmark's odd files give their benchmarks and no others") {
  CHECK(imported("google-benchmark/not-a-number.json",
                 "SELECT metric, value FROM results ORDER BY 1") ==
        words{"cpu_time|41.0", "real_time|42.0"});
  CHECK(imported("google-benchmark/old-aggregates.json", deciding) ==
        words{"BM_running_mean|default|0.31|3|3", "BM_sort|arg1=64|1.21|3|3"});
  CHECK(imported("google-benchmark/manual-time-a.json",
                 "SELECT cell, metric FROM results WHERE decides") == words{"arg1=512|real_time"});
  sandbox box;
  CHECK_THAT(box.run({"import", case_file("google-benchmark/not-a-number.json")}).err,
             has_text("hit_rate, speedup"));
}

TEST_CASE("a diff of other tools' files finds what changed, and only that") {
  const auto [a, b, status, rows] = GENERATE(table<std::string, std::string, int, std::string>(
      {{"google-benchmark/manual-time-a", "google-benchmark/manual-time-b", 0,
        "arg1=512 equivalent\n"},
       {"google-benchmark/same-name-a", "google-benchmark/same-name-b", 0,
        "default slower\ndefault slower\n"},
       {"nvbench/base", "nvbench/unchanged", 0, ""},
       {"nvbench/base", "nvbench/twice-as-slow", 1, "Elements=65536 regressed\n"},
       {"nvbench/base", "nvbench/missing-state", 0, "Elements=65536 removed\n"},
       {"nvbench/base", "nvbench/second-slot", 1, "Elements=65536 regressed\n"},
       {"nvbench/cpu-only-a", "nvbench/cpu-only-b", 1, "Elements=1024 regressed\n"}}));
  sandbox box;
  const finished diffed =
      box.run({"diff", case_file(a + ".json"), case_file(b + ".json"), "--format", "csv"});
  box.write("rows.csv", diffed.out);
  CHECK(diffed.status == status);
  CHECK(
      box.shell(
             R"(awk -F, '$10 == "removed" || ($12 == "true" && $10 != "inconclusive") { print $2, $10 }' rows.csv)")
          .out == rows);
}

TEST_CASE("two machines of one name don't share a history unless they are named") {
  sandbox box;
  REQUIRE(box.run({"import", case_file("google-benchmark/same-name-a.json")}).status == 0);
  CHECK_THAT(box.run({"import", case_file("google-benchmark/same-name-b.json")}).err,
             has_text("num_cpus is 12") && has_text("--as-target"));
  CHECK(box.run({"import", case_file("google-benchmark/same-name-b.json"), "--as-target", "small"})
            .status == 0);
  CHECK(box.query("SELECT target FROM runs ORDER BY id") == words{"ubuntu", "small"});
}

TEST_CASE("nvbench's samples and units are kept, also through CSV, and its files can be rounds") {
  const std::string figures =
      "SELECT round(value, 4), unit, samples, decides FROM results WHERE cell = 'Elements=1024' "
      "AND metric LIKE '%mean' ORDER BY 1";
  sandbox box;
  REQUIRE(box.run({"import", case_file("nvbench/base.json")}).status == 0);
  CHECK(box.query(figures) == words{"10.0112|us|200|1", "1300.5|MHz|1|0"});
  REQUIRE(box.import(box.run({"export"}).out, {"--db", "copy.db"}).status == 0);
  CHECK(box.query(figures, "copy.db") == box.query(figures));

  REQUIRE(box.run({"import", "--as-rounds", case_file("nvbench/base.json"),
                   case_file("nvbench/unchanged.json"), case_file("nvbench/twice-as-slow.json"),
                   "--db", "rounds.db"})
              .status == 0);
  CHECK(box.query("SELECT run_id, round(value, 2), rounds FROM results WHERE decides ORDER BY 2",
                  "rounds.db") == words{"1|10.01|3", "1|49.93|3"});
}

TEST_CASE("hyperfine, pytest-benchmark, trtexec, Nsight Compute and Kernel Tuner are read") {
  CHECK(imported("other-tools/hyperfine.json", deciding) ==
        words{"./infer --batch {batch}|batch=1|10300.0|5|5",
              "./infer --batch {batch}|batch=8|41200.0|5|5"});
  CHECK(imported("other-tools/hyperfine.json", failed) == words{"batch=64|error"});
  CHECK(imported("other-tools/pytest-benchmark.json", deciding) ==
        words{"test_resize|size=256|530.0|1|5", "test_resize|size=1024|8300.0|1|5"});
  CHECK(imported("other-tools/pytest-benchmark.json",
                 "SELECT target, started_at, substr(git_commit, 1, 4) FROM runs") ==
        words{"orin|2026-03-02T02:30:00Z|1f1f"});
  CHECK(imported("other-tools/trtexec.json", deciding) ==
        words{"trtexec|default|4140.0|1|5", "trtexec|default|4440.0|1|5"});
  CHECK(imported("other-tools/ncu.csv",
                 "SELECT experiment, round(value, 3), unit, samples FROM results ORDER BY 2") ==
        words{"reduce|7.5|us|1", "reduce|7.5|us|1", "blur|12.5|us|2", "blur|25.0|us|1",
              "blur|4190000.0|B|2"});
  CHECK(imported("other-tools/kernel-tuner-interrupted.json",
                 "SELECT target, experiment, cell, min(value), count(*) FROM results") ==
        words{"Orin|stencil|block_size_x=64 problem_size=4096 tile=1|1250.0|3"});
  CHECK(imported("other-tools/kernel-tuner-interrupted.json", failed).size() == 2);
  CHECK(imported("other-tools", "SELECT count(*) FROM runs") == words{"5"});
}

TEST_CASE("Nsight Compute's table may have another separator or letter case") {
  const std::string separator = GENERATE("\";\"", "\"\t\"");
  const std::string text = replace_all(read(case_file("other-tools/ncu.csv")), "\",\"", separator);
  sandbox box;
  box.write("saved.csv", replace_all(replace_all(text, "Kernel Name", "KERNEL NAME"),
                                     "Metric Value", "metric value"));
  REQUIRE(box.run({"import", "saved.csv"}).status == 0);
  CHECK(box.query("SELECT experiment, round(value, 3) FROM results ORDER BY 2") ==
        words{"reduce|7.5", "reduce|7.5", "blur|12.5", "blur|25.0", "blur|4190000.0"});
}

TEST_CASE("a cache that is gzipped and ends inside an entry gives the entries before it") {
  sandbox box;
  box.write("cache.json", read(case_file("other-tools/kernel-tuner-interrupted.json")) +
                              R"("128,2": {"block_size_x": 128, "tile": 2, "time": 1)");
  REQUIRE(box.shell("gzip cache.json && head -c 100 cache.json.gz >cut.gz").status == 0);
  CHECK(box.run({"import", "cut.gz"}).status == 2);
  REQUIRE(box.run({"import", "cache.json.gz"}).status == 0);
  CHECK(box.number("SELECT count(*) FROM cells") == 5);
}

TEST_CASE("a cycle or a trend is one finding, and a step inside one is still found") {
  const auto [name, expected] = GENERATE(table<std::string, std::string>(
      {{"weekends", "n0,a cycle of 7 nights,cycle,1.2\n"},
       {"slow-cycle", "n0,a cycle of 30 nights,cycle,1.4\n"},
       {"step-in-a-cycle", "n0,a cycle of 30 nights,cycle,1.4\nn130,,step,1.2\n"},
       {"trend", "n0,a steady trend,trend,1.4\n"},
       {"across-zero", "n50,,step,\n"}}));
  sandbox box;
  REQUIRE(box.run({"import", case_file("histories/" + name + ".csv")}).status == 0);
  box.write("rows.csv", box.run({"history", "--changes", "--format", "csv"}).out);
  CHECK(
      box.shell(
             R"(awk -F, 'NR > 1 { print $6 "," $13 "," $14 "," ($12 == "" ? "" : sprintf("%.1f", $12)) }' rows.csv)")
          .out == expected);
}

}  // namespace
}  // namespace gpusweep::test
