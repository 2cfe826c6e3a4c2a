// Other tools' files in which a slowdown or a failure is easy to miss.
#include <fmt/format.h>

#include "support/cases.hpp"

namespace gpusweep::test {
namespace {

std::string text_of_case(const std::string& name) {
  return read(case_file("more-files/" + name));
}

std::string repetitions_of(const std::vector<double>& times) {
  const words entries = transformed(times, [](double each) {
    return fmt::format(R"({{"name": "BM_a", "real_time": {}, "time_unit": "us"}})", each);
  });
  return R"({"context": {"host_name": "box"}, "benchmarks": [)" + join(entries, ",") + "]}";
}

TEST_CASE("one or two figures on each side show a large change, and no small one") {
  const finished diffed = diff_of_texts(text_of_case("gbench-one-repetition/before.json"),
                                        text_of_case("gbench-one-repetition/after.json"));
  CHECK(diffed.status == 1);
  CHECK_THAT(diffed.out, has_text("real_time,us,10,1000,") && has_text(",regressed,"));
  CHECK_THAT(diff_of_texts(repetitions_of({10, 10.1}), repetitions_of({20, 20.1})).out,
             has_text(",regressed,"));
  CHECK_THAT(diff_of_texts(repetitions_of({10, 10.1, 10.2}), repetitions_of({20})).out,
             has_text(",regressed,"));
  CHECK(diff_of_texts(repetitions_of({10}), repetitions_of({12})).status == 0);
  CHECK(diff_of_texts(repetitions_of({10, 30}), repetitions_of({20, 50})).status == 0);
  const std::string row = "experiment,target,metric,unit,value\ne,t,rate,GB/s,";
  CHECK_THAT(diff_of_texts(row + "100", row + "50").out, has_text(",regressed,"));
}

TEST_CASE("a diff that can judge no cell fails, and says so") {
  const std::string header = "experiment,target,plugin,metric,unit,value\n";
  for (const auto& [a, b] :
       {std::pair{"old,t,,time,us,1", "new,t,,time,us,100"},
        {"e,t,,time,us,1", "e,t,,time,GB/s,1"},
        {"e,t,throughput,kernel_time,us,1", "e,t,throughput,kernel_time,us,100"}}) {
    const finished diffed = diff_of_texts(header + a, header + b);
    CHECK(diffed.status == 1);
    CHECK_THAT(diffed.err, has_text("nothing was compared on t"));
  }
}

TEST_CASE("benchmarks that share a name are cells of their own") {
  const std::string times =
      "SELECT cell, round(value), rounds FROM results WHERE decides AND metric != 'cpu_time' "
      "ORDER BY value";
  const std::string after = text_of_case("gbench-same-name/after.json");
  const words three{"default|10.0|3", "occurrence=2|20.0|3", "occurrence=3|3006.0|3"};
  CHECK(imported_text(after, times) == three);
  CHECK(imported_text(replace_all(after, R"("family_index")", R"("unused")"), times) == three);
  // With random interleaving, they finish in any order.
  CHECK(imported_text(replace_all(after, R"("family_index": 0)", R"("family_index": 9)"), times) ==
        words{"occurrence=3|10.0|3", "default|20.0|3", "occurrence=2|3006.0|3"});
  const finished diffed = diff_of_texts(text_of_case("gbench-same-name/before.json"), after);
  CHECK(diffed.status == 1);
  // The geometric means of 1,000, 1,002 and 1,004, and of three times those.
  CHECK_THAT(diffed.out,
             has_text("occurrence=3,real_time,us,1001.99866") && has_text(",3005.99600"));

  CHECK(imported_text(
            R"({"results": [{"command": "a", "times": [1]}, {"command": "a", "times": [2]}]})",
            times) == words{"default|1000000.0|1", "occurrence=2|2000000.0|1"});
  const std::string test =
      R"({"name": "t[0]", "fullname": "f::t[0]", "params": {"n": 1}, "stats": )";
  CHECK(imported_text(R"({"machine_info": {}, "benchmarks": [)" + test + R"({"data": [1]}}, )" +
                          test + R"({"data": [2]}}]})",
                      times) == words{"n=1|1000000.0|1", "n=1 occurrence=2|2000000.0|1"});
}

TEST_CASE("a kernel that serves two sizes on one grid regresses by its total") {
  const std::string before = text_of_case("ncu-one-grid/before.csv");
  const finished diffed = diff_of_texts(before, text_of_case("ncu-one-grid/after.csv"));
  CHECK(diffed.status == 1);
  CHECK_THAT(diffed.out, has_text("total_duration,us,3060,9060,"));
  CHECK(diff_of_texts(before, replace_all(before, "\"1000\"", "\"1040\"")).status == 0);
}

TEST_CASE("a point in Nsight Compute's nanoseconds groups digits, and elsewhere may be ambiguous") {
  const std::string text = text_of_case("ncu-decimal-comma/in.csv");
  const std::string blur =
      "SELECT round(value, 3) FROM results WHERE experiment = 'blur' AND metric LIKE 'gpu%'";
  CHECK(imported_text(text, blur) == words{"24.8"});
  CHECK(imported_text(replace_all(text, "\"24.", "\"24,"), blur) == words{"24.8"});
  const std::string scaled = replace_all(text, "\"ns\"", "\"us\"");
  CHECK_THAT(refusal_of(scaled), has_text(R"(data.csv:2: "24.672" is ambiguous)"));
  CHECK(imported_text(replace_all(scaled, "992", "9,92"), blur) == words{"24800.0"});
  CHECK(imported_text(replace_all(scaled, "992", "9.92"), blur) == words{"24.8"});
  CHECK_THAT(refusal_of(replace_all(text, "992", "9.92")),
             has_text(R"(data.csv:5: "9.92" has another decimal mark)"));
}

std::string cache_of(const std::string& size, const std::string& entries) {
  return fmt::format(R"({{"device_name": "Orin", "kernel_name": "k", "problem_size": {},
      "tune_params_keys": ["tile"], "objective": "GFLOP/s", "cache": {{{}}}}})",
                     size, entries);
}

TEST_CASE("Kernel Tuner's failures count under any key, and its problem size is part of the cell") {
  CHECK(imported_text(cache_of("[64, 32, 1]", R"("1": {"tile": 1, "time": 2, "GFLOP/s": 5},
      "2": {"tile": 2, "GFLOP/s": "RuntimeFailedConfig"},
      "3": {"tile": 3, "time": 0.001, "GFLOP/s": "CompilationFailedConfig"},
      "4": {"tile": 4, "time": 1, "GFLOP/s": -1e20}, "5": {"tile": 5})"),
                      "SELECT cell, status FROM cells ORDER BY 1") ==
        words{"problem_size=64x32 tile=1|ok", "problem_size=64x32 tile=2|error",
              "problem_size=64x32 tile=3|error", "problem_size=64x32 tile=4|error",
              "problem_size=64x32 tile=5|error"});
  const finished diffed = diff_of_texts(cache_of("64", R"("1": {"tile": 1, "time": 2})"),
                                        cache_of("[4096]", R"("1": {"tile": 1, "time": 128})"));
  CHECK_THAT(diffed.out, has_text("problem_size=4096 tile=1") && !has_text("regressed"));
}

TEST_CASE("a file that is in no known format is called that") {
  for (const std::string& text :
       {std::string("Dear all,\nthe results are good.\n"), std::string("name,value\na,1\n"),
        std::string("<testsuites/>"), std::string("\x89PNG\r\n\x1A\n\0\0\0\rIHDR", 16),
        std::string(R"({"traceEvents": []})"), std::string(R"({"benchmarks": 3})")}) {
    CHECK_THAT(refusal_of(text), has_text("is in no format that gpusweep reads") &&
                                     has_text("hyperfine") && !has_text("lacks"));
  }
  CHECK_THAT(refusal_of(""), has_text("data.csv: the file is empty"));
}

TEST_CASE("an error in JSON has its line and column") {
  CHECK_THAT(refusal_of("{\"benchmarks\": [\n  {\"name\": \"\u00E9\" \"real_time\": 1}]}"),
             has_text("data.csv: parse error at line 2, column 16: "));
  CHECK_THAT(refusal_of("{\"benchmarks\": [{\"name\": \"a\", \"real_time\": 1},\n"
                        " {\"name\": \"b\", \"real_time\": \"fast\"}]}"),
             has_text("data.csv: at line 2, column 29 (/benchmarks/1/real_time): "));
  CHECK_THAT(
      refusal_of(
          "{\"results\": [{\"command\": \"a\", \"times\": [1]},\n\n   {\"command\": \"b\"}]}"),
      has_text("at line 3, column 4 (/results/1): key 'times' not found"));
  CHECK_THAT(refusal_of(repetitions_of({1}) + "\n" + repetitions_of({2})),
             has_text("at line 2, column 1: more follows the end of the JSON"));

  sandbox box;
  box.import("run,experiment,target,metric,unit,value\na,e,t,m,us,1\nb,e,t,m,us,2\n");
  words lines = split(box.run({"export", "--format", "json"}).out, '\n');
  const std::size_t column = lines.at(2).find(R"("us")") + 1;
  lines[2].replace(column - 1, 4, "7");
  CHECK_THAT(refusal_of(join(lines, "\n")),
             has_text(fmt::format("at line 3, column {} (/1/cells/0/results/0/unit): ", column)));
}

}  // namespace
}  // namespace gpusweep::test
