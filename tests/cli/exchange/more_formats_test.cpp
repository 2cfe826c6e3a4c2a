// llama-bench, T4, trtexec's profile, Nsight Systems and Catch2, as each of them writes its files.
#include <fmt/format.h>

#include "support/cases.hpp"

namespace gpusweep::test {
namespace {

constexpr const char* figures_that_decide =
    "SELECT experiment, cell, metric, round(value, 3) FROM results WHERE decides ORDER BY 1, 2, 3";

TEST_CASE("a folder of five more tools' files imports with their figures") {
  sandbox box;
  fs::copy(case_file("more-files/formats"), box.path("results"));
  box.write("results/junit.xml", "<testsuites/>");
  REQUIRE(box.run({"import", "results"}).status == 0);
  CHECK(box.query(figures_that_decide) ==
        words{"blur|default|duration|25.0", "blur|default|total_duration|250.0",
              "sum|test=t|time|2.0", "t4|tile=16|time|2000.0",
              "toy|n_gen=0 n_prompt=512|tokens_per_second|2000.0",
              "trtexec|default|all_layers_time|300.0", "trtexec|layer=conv1|layer_time|300.0"});
}

TEST_CASE("a slowdown shows in each of the five more formats") {
  const auto [name, from, to] = GENERATE(table<std::string, std::string, std::string>(
      {{"catch2.xml", "\"2000\"", "\"4000\""},
       {"llama-bench.json",
        R"(2000.0,"samples_ns":[255000000,256000000,257000000],"samples_ts":[2007.8,2000.0,1992.2])",
        R"(1000.0,"samples_ts":[1004,1000,996])"},
       {"nsys-kernels.csv", "250000,", "500000,"},
       {"t4.json", "2.0", "4.0"},
       {"trtexec-profile.json", "0.3", "0.6"}}));
  const std::string text = read(case_file("more-files/formats/" + name));
  CHECK(diff_of_texts(text, text).status == 0);
  CHECK_THAT(diff_of_texts(text, replace_all(text, from, to)).out, has_text(",regressed,"));
}

std::string llama_line(int day, int layers, const std::string& more = "") {
  return fmt::format(
      R"({{"build_commit": "1a2b3c4d", "cpu_info": "Arm", "gpu_info": "Orin", "model_type": "toy 1B", )"
      R"("n_batch": 2048, "n_gpu_layers": {}, "use_mmap": true, "n_prompt": 0, "n_gen": 128, {})"
      R"("test_time": "2026-03-0{}T10:00:00Z", "avg_ts": 41.500000, "samples_ts": [41, 42]}})"
      "\n",
      layers, more, day);
}

TEST_CASE("llama-bench's four outputs give the same cells") {
  const words cells{"toy 1B|n_gen=128 n_gpu_layers=10 n_prompt=0|tokens_per_second|41.5",
                    "toy 1B|n_gen=128 n_prompt=0|tokens_per_second|41.5"};
  for (const std::string& text :
       {"[" + llama_line(1, 10) + "," + llama_line(1, 99) + "]",
        llama_line(1, 10, R"("new_setting": 0, )") + llama_line(1, -1, R"("new_setting": 0, )"),
        std::string("model_type,n_gpu_layers,use_mmap,n_prompt,n_gen,avg_ts,stddev_ts\n"
                    "\"toy 1B\",\"10\",\"1\",\"0\",\"128\",\"41.500000\",\"0.700000\"\n"
                    "\"toy 1B\",\"99\",\"1\",\"0\",\"128\",\"41.500000\",\"0.700000\"\n"),
        std::string("| model  |     size | backend | ngl |  test |          t/s |\n"
                    "| ------ | -------: | ------- | --: | ----: | -----------: |\n"
                    "| toy 1B | 1.00 GiB | CUDA    |  10 | tg128 | 41.50 \u00B1 0.70 |\n"
                    "| toy 1B | 1.00 GiB | CUDA    |  99 | tg128 | 41.50 \u00B1 0.70 |\n"
                    "\nbuild: 1a2b3c4d (1)\n")})
    CHECK(imported_text(text, figures_that_decide) == cells);
  CHECK(imported_text(llama_line(1, 99) + llama_line(2, 99),
                      "SELECT target, started_at, git_commit FROM runs ORDER BY id") ==
        words{"Orin|2026-03-01T10:00:00Z|1a2b3c4d", "Orin|2026-03-02T10:00:00Z|1a2b3c4d"});
}

TEST_CASE("Nsight Systems' summaries read the same in each layout, among its other output") {
  for (
      const char* text :
      {"Processing [r.sqlite] with [/opt/2024/cuda_gpu_mem_size_sum.py]...\n"
       "Total (MB),Count,Avg (MB),Operation\n1.5,2,0.75,[CUDA memset]\n\n"
       "Time (%),Total Time (ns),Num Calls,Avg (ns),Name\n100.0,90,1,90.0,cudaFree\n\n"
       "Time (%),Total Time (ns),Instances,Avg (ns),Med (ns),StdDev (ns),Name\n"
       "100.0,250000,10,25000.0,24500.0,5.0,\"void blur<3>(float *, int)\"\n\n"
       "Total (MB),Count,Avg (MB),Operation\n1.5,2,0.75,[CUDA memset]\n",
       " ** CUDA GPU Kernel Summary (cuda_gpu_kern_sum):\n\n"
       " Time (%)  Total Time (ns)  Instances  Avg (ns)  Med (ns)             Name\n"
       " --------  ---------------  ---------  --------  --------  --------------------------\n"
       "    100.0          250,000         10  25,000.0  24,500.0  void blur<3>(float *, int)\n\n"
       "Processing [r.sqlite] with [/opt/nvidia/2024.1/reports/cuda_gpu_mem_time_sum.py]...\n",
       "+---+\n| Time (%) | Total Time (us) | Instances | Med (us) | Name |\n+---+\n"
       "| 100.0 | 250.000 | 10 | 24.500 | void blur<3>(float *, int) |\n+---+\n",
       "Time(%);Total Time (ns);Instances;Average;Name\n100,0;250.000;10;24.500,0;blur<3>\n",
       R"~([{"Time (%)": 100, "Total Time (ms)": 0.25, "Instances": 10, "Med (ms)": 0.0245, "Name": "blur<3>"}])~"}) {
    CHECK(imported_text(text, figures_that_decide) ==
          words{"blur|template=<3>|duration|24.5", "blur|template=<3>|total_duration|250.0"});
  }
  CHECK_THAT(refusal_of("Time (%),Total Time (ns),Instances,Name\n50.0,10,1,a\n50.0,10"),
             has_text("data.csv:3: the row has 2 fields, and the header 4"));
}

TEST_CASE("a T4 file's invalid configurations have no figure, and its unit of time counts") {
  const std::string text = R"({"metadata": {"timeunit": "seconds"}, "results": [
    {"configuration": {"n": 1}, "invalidity": "correct", "times": {"runtimes": [1, 2]}},
    {"configuration": {"n": 2}, "invalidity": "compile", "times": {},
     "measurements": [{"name": "time", "value": "CompilationFailedConfig"}]},
    {"configuration": {"n": 3}, "invalidity": "constraints", "times": {}},
    {"configuration": {"n": 4}, "invalidity": "correct", "correctness": 0, "times": {"runtimes": [1]}},
    {"configuration": {"n": 5}, "invalidity": "correct", "times": {"runtimes": []},
     "objectives": ["GB/s"], "measurements": [{"name": "GB/s", "value": 7, "unit": ""},
                                              {"name": "time", "value": 3, "unit": "ms"}]}]})";
  CHECK(imported_text(text, "SELECT status FROM cells ORDER BY cell") ==
        words{"ok", "error", "unsupported", "wrong_result", "ok"});
  CHECK(imported_text(text, figures_that_decide) ==
        words{"t4|n=1|time|1500000.0", "t4|n=5|GB/s|7.0", "t4|n=5|time|3000.0"});
}

TEST_CASE("an older trtexec's profile has no medians, and may repeat a layer's name") {
  CHECK(imported_text(R"([{"count": 10}, {"name": "copy", "timeMs": 1, "averageMs": 0.1},
                                         {"name": "copy", "timeMs": 2, "averageMs": 0.2}])",
                      figures_that_decide) ==
        words{"trtexec|default|all_layers_time|300.0", "trtexec|layer=copy|layer_time|100.0",
              "trtexec|layer=copy occurrence=2|layer_time|200.0"});
}

TEST_CASE("Catch2's benchmarks keep their sections, and one in a failed test has no figure") {
  const std::string text = R"(starting up
<?xml version="1.0" encoding="UTF-8"?>
<Catch2TestRun name="suite" xml-format-version="3">
  <TestCase name="sums"><Section name="a &lt; b">
    <BenchmarkResults name="sum" samples="100"><!-- ns --><mean value="1.5e+03"/></BenchmarkResults>
  </Section><OverallResult success="true"/></TestCase>
  <TestCase name="sorts">
    <BenchmarkResults name="sort" samples="100"><mean value="5"/></BenchmarkResults>
    <BenchmarkResults name="throws"><failed message="no memory"/></BenchmarkResults>
    <OverallResult success="false"/></TestCase>
</Catch2TestRun>
)";
  CHECK(imported_text(text, figures_that_decide) ==
        words{R"(sum|section="a < b" test=sums|time|1.5)"});
  CHECK(imported_text(text, "SELECT experiment, status FROM cells ORDER BY 1") ==
        words{"sort|wrong_result", "sum|ok", "throws|error"});
  CHECK_THAT(refusal_of(text.substr(0, text.find("<TestCase name=\"sorts\">"))),
             has_text("data.csv: parse error at line 7"));
  std::string deep = "<Catch name=''>";
  for (int i = 0; i < 100'000; ++i) deep += "<a b='/>'><!-- </a> -->";
  CHECK_THAT(refusal_of(deep), has_text("the limit of 64 levels"));
}

}  // namespace
}  // namespace gpusweep::test
