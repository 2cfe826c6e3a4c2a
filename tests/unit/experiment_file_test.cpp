#include <fmt/format.h>

#include "base/text.hpp"
#include "experiment/project_file.hpp"
#include "support/catch.hpp"
#include "support/experiments.hpp"

namespace gpusweep::test {
namespace {

using namespace std::chrono_literals;

TEST_CASE("an error gives the place, the cause and the nearest name") {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"matrix:\n  memory: [device, zerocpy]",
       R"(sweep.yaml:2:20: unknown memory mode "zerocpy"; did you mean "zero_copy"?)"},
      {"matrx: {}",
       R"(sweep.yaml:1:1: unknown key "matrx" in an experiment; did you mean "matrix"?)"},
      {"matrix:\n  kernl: copy",
       R"(2:3: unknown parameter "kernl" for the plugin throughput; did you mean "kernel"?)"},
      {"matrix:\n  exlude: [{kernel: copy}]",
       R"(2:3: unknown key "exlude"; did you mean "exclude"?)"},
      {"plugin: througput\nmatrix: {}",
       R"(1:9: unknown plugin "througput"; did you mean "throughput"?)"},
      {"matrix:\n  kernel: copy\n  kernel: fma", R"(3:3: duplicate key "kernel")"},
      {"matrix:\n  grid: 1x32\n  threads: 64",
       "3:3: threads is set both here and by grid on line 2"},
      {"matrix:\n  kernel: copy\n  intensity: 4",
       "3:3: intensity applies to no cell: it applies only when kernel is fma"},
      {"matrix:\n  exclude:\n    - {kernel: fma}", "3:7: this exclude matches no cell"},
      {"matrix:\n  exclude: [{kernel: vector_add}]", "exclude removes every cell"},
      {"matrix:\n  kernel:\n\n  memory: pinned", "2:3: kernel has no value"},
      {"matrix: {kernel: []}", "1:18: kernel has no values"},
      {"matrix: {elements: 0}", "1:20: elements must be at least 1, not 0"},
      {"matrix: {grid: 16}", R"("16" is not a grid)"},
      {"matrix: {streams: defualt}", R"(did you mean "default"?)"},
      {"matrix: {grid: {threads: [1, 2, 3, 4]}}", "at most 3 dimensions"},
      {"matrix: {}\nmeasure: {timeout: 30}", R"(2:20: "30" is not a duration)"},
      {"matrix: {}\nmeasure: {rounds: 0}", "2:19: rounds must be from 1"},
      {"matrix: {}\nmeasure: {margin: {kernel_tim: 2%}}", R"(did you mean "kernel_time"?)"},
      {"version: 2\nmatrix: {}", "1:10: this gpusweep reads version 1, not 2"},
      {"{name: \u00E9t\u00E9, matrix: {kernel: x}}", "1:30: unknown kernel"},
      {"name: x", R"(needs the key "matrix")"},
      {"# nothing\n", "1:1: the file holds no experiment"}};
  for (const auto& [yaml, message] : cases) {
    CAPTURE(yaml);
    CHECK_THAT(refusal(yaml), has_text(message));
  }
}

TEST_CASE("YAML that the parser library would misread or loop on is refused") {
  CHECK_THAT(refusal(","), has_text("stray comma"));
  CHECK_THAT(refusal("{matrix: {}},\n"), has_text("stray comma"));
  CHECK_THAT(refusal("matrix: {kernel: &x [*x]}"),
             has_text("1:22: this alias refers to the value that contains it"));
  CHECK_THAT(refusal("matrix: {}\ndescription: \"open\nmeasure: {rounds: 1}\n"),
             has_text("2:14: this quote is never closed"));
  CHECK_THAT(refusal("matrix:\n\tkernel: copy\n"), has_text("2:1: a tab"));
  CHECK_THAT(refusal("matrix:\n  kernel: [copy\n  memory: pinned\n"), has_text("invalid YAML"));
  CHECK_THAT(refusal("name: caf\xE9\nmatrix: {}"), has_text("1:10: this is not UTF-8"));
}

TEST_CASE("limits are refused before anything is expanded") {
  std::string bomb = "a0: &a0 [x, x, x, x, x, x, x, x, x, x]\n";
  for (int i = 1; i < 12; ++i) {
    bomb +=
        fmt::format("a{0}: &a{0} [{1}]\n", i, join(words(10, fmt::format("*a{}", i - 1)), ", "));
  }
  CHECK_THAT(refusal(bomb), has_text("limit of 1000000 nodes"));
  CHECK_THAT(refusal("matrix: " + std::string(65, '[') + std::string(65, ']')),
             has_text("limit of 64 levels"));
  CHECK_THAT(
      refusal("matrix: {elements: &r {from: 1, to: 10000, step: 1}, blocks: *r, shared_bytes: *r}"),
      has_text("asks for 1000000000000 cells"));
  CHECK_THAT(refusal("matrix: {elements: {from: 1, to: 2^40, step: 1}}"),
             has_text("the limit is 100000"));
  CHECK_THAT(refusal("matrix: {elements: {from: 1, to: 9, times: 1}}"), has_text("never ends"));
  CHECK_THAT(refusal("matrix: {elements: {from: 1, to: 9, step: 0}}"), has_text("never ends"));

  const temporary_directory directory;
  directory.write("big.yaml", "matrix: {}\n#" + std::string(std::size_t{256} * 1024, 'x'));
  CHECK_THROWS_WITH(load_experiments({directory.path("big.yaml")}, plugins()), has_text("256 KiB"));
}

TEST_CASE("a file gives the same cells however it was saved or typed") {
  const std::string clean = "matrix:\n  kernel: copy\n  elements: 10\n";
  std::string utf16 = "\xFF\xFE";
  for (const char c : clean) utf16 += {c, '\0'};
  for (const std::string& yaml :
       {clean, "\xEF\xBB\xBF" + clean, replace_all(clean, "\n", "\r\n"),
        replace_all(clean, "\n", "\r"), utf16, replace_all(clean, " ", "\u00A0"),
        replace_all(clean, "copy", "\u201Ccopy\u201D"), replace_all(clean, "10", "010"),
        replace_all(clean, "10", "'1e1'"), std::string("Matrix: {Kernel: COPY, ELEMENTS: 10}")}) {
    CAPTURE(yaml);
    CHECK(keys(yaml) == words{"elements=10 kernel=copy"});
  }
}

TEST_CASE("documents, anchors and merges work") {
  const auto experiments = parse(R"(
name: first
matrix:
  case:
    - &base {kernel: copy, elements: 10}
    - {<<: *base, elements: 20}
measure: {rounds: 3, timeout: 2min, min_samples: 500, margin: {default: 2%, total_time: 0.1}}
---
matrix: {kernel: fma}
)");
  CHECK(keys_of(experiments) ==
        words{"elements=10 kernel=copy", "elements=20 kernel=copy", "kernel=fma"});
  const measure_settings measure =
      measure_settings::from_json(experiments[0].info.measure.to_json());
  CHECK(measure.rounds == 3);
  CHECK(measure.timeout == 120s);
  CHECK(measure.sampling.max_samples == 500);
  CHECK(measure.margin_of("kernel_time") == 0.02);
  CHECK(measure.margin_of("total_time") == 0.1);
  CHECK(experiments[1].info.name == "sweep");
}

TEST_CASE("a directory means its YAML files, less gpusweep.yaml, and names must differ") {
  const temporary_directory directory;
  directory.write("b.yml", "matrix: {kernel: fma}");
  directory.write("a.yaml", "matrix: {kernel: copy}");
  directory.write("gpusweep.yaml", "database: x.db");
  directory.write("notes.txt", "[");
  CHECK(keys_of(load_experiments({directory.path(), directory.path("a.yaml")}, plugins())) ==
        words{"kernel=copy", "kernel=fma"});
  directory.write("c.yaml", "name: a\nmatrix: {}");
  CHECK_THROWS_WITH(load_experiments({directory.path()}, plugins()),
                    has_text(R"(is also called "a")"));
}

TEST_CASE("gpusweep.yaml is found from below, and its paths are its own") {
  const temporary_directory directory;
  directory.write("gpusweep.yaml",
                  "database: out/x.db\ntargets:\n  two: {gpu: 1, cpus: [4, 5], env: {A: 32}}");
  directory.write("deep/er/file", "");
  const project found = find_project(directory.path("deep/er"));
  CHECK(found.database == directory.path("out/x.db"));
  const target two = found.target_named("two");
  CHECK(two.gpu == 1);
  CHECK(two.cpus == std::vector{4, 5});
  CHECK(two.env.at("A") == "32");
  CHECK_THROWS_WITH(found.target_named("tow"), has_text(R"(did you mean "two")"));
}

}  // namespace
}  // namespace gpusweep::test
