#include "experiment/selection.hpp"
#include "experiment/yaml/yaml_parser.hpp"
#include "support/catch.hpp"
#include "support/experiments.hpp"

namespace gpusweep::test {
namespace {

TEST_CASE("a cell exists only where every rule is true") {
  CHECK(keys(R"(matrix: {memory: [pinned, zero_copy], elements: [1000, 2^24, 2^25]}
require:
  - elements % threads == 0
  - memory != 'zero_copy' or elements <= 2^24)") == words{"elements=16777216 memory=pinned",
                                                          "elements=33554432 memory=pinned",
                                                          "elements=16777216 memory=zero_copy"});
}

TEST_CASE("a rule leaves alone a cell to which one of its parameters doesn't apply") {
  CHECK(keys("matrix: {kernel: [copy, spin], duration: [2us, 1ms]}\nrequire: duration < 3us") ==
        words{"kernel=copy", "duration=2us kernel=spin"});
}

TEST_CASE("a rule sees the product of a grid's dimensions, and each of them") {
  CHECK(keys("matrix: {threads: [64, [32, 8], [8, 8], [16, 4]]}\n"
             "require: [threads == 64, threads.x > threads.y]") ==
        words{"threads=64", "threads=16,4"});
  CHECK(keys("matrix: {blocks: [auto, 8, 99]}\nrequire: blocks == 'auto' or blocks < 9") ==
        words{"default", "blocks=8"});
}

TEST_CASE("rules hold for included cells and for --set too") {
  std::vector<experiment> all = parse(
      "matrix: {threads: 32, include: [{threads: 64}, {threads: 65}]}\nrequire: threads % 32 == 0");
  CHECK(keys_of(all) == words{"threads=32", "threads=64"});
  apply_set(all, {"grid=4x96", "grid=4x97"});
  CHECK(keys_of(all) == words{"blocks=4 threads=96"});
}

TEST_CASE("rules judge a single cell, without a matrix") {
  const manifest& plugin = *plugins().named("throughput");
  const requirements rules(*yaml::parse("[not threads > 128]", "rules.yaml").front(), plugin);
  CHECK(rules.allow(parse_cell(plugin, "threads=128")));
  CHECK(!rules.allow(parse_cell(plugin, "threads=129")));
}

TEST_CASE("a faulty rule is refused at its place") {
  const auto [rule, cause] = GENERATE(Catch::Generators::table<std::string, std::string>(
      {{"thread > 1", "did you mean \"threads\"?"},
       {"memory != 'zerocpy'", "did you mean \"zero_copy\"?"},
       {"memory != 'Zero-Copy'", "is written 'zero_copy'"},
       {"memory != zero_copy", "write 'zero_copy'"},
       {"threads = 32", "equality is written =="},
       {"elements.x > 1", "elements has no .x"},
       {"blocks > 1", "blocks is auto, which is no number (in the cell threads=32)"},
       {"1 / (threads - 32)", "gives no finite number (in the cell threads=32)"},
       {"threads > 32", "`require` rules out every cell"}}));
  const std::string message = refusal("matrix: {threads: 32}\nrequire:\n  - " + rule);
  CHECK(message.starts_with("sweep.yaml:3:5: "));
  CHECK_THAT(message, has_text(cause));
}

}  // namespace
}  // namespace gpusweep::test
