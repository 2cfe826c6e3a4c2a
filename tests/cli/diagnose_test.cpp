#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "support/catch.hpp"
#include "support/sandbox.hpp"

namespace gpusweep::test {
namespace {

// Twenty steps of 1,000 us, in which the host loads for 600 and then waits for a kernel.
std::string loader_trace(int kernel_us = 380, const std::string& range = "load") {
  nlohmann::json events;
  const auto add = [&](const char* category, const std::string& name, int start, int length,
                       const nlohmann::json& args) {
    events.push_back({{"ph", "X"},
                      {"cat", category},
                      {"name", name},
                      {"pid", 5},
                      {"tid", 5},
                      {"ts", 1'700'000'000'000'000 + start},
                      {"dur", length},
                      {"args", args}});
  };
  for (int step = 0; step < 20; ++step) {
    const int at = step * (620 + kernel_us);
    const nlohmann::json none = nlohmann::json::object();
    add("user_annotation", fmt::format("ProfilerStep#{}", step), at, 620 + kernel_us, none);
    add("user_annotation", range, at, 600, none);
    add("cpu_op", "aten::mm", at + 599, 10, none);
    add("cuda_runtime", "cudaLaunchKernel", at + 600, 5, {{"correlation", 2 * step + 1}});
    add("kernel", "void gemm<float>(float*)", at + 607, kernel_us,
        {{"correlation", 2 * step + 1},
         {"stream", 7},
         {"device", 0},
         {"grid", {64, 1, 1}},
         {"block", {128, 1, 1}}});
    add("cuda_runtime", "cudaMemcpyAsync", at + 610, kernel_us + 10,
        {{"correlation", 2 * step + 2}});
    add("gpu_memcpy", "Memcpy DtoH (Device -> Pageable)", at + 608 + kernel_us, 10,
        {{"correlation", 2 * step + 2}, {"stream", 7}, {"device", 0}, {"bytes", 4096}});
  }
  return nlohmann::json{{"schemaVersion", 1}, {"traceEvents", events}}.dump();
}

std::map<std::string, nlohmann::json> rows_by_place(const finished& done, const std::string& rule) {
  REQUIRE(done.status == 0);
  std::map<std::string, nlohmann::json> all;
  for (const nlohmann::json& row : nlohmann::json::parse(done.out)) {
    if (row.at("rule") == rule) all[row.at("place")] = row;
  }
  return all;
}

TEST_CASE("diagnose gives programs the shares, the kernels and the causes of a trace") {
  sandbox box;
  box.write("train.json", loader_trace());
  const finished done = box.run({"diagnose", "train.json", "--format", "json"});
  auto shares = rows_by_place(done, "time");
  CHECK(shares["kernels"]["time"] == 20 * 380);
  CHECK(shares["copies"]["time"] == 20 * 10);
  CHECK(shares["idle"]["time"] == 20 * 610);
  CHECK(shares["start_up"]["time"] == 0);
  CHECK(shares["exit"]["time"] == 0);
  CHECK(rows_by_place(done, "kernel")["gemm<float>"]["count"] == 20);
  const nlohmann::json cause = rows_by_place(done, "host_bound")["aten::mm"];
  CHECK(cause["at_most"].get<double>() == Approx(19 * 600));
  CHECK(cause["gain"].is_null());
  CHECK_THAT(cause["finding"].get<std::string>(), has_text("600 us, in load"));
  CHECK(split(box.run({"diagnose", "train.json", "--format", "csv"}).out, '\n')
            .at(0)
            .starts_with("rule,place,count,time,at_most,gain,ci_low,ci_high,finding,fix"));
}

TEST_CASE("a diagnosis is a run, which explain, timeline, report and diff read") {
  sandbox box;
  box.write("before.json", loader_trace());
  box.write("after.json", replace_all(loader_trace(1'380), "\"ts\":17", "\"ts\":16"));
  const finished first = box.run({"diagnose", "before.json", "--as-experiment", "train"});
  CHECK_THAT(first.out,
             has_text("20 frames of 1.00 ms") && has_text("1. host_bound: at most 11.4 ms"));
  CHECK_THAT(box.run({"explain", "latest"}).out, has_text("at most 11.4 ms to win, at aten::mm"));
  CHECK_THAT(box.run({"timeline", "latest"}).out,
             has_text("gemm<float>") && has_text("ProfilerStep#3"));
  REQUIRE(box.run({"diagnose", "after.json", "--as-experiment", "train"}).status == 0);
  CHECK(box.query("SELECT value FROM results WHERE metric = 'frame_time' ORDER BY run_id") ==
        words{"1000.0", "2000.0"});
  const finished compared = box.run({"diff", "latest~1", "latest"});
  CHECK(compared.status == 1);
  CHECK_THAT(compared.out, has_text("frame_time") && has_text("gemm<float>"));
}

TEST_CASE("a diagnosis keeps no secret of a trace's names") {
  sandbox box;
  box.write("train.json", loader_trace(380, "GET https://user:hunter2hunter2@example.org/data"));
  const finished done = box.run({"diagnose", "train.json"});
  CHECK_THAT(done.out, has_text("example.org/data") && !has_text("hunter2"));
  CHECK_THAT(box.run({"timeline", "latest"}).out, !has_text("hunter2"));
  CHECK_THAT(box.run({"explain", "latest"}).out, !has_text("hunter2"));
}

TEST_CASE("a trace that is cut off is refused, and nothing is stored") {
  sandbox box;
  box.write("train.json", loader_trace().substr(0, 5'000));
  const finished done = box.run({"diagnose", "train.json"});
  CHECK(done.status == 2);
  CHECK_THAT(done.err, has_text("train.json"));
  CHECK_FALSE(fs::exists(box.path("gpusweep.db")));
}

TEST_CASE("real traces are diagnosed with all their kernels") {
  SKIP_UNLESS(fs::exists(foreign_data("traces")), "no ../shared/data");
  const auto [file, launches, time_us] =
      GENERATE(Catch::Generators::table<std::string, int, double>(
          {{"pytorch-alexnet.json.gz", 79, 10'692},
           {"pytorch-events.json.gz", 3, 369},
           {"pytorch-cpu-only.json.gz", 0, 0},
           {"nsys-two-gpus.sqlite.gz", 3'442, 44'829.5}}));
  CAPTURE(file);
  sandbox box;
  const finished done = box.run({"diagnose", foreign_data("traces") / file, "--format", "json"});
  int seen_launches = 0;
  double seen_us = 0;
  for (const auto& [name, row] : rows_by_place(done, "kernel")) {
    seen_launches += row["count"].get<int>();
    seen_us += row["time"].get<double>();
  }
  CHECK(seen_launches == launches);
  CHECK(seen_us == Approx(time_us).margin(0.1));
  if (launches == 0) CHECK_THAT(done.err, has_text("no kernel and no copy"));
  if (launches == 3'442)
    CHECK_THAT(box.query("SELECT detail FROM cells").at(0), has_text("lacks the calls of 2,276"));
  if (launches == 0)
    CHECK_THAT(box.run({"explain", "latest"}).out, has_text("no kernel and no copy"));
  if (launches == 79) CHECK(rows_by_place(done, "time")["start_up"]["time"] > 30e6);
}

}  // namespace
}  // namespace gpusweep::test
