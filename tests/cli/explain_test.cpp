#include <nlohmann/json.hpp>

#include "support/catch.hpp"
#include "support/sandbox.hpp"

namespace gpusweep::test {
namespace {

TEST_CASE("explain answers the five questions from the recorded run") {
  sandbox box;
  REQUIRE(box.run({"import", source_directory() / "db/recorded/h200.json"}).status == 0);
  std::map<std::string, std::string> said;
  double serialised = 0;
  for (const auto& row :
       nlohmann::json::parse(box.run({"explain", "recorded", "--format", "json"}).out)) {
    said[row.at("rule")] += row.dump();
    if (row.at("rule") == "default_stream" && row.at("experiment") == "concurrent-kernels")
      serialised = row.at("ratio");
  }
  CHECK_THAT(said["polling_contention"],
             has_text("with poll=every_thread, and stays flat with poll=leader"));
  CHECK_THAT(said["full_queue"], has_text("queue is full, at 1021 launches"));
  CHECK_THAT(said["launch_bound"], has_text("Fuse the kernels"));
  CHECK_THAT(said["managed_faults"], has_text("faults on each"));
  CHECK_THAT(said["default_stream"], has_text("2 blocking streams take"));
  CHECK(serialised == Approx(2).epsilon(0.02));  // two equal kernels, one after the other
  CHECK_THAT(said["pageable_copies"], has_text("Use pinned host memory"));
  CHECK_THAT(said["concurrency_limit"], has_text("Of 129 kernels, 128 run at once"));
  CHECK_THAT(said["launch_contention"], has_text("from 8 threads"));
  CHECK_THAT(said["launch_contention"], !has_text("profiler=cupti"));
  CHECK_THAT(said["profiler_cost"], has_text("Under a profiler a launch takes"));
  CHECK_THAT(said["low_occupancy"], has_text("predicts 8 blocks on an SM, but 4 run there"));
}

TEST_CASE(
    "explain chooses an isolation by its deadline, and calls no cell without a neighbour best") {
  sandbox box;
  REQUIRE(box.run({"import", source_directory() / "db/recorded/h200-sharing.json"}).status == 0);
  const std::string said = box.run({"explain", "--format", "csv"}).out;
  CHECK_THAT(said, has_text("cheapest isolation that meets the deadline is"));
  CHECK_THAT(said, !has_text("best_cell"));
}

TEST_CASE("run ends with its top findings, except in a program's format") {
  sandbox box;
  const std::string drifting = "plugin: scripted\nmatrix: {slope: 5}";
  CHECK_THAT(box.sweep(drifting).out,
             has_text("`gpusweep explain 1`") && has_text("uncertain by more than 15%"));
  CHECK(nlohmann::json::accept(box.sweep(drifting, {"--format", "json"}).out));
  CHECK_THAT(box.sweep("plugin: scripted\nmatrix: {id: [1, 2]}").out, !has_text("Findings"));
  CHECK_THAT(box.run({"explain"}).out, has_text("Nothing stands out"));
}

TEST_CASE("without its page, report says that npm was missing") {
  sandbox box;
  fs::create_directories(box.path("lib/gpusweep"));
  fs::copy(build_directory() / "gpusweep", box.path("gpusweep"));
  const finished refused = box.shell("./gpusweep report");
  CHECK(refused.status == 3);
  CHECK_THAT(refused.err, has_text("needs npm"));
}

}  // namespace
}  // namespace gpusweep::test
