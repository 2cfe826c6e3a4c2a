// METRIC:PART, from a stand-in for CUPTI to the commands that read it.
#include <fmt/format.h>

#include "support/fake_cupti.hpp"

namespace gpusweep::test {
namespace {

const char* const each_part = "SELECT metric, value, decides FROM results WHERE metric LIKE '%:%'";

std::string staged(const std::string& matrix) {
  return "plugin: staged\nmeasure: {rounds: 3}\nmatrix: " + matrix;
}

std::string traced_program(const std::string& kernels) {
  return fmt::format(
      "plugin: command\nmeasure: {{rounds: 3, budget: 0}}\ncommand:\n  trace: true\n"
      "  run: [{}, {}]\n",
      json_quote((build_directory() / "tests/fake_cuda_program").string()), kernels);
}

TEST_CASE("each stage of a sequence has a time, also where two are one kernel") {
  SKIP_WITHOUT_CUPTI();
  sandbox_with_cupti box;
  const finished done = box.sweep(staged("{}"));
  CHECK(done.status == 0);
  CHECK(box.query(std::string(each_part) + " ORDER BY value") ==
        words{"traced_time:narrow|2.0|0", "traced_time:first|4.0|0", "traced_time:wide|10.0|0"});
  CHECK_THAT(done.out, has_text("first       4.00 us\nwide        10.0 us\nnarrow      2.00 us"));
}

TEST_CASE("a call's kernels are parts under their own names, and a fused sequence has none") {
  SKIP_WITHOUT_CUPTI();
  sandbox_with_cupti box;
  CHECK(box.sweep(staged("{parts: [kernels, fused]}")).status == 0);
  CHECK(box.query(std::string(each_part) + " ORDER BY value") ==
        words{"traced_time:camera::debayer|4.0|0", "traced_time:blur|12.0|0"});
}

TEST_CASE("diff and explain say which part moved") {
  SKIP_WITHOUT_CUPTI();
  sandbox_with_cupti box;
  REQUIRE(box.sweep(staged("{blur: [10us, 40us]}")).status == 0);
  const std::string explained = box.run({"explain"}).out;
  CHECK_THAT(explained, has_text("traced_time is 2.88x as long with blur=40us as with blur=10us, "
                                 "and the part that moved is wide."));
  CHECK_THAT(explained, has_text("wide takes 87.0% of the time of 3 parts."));
  CHECK_THAT(box.run({"diff", "1", "--between", "blur=40us", "blur=10us"}).out,
             has_text("the part that moved most, by -30.0 us, is wide"));

  box.env["STAGED_FACTOR"] = "2";
  REQUIRE(box.sweep(staged("{blur: [10us, 40us]}")).status == 0);
  const finished judged = box.run({"diff", "1", "2"});
  CHECK(judged.status == 1);
  CHECK_THAT(judged.out, has_text("the part that moved most, by +40.0 us, is wide"));
}

TEST_CASE("a claim may be about a part, and a misspelt part is pointed out") {
  SKIP_WITHOUT_CUPTI();
  sandbox_with_cupti box;
  const finished done = box.sweep(staged("{}") + R"(
expect:
  - {claim: a, metric: 'traced_time:wide', below: 11us}
  - {claim: b, metric: 'traced_time:first', above: 5us}
  - {claim: c, metric: 'traced_time:wid', below: 1us}
)");
  CHECK(box.query("SELECT verdict FROM claims ORDER BY claim") ==
        words{"holds", "fails", "not_applicable"});
  CHECK_THAT(done.err, has_text("which no cell has; did you mean \"traced_time:wide\"?"));
}

TEST_CASE("a part that went through CSV still decides nothing") {
  SKIP_WITHOUT_CUPTI();
  sandbox_with_cupti box;
  REQUIRE(box.sweep(staged("{}")).status == 0);
  REQUIRE(box.run({"export", "-o", "all.csv"}).status == 0);
  CHECK(box.run({"import", "all.csv", "--db", "other.db"}).status == 0);
  CHECK(box.query("SELECT metric FROM results WHERE decides", "other.db") == words{"total"});
}

TEST_CASE("trace gives the launches and the time of each kernel of a program") {
  SKIP_WITHOUT_CUPTI();
  sandbox_with_cupti box;
  CHECK(box.sweep(traced_program("_Z4blurPf, 3000, 500, triton_add_0, 20000, 2")).status == 0);
  CHECK(box.query("SELECT metric, value, rounds FROM results WHERE metric NOT IN ('wall_time', "
                  "'max_rss') ORDER BY 1") ==
        words{"launches|502.0|3", "launches:blur|500.0|3", "launches:triton_add_0|2.0|3",
              "traced_time|1540.0|3", "traced_time:blur|3.0|3", "traced_time:triton_add_0|20.0|3"});

  // More launches of an unchanged kernel.
  REQUIRE(box.sweep(traced_program("_Z4blurPf, 3000, 600, triton_add_0, 30000, 2")).status == 0);
  CHECK_THAT(box.run({"diff", "1", "2"}).out,
             has_text("the part that moved most, by +300 us, is blur"));
}

TEST_CASE("a program that can't be traced keeps its other figures, and the run says why") {
  SKIP_WITHOUT_CUPTI();
  sandbox_with_cupti box;
  const auto [cupti, launches, cause] = GENERATE(table<bool, int, std::string>(
      {{true, 0, "CUPTI saw no kernel"}, {false, 1, "the target has no CUPTI"}}));
  if (!cupti) box.env["GPUSWEEP_CUPTI"] = "none";
  const finished done = box.sweep(traced_program(fmt::format("k, 1000, {}", launches)));
  CHECK(done.status == 0);
  CHECK_THAT(done.err, has_text("warning: no traced metrics: " + cause));
  CHECK(box.query("SELECT metric FROM results ORDER BY 1") == words{"max_rss", "wall_time"});
}

}  // namespace
}  // namespace gpusweep::test
