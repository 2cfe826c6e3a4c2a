// METRIC:PART, from a stand-in for CUPTI to the commands that read it.
#include <fmt/format.h>

#include "support/fake_cupti.hpp"
#include "support/repository.hpp"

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
              "summed_time:blur|1500.0|3", "summed_time:triton_add_0|40.0|3",
              "traced_time|1540.0|3", "traced_time:blur|3.0|3", "traced_time:triton_add_0|20.0|3"});

  // More launches of an unchanged kernel.
  REQUIRE(box.sweep(traced_program("_Z4blurPf, 3000, 600, triton_add_0, 30000, 2")).status == 0);
  CHECK_THAT(box.run({"diff", "1", "2"}).out,
             has_text("the part that moved most, by +300 us, is blur"));
}

TEST_CASE(
    "diff names a traced program's copies, and its waits only where they grew by themselves") {
  const auto [kernel, upload, waits, named] =
      GENERATE(Catch::Generators::table<int, int, int, std::string>(
          {{1500, 1000, 1500, "+500 us, is blur"},
           {1000, 1500, 1500, "+500 us, is its copies to the device"},
           {1050, 1000, 1500, "+500 us, is its waits for the stream"}}));
  sandbox box;
  std::string csv = "run,target,experiment,round,metric,unit,value,_decides\n";
  const auto add_run = [&](const char* run, int wall, const std::array<int, 3>& parts) {
    for (const int round : {1, 2, 3}) {
      for (const auto& [metric, value] :
           std::map<std::string, int>{{"wall_time", wall},
                                      {"traced_time", parts[0]},
                                      {"traced_time:blur", parts[0]},
                                      {"traced_copy_time:to_device", parts[1]},
                                      {"traced_wait_time:stream", parts[2]}}) {
        csv += fmt::format("{},box,app,{},{},us,{},{:d}\n", run, round, metric, value + round,
                           metric == "wall_time");
      }
    }
  };
  add_run("a", 2000, {1000, 1000, 1000});
  add_run("b", 2500, {kernel, upload, waits});
  box.write("runs.csv", csv);
  REQUIRE(box.run({"import", "runs.csv"}).status == 0);
  CHECK_THAT(box.run({"diff", "1", "2"}).out, has_text("the part that moved most, by " + named));
}

// `level` runs once for `nanoseconds` and twice for 10 us, and `other` once for 100 us.
std::string two_sizes(int nanoseconds) {
  return fmt::format("level {} 1 level 10000 2 other 100000 1", nanoseconds);
}

TEST_CASE("a kernel's share is its summed time, and without that it has none") {
  SKIP_WITHOUT_CUPTI();
  sandbox_with_cupti box;
  REQUIRE(box.sweep(traced_program(replace_all(two_sizes(1'000'000), " ", ", "))).status == 0);
  CHECK_THAT(box.run({"explain"}).out, has_text("level takes 91.1% of the time of 2 parts."));
  CHECK(box.number("SELECT value FROM results WHERE metric = 'traced_time:level'") == 10);

  REQUIRE(box.run({"export", "-o", "all.csv"}).status == 0);
  REQUIRE(box.shell("grep -v summed_time all.csv >old.csv").status == 0);
  REQUIRE(box.run({"import", "old.csv", "--db", "old.db"}).status == 0);
  const finished explained = box.run({"explain", "1", "--db", "old.db"});
  CHECK(explained.status == 0);
  CHECK_THAT(explained.out, !has_text("of the time of"));
}

// Its program also prints a figure that never changes.
struct traced_repository : repository {
  traced_repository() {
    env["GPUSWEEP_CUPTI"] = build_directory() / "tests/libfake_cupti.so";
    write("app.yaml", program_experiment("files: src, run: [sh, src/app], trace: true, metrics: "
                                         "{latency: {pattern: 't=(.+)', unit: ms}}",
                                         "", "rounds: 3"));
    launch(1'000'000);
    commit("Trace it");
  }

  void launch(int nanoseconds) const {
    write("src/app", fmt::format("echo t=1; exec '{}' {}",
                                 (build_directory() / "tests/fake_cuda_program").string(),
                                 two_sizes(nanoseconds)));
  }
};

TEST_CASE("with trace, the kernels' total decides --against and nightly") {
  SKIP_WITHOUT_CUPTI();
  traced_repository box;
  const words nightly{"nightly", "app.yaml", "--target", "cpu"};
  const words against{"run", "app.yaml", "--against", "HEAD", "--target", "cpu"};
  REQUIRE(box.run(nightly).status == 0);
  box.launch(1'000'001);
  CHECK(box.run(against).status == 0);

  box.launch(1'500'000);
  const finished judged = box.run(against);
  CHECK(judged.status == 1);
  CHECK_THAT(judged.out, has_text("the part that moved most, by +500 us, is level"));
  box.commit("Slow it");
  CHECK(box.run(nightly).status == 1);
  CHECK(box.query("SELECT metric, verdict FROM nightly_changes") == words{"traced_time|regressed"});
}

TEST_CASE("the kernels' total gets more rounds for as long as it is in doubt") {
  SKIP_WITHOUT_CUPTI();
  traced_repository box;
  // Under the tracer, the total is 14% to 30% longer, in turn.
  box.write("src/app", fmt::format(R"(echo t=1; [ -n "$CUDA_INJECTION64_PATH" ] || exit 0
echo >>'{0}'; exec '{1}' level $((1280000 + $(wc -l <'{0}') % 4 * 60000)) 1)",
                                   box.path("starts").string(),
                                   (build_directory() / "tests/fake_cuda_program").string()));
  CHECK(box.run({"run", "app.yaml", "--against", "HEAD", "--target", "cpu"}).status == 1);
  CHECK(box.number("SELECT min(rounds) FROM results WHERE metric = 'traced_time'") > 5);
}

TEST_CASE("a total that couldn't be traced doesn't pass as unchanged") {
  SKIP_WITHOUT_CUPTI();
  traced_repository box;
  if (GENERATE(false, true)) {
    box.env["GPUSWEEP_CUPTI"] = "none";
    CHECK(box.run({"nightly", "app.yaml", "--target", "cpu"}).status == 1);
    CHECK(box.query("SELECT metric, verdict FROM nightly_changes") ==
          words{"traced_time|not_compared"});
  } else {
    box.write("src/app", "echo t=1");
    box.commit("Launch nothing");
  }
  box.launch(1'500'000);
  const finished judged = box.run({"run", "app.yaml", "--against", "HEAD", "--target", "cpu"});
  CHECK(judged.status == 1);
  CHECK_THAT(judged.out, has_text("Not all was compared") && has_text("couldn't be traced"));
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
