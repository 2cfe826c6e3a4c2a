// A program's `results` file, whose benchmarks become the parts of its cell.
#include "support/programs.hpp"

namespace gpusweep::test {
namespace {

// Measures a program that copies these bytes to its `results`.
finished run_suite(sandbox& box, const std::string& bytes, const std::string& more = "") {
  box.write("prepared", bytes);
  return box.sweep(
      program_experiment("files: prepared, run: [cp, prepared, out.json], results: out.json", "",
                         "rounds: 3") +
      more);
}

// In Google Benchmark's format.
std::string suite_file(double copy_ns, const std::string& of_sort = R"("real_time": 900)") {
  return fmt::format(R"({{"context": {{}}, "benchmarks": [
  {{"name": "BM_copy/64/threads:2", "real_time": {}, "time_unit": "ns", "bytes_per_second": 4e9}},
  {{"name": "BM_sort", {}, "time_unit": "us"}}]}})",
                     copy_ns, of_sort);
}

TEST_CASE("each benchmark of a suite gains rounds and a verdict, however short it is") {
  sandbox box;
  const finished done = run_suite(box, suite_file(2));
  CHECK(done.status == 0);
  CHECK_THAT(done.out, has_text("BM_copy/64/threads=2"));
  CHECK(box.query("SELECT metric, value, rounds FROM results WHERE decides ORDER BY 1") ==
        words{"failed_benchmarks|0.0|3", "real_time:BM_copy/64/threads=2|0.002|3",
              "real_time:BM_sort|900.0|3"});
  CHECK(box.query("SELECT name FROM attachments").empty());

  REQUIRE(run_suite(box, suite_file(3)).status == 0);
  const finished judged = box.run({"diff", "1", "2", "--format", "csv"});
  CHECK(judged.status == 1);
  CHECK_THAT(judged.out,
             has_text("real_time:BM_copy/64/threads=2,us,0.002,0.003,") && has_text(",regressed,"));
  CHECK_THAT(judged.out, has_text("real_time:BM_sort,us,900,900,1,1,1,equivalent"));

  REQUIRE(run_suite(box, suite_file(3)).status == 0);
  CHECK(box.run({"diff", "2", "3"}).status == 0);
}

TEST_CASE("a benchmark that begins to fail is a regression, and the others keep their figures") {
  sandbox box;
  REQUIRE(run_suite(box, suite_file(2)).status == 0);
  run_suite(box, suite_file(2, R"("error_occurred": true, "error_message": "out of memory")"));
  CHECK(box.query("SELECT status, detail FROM cells WHERE run_id = 2") ==
        words{"ok|in out.json, 1 benchmark failed: BM_sort (out of memory)"});
  CHECK(box.number("SELECT count(*) FROM results WHERE run_id = 2 AND metric LIKE 'real%'") == 1);
  CHECK(box.run({"diff", "1", "2"}).status == 1);
}

TEST_CASE("claims and margins may name the metrics of a results file") {
  sandbox box;
  const finished done = run_suite(box, suite_file(2), R"(expect:
  - {claim: a, metric: 'real_time:BM_sort', below: 1ms}
  - {claim: b, metric: 'bytes_per_second:BM_copy/64/threads=2', above: 4100 MB/s}
  - {claim: c, metric: 'real_time:BM_sort', above: 1 GB/s}
)");
  CHECK(box.query("SELECT verdict, value FROM claims ORDER BY claim") ==
        words{"holds|900.0", "fails|4000.0", "not_applicable|NULL"});
  CHECK_THAT(done.err, has_text("real_time:BM_sort is in us, so a claim's bound in GB/s doesn't"));

  box.write("prepared", suite_file(2.5));
  box.sweep(replace_all(read(box.path("sweep.yaml")), "rounds: 3",
                        "rounds: 3, margin: {real_time: 40%}"));
  CHECK(box.run({"diff", "1", "2"}).status == 0);
}

TEST_CASE("a results file may be in any format that import reads") {
  const std::string name =
      GENERATE("nvbench/base.json", "other-tools/hyperfine.json", "other-tools/ncu.csv",
               "other-tools/pytest-benchmark.json", "other-tools/trtexec.json",
               "other-tools/kernel-tuner-interrupted.json", "google-benchmark/manual-time-a.json",
               "more-files/formats/catch2.xml", "more-files/formats/llama-bench.json",
               "more-files/formats/nsys-kernels.csv", "more-files/formats/t4.json",
               "more-files/formats/trtexec-profile.json");
  CAPTURE(name);
  sandbox box;
  CHECK(run_suite(box, read(source_directory() / "tests/data/cases" / name)).status == 0);
  REQUIRE(box.run({"import", "prepared", "--db", "imported.db"}).status == 0);
  const std::string figures =
      "SELECT round(value, 2) FROM results WHERE decides AND metric != 'failed_benchmarks' ORDER "
      "BY 1";
  CHECK(box.query(figures) == box.query(figures, "imported.db"));
}

TEST_CASE("a results file that import would refuse fails its cell, under its own name") {
  sandbox box;
  CHECK(run_suite(box, R"({"benchmarks": [{"name": "BM_a", "real_)").status == 1);
  CHECK(box.query("SELECT status || ' ' || detail FROM cells")
            .at(0)
            .starts_with("error out.json: parse error at line 1"));
}

TEST_CASE("an earlier execution's results file is never read again") {
  sandbox box;
  box.write("prepared", suite_file(2));
  CHECK(
      box.sweep(program_experiment("files: prepared, run: [sh, -c, 'mv prepared out.json; true'], "
                                   "results: out.json",
                                   "", "rounds: 2"))
          .status == 1);
  CHECK(box.query("SELECT status, rounds_done FROM cells") == words{"error|1"});
}

}  // namespace
}  // namespace gpusweep::test
