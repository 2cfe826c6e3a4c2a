#include <fmt/format.h>
#include <algorithm>
#include <random>
#include <set>

#include "experiment/selection.hpp"
#include "support/catch.hpp"
#include "support/experiments.hpp"

namespace gpusweep::test {
namespace {

TEST_CASE("axes are crossed, and keys leave out defaults") {
  CHECK(keys("matrix: {kernel: [vector_add, copy], memory: [device, Zero-Copy]}") ==
        words{"default", "memory=zero_copy", "kernel=copy", "kernel=copy memory=zero_copy"});
  CHECK(keys("matrix: {}") == words{"default"});
}

TEST_CASE("every form of a grid gives the contract's key") {
  for (const char* grid :
       {"16x512", "16 x 512", "16\u00D7512", "16X512", "{blocks: 16, threads: 2^9}",
        "{blocks: [16, 1], threads: [512, 1, 1]}"}) {
    CAPTURE(grid);
    CHECK(keys(fmt::format("matrix:\n  grid: {}", grid)) == words{"blocks=16 threads=512"});
  }
  CHECK(keys("matrix: {grid: {blocks: [64, 64], threads: [16, 16]}}") ==
        words{"blocks=64,64 threads=16,16"});
  CHECK(keys("matrix: {grid: [2/sm x auto, autox256]}") ==
        words{"blocks=2/sm threads=auto", "default"});
  CHECK(keys("matrix: {threads: [64, [8, 8]]}") == words{"threads=64", "threads=8,8"});
}

TEST_CASE("ranges include both ends") {
  CHECK(keys("matrix: {elements: {from: 2^16, to: 2^20, times: 4}}") ==
        words{"elements=65536", "elements=262144", "default"});
  CHECK(keys("matrix: {streams: [default, {from: 2, to: 7, step: 2}]}") ==
        words{"streams=default", "streams=2", "streams=4", "streams=6"});
  CHECK(keys("matrix: {kernel: spin, duration: {from: 500ns, to: 1.5us, step: 500ns}}") ==
        words{"duration=500ns kernel=spin", "duration=1us kernel=spin",
              "duration=1500ns kernel=spin"});
  CHECK(keys("plugin: scripted\nmatrix: {level: {from: 0.1, to: 0.3, step: 0.1}}") ==
        words{"level=0.1", "level=0.2", "level=0.3"});
  CHECK(keys("matrix: {elements: {from: 1, to: 1000, times: 10}}").size() == 4);
}

TEST_CASE("mappings zip parameters under any axis name") {
  CHECK(keys("matrix: {case: [{kernel: fma, intensity: 8}, {kernel: copy, elements: 10}]}") ==
        words{"intensity=8 kernel=fma", "elements=10 kernel=copy"});
}

TEST_CASE("the design's example expands as its rules say") {
  // 2 kernels x 2 grids x 3 modes x 3 layouts x 3 sizes = 108, less 18, plus 2 grids x 3 layouts.
  CHECK(keys(R"(
matrix:
  kernel: [vector_add, fma]
  grid: [16x512, {blocks: auto, threads: 256}]
  memory: [device, zero_copy, managed]
  streams: [default, 4, {streams: 2, stream_kind: blocking}]
  elements: {from: 2^16, to: 2^20, times: 4}
  exclude:
    - {kernel: fma, memory: zero_copy}
  include:
    - {kernel: copy, memory: device, elements: 2^24}
)")
            .size() == 108 - 18 + 6);
}

TEST_CASE("exclude matches defaults, and include comes after it") {
  CHECK(keys("matrix: {kernel: [copy, fma], exclude: [{kernel: fma, intensity: 64, memory: "
             "device}]}") == words{"kernel=copy"});
  CHECK(keys("matrix: {kernel: [copy, fma], streams: [1, 2], exclude: [{kernel: fma}],"
             " include: [{kernel: fma, streams: 2}]}") ==
        words{"kernel=copy", "kernel=copy streams=2", "kernel=fma streams=2"});
}

TEST_CASE("include is crossed with what it leaves open, and alters no cell") {
  CHECK(keys("matrix: {grid: [1x32, 2x32], include: [{threads: 64}]}") ==
        words{"blocks=1 threads=32", "blocks=2 threads=32", "blocks=1 threads=64",
              "blocks=2 threads=64"});
  CHECK(keys("matrix: {include: [{kernel: copy}, {kernel: fma}]}") ==
        words{"kernel=copy", "kernel=fma"});
}

TEST_CASE("a parameter is dropped where it doesn't apply, and duplicates collapse") {
  const auto experiments = parse("matrix: {kernel: [copy, fma], intensity: [1, 2]}");
  CHECK(keys_of(experiments) ==
        words{"kernel=copy", "intensity=1 kernel=fma", "intensity=2 kernel=fma"});
  CHECK(experiments.front().collapsed == 1);
}

TEST_CASE("params are typed, with defaults filled in") {
  CHECK(parse("matrix: {kernel: spin, duration: 1500ns, threads: [[4, 8]], streams: default}")
            .front()
            .cells.front()
            .params_json() ==
        R"({"kernel":"spin","duration":1.5,"shared_bytes":0,"blocks":"auto","threads":[4,8],)"
        R"("memory":"device","streams":"default","cache":"warm"})");
}

TEST_CASE("the option --set replaces an axis, also in includes") {
  auto experiments = parse("matrix: {grid: [1x32, 2x32], include: [{kernel: copy, grid: 4x64}]}");
  apply_set(experiments, {"threads=128", "memory=pinned"});
  CHECK(keys_of(experiments) == words{"blocks=1 memory=pinned threads=128",
                                      "blocks=2 memory=pinned threads=128",
                                      "blocks=4 kernel=copy memory=pinned threads=128"});
  CHECK_THROWS_WITH(apply_set(experiments, {"intensity=3"}), has_text("applies to no cell"));
}

TEST_CASE("the option --only takes alternatives of one key and all of several") {
  auto experiments = parse("matrix: {kernel: [copy, fma, stencil], memory: [device, pinned]}");
  apply_only(experiments, {"kernel=copy,fma", "memory=Device", "grid=auto x 256"});
  CHECK(keys_of(experiments) == words{"kernel=copy", "kernel=fma"});
  CHECK_THROWS_WITH(apply_only(experiments, {"kernl=copy"}), has_text(R"(did you mean "kernel")"));
  CHECK_THROWS_WITH(apply_only(experiments, {"kernel=spin"}), has_text("matches no cell"));
}

TEST_CASE("reordering a file changes no key, and a cell survives being stored") {
  std::mt19937 random(7);
  std::vector<std::pair<std::string, words>> axes{{"kernel", {"copy", "fma", "spin"}},
                                                  {"intensity", {"1", "64"}},
                                                  {"duration", {"10us", "1500ns"}},
                                                  {"grid", {"1x32", "2/smxauto"}},
                                                  {"streams", {"default", "2"}}};
  std::set<std::set<std::string>> outcomes;
  for (int i = 0; i < 30; ++i) {
    std::ranges::shuffle(axes, random);
    std::string yaml = "matrix:\n";
    for (auto& [name, values] : axes) {
      std::ranges::shuffle(values, random);
      yaml += fmt::format("  {}: [{}]\n", name, fmt::join(values, ", "));
    }
    const experiment made = parse(yaml).front();
    for (const cell& each : made.cells) {
      REQUIRE(parse_cell(*made.plugin, each.settings_text()).params_json() == each.params_json());
    }
    const words all = keys_of({made});
    outcomes.emplace(all.begin(), all.end());
  }
  REQUIRE(outcomes.size() == 1);
  CHECK(outcomes.begin()->size() == 20);  // 1 + 2 + 2 kernels, 2 grids, 2 layouts
}

TEST_CASE("awkward text in a key reads back as it was") {
  const std::vector given{untyped_setting("the name", R"(a=b "c" \)"), untyped_setting("n", "2^4")};
  CHECK(parse_settings(make_cell(manifest(), given).key) ==
        value_map{{"the name", R"(a=b "c" \)"}, {"n", "16"}});
}

}  // namespace
}  // namespace gpusweep::test
