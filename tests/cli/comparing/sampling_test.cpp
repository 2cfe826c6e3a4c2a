// Figures that are held against each other are taken alike, and keep their rare events.
#include "support/repository.hpp"

namespace gpusweep::test {
namespace {

// What the plugin was told, in all the runs of a kind.
words sampling_in(const sandbox& box, const std::string& kind) {
  return box.query(
      "SELECT DISTINCT metric, value FROM results JOIN runs ON id = run_id "
      "WHERE metric != 'steady' AND kind = '" +
      kind + "' ORDER BY 1");
}

TEST_CASE("both sides of a comparison are sampled alike") {
  repository box;
  box.write("app.yaml", "plugin: sampled\nmatrix: {}\n");
  box.commit("Use a plugin");
  box.write("app.yaml", std::string("plugin: sampled\nmatrix: {}\n") +
                            GENERATE("", "measure: {max_samples: 7}"));
  REQUIRE(box.run({"run", "app.yaml", "--against", "HEAD", "--all", "--target", "cpu"}).status ==
          0);
  CHECK(sampling_in(box, "comparison").size() == 2);
}

TEST_CASE("a confirmation is sampled as its night was") {
  sandbox box;
  box.write("app.yaml", std::string("plugin: sampled\nmatrix: {}\n") +
                            GENERATE("measure: {rounds: 5}",
                                     "expect: [{claim: Quick, metric: steady, below: 1s}]"));
  const words night{"nightly", "app.yaml", "--target", "cpu"};
  REQUIRE(box.run(night).status == 0);
  box.env["SAMPLED_LEVEL"] = "200";
  REQUIRE(box.run(night).status == 1);
  CHECK(sampling_in(box, "confirmation") == sampling_in(box, "full"));
}

TEST_CASE("a claim doesn't change how a cell is sampled") {
  sandbox box;
  box.sweep(std::string("plugin: sampled\nmatrix: {}\n") +
            GENERATE("", "expect: [{claim: Quick, metric: steady, below: 1s}]",
                     "expect: [{claim: Always, metric: steady, statistic: p99, below: 1s}]"));
  CHECK(sampling_in(box, "full") == words{"brief|1.0", "max_samples|200.0"});
}

TEST_CASE("a worker is set up for a cell by that cell alone") {
  sandbox box;
  box.write("app.yaml", "plugin: one_stream\nmatrix: {streams: [1, 2]}\nmeasure: {rounds: 2}");
  REQUIRE(box.run({"run", "app.yaml", "--target", "cpu"}).status == 0);
  REQUIRE(box.run({"run", "app.yaml", "--target", "cpu", "--only", "streams=1"}).status == 0);
  CHECK(box.query("SELECT DISTINCT run_id, cell, value FROM rounds ORDER BY 1, 2") ==
        words{"1|default|1.0", "1|streams=2|0.0", "2|default|1.0"});
}

TEST_CASE("diff lists a change of the sampling plan") {
  sandbox box;
  box.write("app.yaml", "plugin: sampled\nmatrix: {}\n");
  for (const char* rounds : {"10", "11", "5"})
    REQUIRE(box.run({"run", "app.yaml", "--target", "cpu", "--rounds", rounds}).status == 0);
  CHECK_THAT(box.run({"diff", "1", "2"}).out, !has_text("sampling of"));
  CHECK_THAT(box.run({"diff", "1", "3"}).out,
             has_text("sampling of app") && has_text("5 to 200 samples within 20ms, brief"));
}

TEST_CASE("a quiet night lists a change of the sampling plan") {
  repository box;
  const words night{"nightly", "app.yaml", "--target", "cpu"};
  REQUIRE(box.run(night).status == 0);
  CHECK_THAT(box.run(night).out, !has_text("sampling of"));
  box.describe("n: 1", "rounds: 3, max_samples: 7");
  const finished done = box.run(night);
  CHECK(done.status == 0);
  CHECK_THAT(done.out, has_text("sampling of app") && has_text("1 to 7 samples"));
}

TEST_CASE("a search stores the plan by which its finalists were sampled") {
  sandbox box;
  box.write("app.yaml", "plugin: crowding\nmatrix: {id: [1, 2]}\ntune: {over: id, minimise: pid}");
  REQUIRE(box.run({"tune", "app.yaml", "--target", "cpu"}).status == 0);
  CHECK_THAT(read(box.path("events.log")), !has_text("brief"));
  CHECK_THAT(box.query("SELECT measure FROM experiments").at(0), has_text(R"("brief":false)"));
}

// Its program prints src/rare in every fifth execution, and otherwise src/usual.
struct fickle_program : repository {
  explicit fickle_program(const std::string& more = "") {
    write("src/app", fmt::format(R"sh(f="{}/count$(cat src/rare)"; echo >>"$f"
[ $(($(wc -l <"$f") % 10)) -gt 7 ] && cat src/rare || cat src/usual)sh",
                                 path("").string()));
    write("app.yaml",
          program_experiment(
              "files: src, run: [sh, src/app], metrics: {misses: {pattern: '(\\d+)'" + more + "}}",
              "", "rounds: 10"));
    print("0", "0");
    commit("Count misses");
  }

  void print(const std::string& usual, const std::string& rare) const {
    write("src/usual", usual + "\n");
    write("src/rare", rare + "\n");
  }

  words measure(const std::string& command = "run") {
    run({command, "app.yaml", "--target", "cpu"});
    return query("SELECT round(value, 3) FROM latest WHERE metric = 'misses'");
  }

  words verdicts(words arguments) {
    arguments.insert(arguments.end(), {"--format", "csv"});
    return columns(run(arguments), "SELECT verdict FROM t WHERE metric = 'misses'");
  }
};

TEST_CASE("a count that goes from always 0 to sometimes 1 is never equivalent") {
  fickle_program box;
  const words against{"run", "app.yaml", "--against", "HEAD", "--all", "--target", "cpu"};
  CHECK(box.measure("nightly") == words{"0.0"});
  CHECK(box.verdicts(against) == words{"equivalent"});
  box.print("0", "1");
  CHECK(box.measure("nightly") == words{"0.2"});
  CHECK(box.query("SELECT verdict FROM nightly_changes") == words{"regressed"});
  CHECK(box.verdicts({"diff", "latest~1", "latest"}) == words{"inconclusive"});
  CHECK(box.verdicts(against) == words{"regressed"});
}

TEST_CASE("summary: mean holds in the figure, in a verdict, and through every export") {
  fickle_program box(", summary: mean");
  box.print("10", "10");
  CHECK(box.measure() == words{"10.0"});
  box.print("10", "60");
  CHECK(box.measure() == words{"20.0"});
  CHECK(box.columns(box.run({"diff", "1", "2", "--format", "csv"}),
                    "SELECT round(ratio, 3) FROM t WHERE metric = 'misses'") == words{"2.0"});
  for (const std::string format : {"json", "csv"}) {
    REQUIRE(box.run({"export", "2", "-o", "run." + format}).status == 0);
    REQUIRE(box.run({"import", "run." + format, "--db", format + ".db"}).status == 0);
    CHECK(box.query("SELECT value FROM latest WHERE metric = 'misses'", format + ".db") ==
          words{"20.0"});
  }
}

TEST_CASE("a rare event among a round's samples is kept") {
  sandbox box;
  box.sweep(program_experiment(
      R"(run: [printf, 'm=0\nm=0\nm=0\nm=1\n'], metrics: {misses: {pattern: 'm=(\d+)'}})"));
  CHECK(box.number("SELECT value FROM results WHERE metric = 'misses'") == 0.25);
}

}  // namespace
}  // namespace gpusweep::test
