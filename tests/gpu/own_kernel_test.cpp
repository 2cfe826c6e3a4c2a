#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "support/gpu.hpp"
#include "support/own_kernels.hpp"

namespace gpusweep::test {
namespace {

// The `kernels:` of an example, whose sources it copies.
std::string kernels_of(const sandbox& box, const std::string& example) {
  fs::copy(source_directory() / "examples/kernels", box.path(),
           fs::copy_options::skip_existing | fs::copy_options::recursive);
  const std::string yaml = read(box.path(example + ".yaml"));
  const std::size_t start = yaml.find("kernels:");
  return yaml.substr(start, yaml.find("\nmatrix:") + 1 - start);
}

words statuses(const sandbox& box) {
  return box.query("SELECT DISTINCT status, coalesce(detail, '') FROM cells");
}

TEST_CASE("the example kernels run and are right, by either compiler") {
  SKIP_WITHOUT_GPU();
  sandbox box;
  box.env["GPUSWEEP_COMPILER"] = GENERATE("nvrtc", "nvcc");
  CHECK(box.run({"run", source_directory() / "examples/kernels"}).status == 0);
  CHECK(statuses(box) == words{"ok|"});
}

TEST_CASE("a kernel of relocatable code runs and is right") {
  SKIP_WITHOUT_GPU();
  sandbox box;
  box.env["NVCC_APPEND_FLAGS"] = "-rdc=true";
  CHECK(box.run({"run", source_directory() / "examples/kernels"}).status == 0);
  CHECK(statuses(box) == words{"ok|"});
}

TEST_CASE("an own kernel and a sequence are right in every plugin, memory mode and stream layout") {
  SKIP_WITHOUT_GPU();
  const auto [plugin, axes] = GENERATE(from_range(every_plugin()));
  const auto [example, size] = GENERATE(table<std::string, std::string>(
      {{"saxpy", "elements: 500001"},
       {"filter", "width: 1001, height: 303, grid: {threads: [32, 8]}"}}));
  sandbox box;
  CHECK(run_on_gpu(
            box, fmt::format("plugin: {}\n{}matrix: {{kernel: {}, {}, {}, {}}}{}", plugin,
                             kernels_of(box, example), example, size, axes, every_layout, briefly))
            .status == 0);
  CAPTURE(plugin, example, failed_cells(box));
  CHECK(failed_cells(box).empty());
}

TEST_CASE("a planted off-by-one is a wrong result") {
  SKIP_WITHOUT_GPU();
  const auto [fault, detail] = GENERATE(table<std::string, std::string>(
      {{"i < n - 1", "y[4999] is 1"}, {"i <= n", "wrote beyond the end of y"}}));
  sandbox box;
  const std::string kernels = kernels_of(box, "saxpy");
  std::string source = read(box.path("saxpy.cu"));
  box.write("saxpy.cu", source.replace(source.find("i < n"), 5, fault));
  CHECK(run_on_gpu(box, kernels + "matrix: {kernel: saxpy, elements: 5000}" + briefly).status == 1);
  CHECK_THAT(statuses(box).at(0), has_text("wrong_result|") && has_text(detail));
}

TEST_CASE("a file checks a kernel, and without a check it is shown as unverified") {
  SKIP_WITHOUT_GPU();
  sandbox box;
  box.write("k.cu", "__global__ void k(int* y) { y[threadIdx.x] *= 2; }");
  box.write("right.npy", npy("<i4", "(3,)", bytes_of<int>({0, 2, 4})));
  box.write("wrong.bin", bytes_of<int>({0, 2, 5}));
  const finished ran = run_on_gpu(box, std::string(R"(
kernels:
  unchecked: &k {source: k.cu, function: k, threads: 3, args: [{name: y, type: int*, count: 3, role: inout, fill: index}]}
  right: {<<: *k, check: {against: right.npy}}
  wrong: {<<: *k, check: {against: wrong.bin}}
matrix: {kernel: [right, unchecked, wrong]})") +
                                           briefly);
  CHECK(box.query("SELECT status, coalesce(detail, '') FROM cells ORDER BY cell") ==
        words{"ok|", "ok|unverified: the kernel has no `check`",
              "wrong_result|y[2] is 4, but wrong.bin gives 5; 1 of 3 compared values differ, the "
              "worst by 1 at y[2]; `atol: 2` or `rtol: 0.5` would pass"});
  CHECK_THAT(ran.out, has_text("  unverified\n"));
}

TEST_CASE("CUPTI times a spin, splits a round trip, and records a timeline") {
  SKIP_WITHOUT_GPU();
  sandbox box;
  CHECK(run_on_gpu(
            box,
            "plugin: roundtrip\nmatrix: {kernel: spin, duration: 100us, grid: 4x32, streams: 2}\n"
            "measure: {rounds: 1, timeline: true}")
            .status == 0);
  CHECK(box.number("SELECT value FROM results WHERE metric = 'traced_time'") >= 100);
  CHECK(box.number("SELECT count(*) FROM results WHERE metric LIKE '%_delay'") == 2);
  CHECK_THAT(box.run({"timeline"}).out, has_text("cudaLaunchKernel") && has_text("stream 2") &&
                                            has_text("block 3 of 4, launch 2"));
}

TEST_CASE("a timeline's blocks overlap only if the cell's streams do") {
  SKIP_WITHOUT_GPU();
  sandbox box;
  run_on_gpu(box,
             "plugin: overlap\nmatrix: {kernel: spin, duration: 1ms, grid: 1x32, streams: 2,\n"
             "  stream_kind: blocking, event: [own_stream, default_stream]}\n"
             "measure: {rounds: 1, timeline: true}");
  const auto overlaps = [&](const std::string& event) {
    const auto trace = nlohmann::json::parse(box.run({"timeline", "--only", "event=" + event}).out);
    std::map<double, double> ends;
    for (const auto& each : trace.at("traceEvents")) {
      if (each.value("name", "").starts_with("block 0 of"))
        ends[each.value("ts", 0.0)] += each.value("ts", 0.0) + each.value("dur", 0.0);
    }
    REQUIRE_FALSE(ends.empty());
    return ends.rbegin()->first < ends.begin()->second - 100;
  };
  CHECK(overlaps("own_stream"));
  CHECK_FALSE(overlaps("default_stream"));
}

}  // namespace
}  // namespace gpusweep::test
