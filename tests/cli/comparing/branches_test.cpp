#include "support/project.hpp"

namespace gpusweep::test {
namespace {

void run_by_hand(evolving_project& box, int times) {
  for (int i = 0; i < times; ++i) REQUIRE(box.run({"run", "--target", "bench"}).status == 0);
}

// Main is at 100 ms, and `side` at 200.
void measure_both_branches(evolving_project& box, const words& on_main = {"nightly"}) {
  for (int i = 0; i < 2; ++i) REQUIRE(box.run(on_main).status == 0);
  box.git("checkout -qb side");
  box.slow_down("side", 2);
  run_by_hand(box, 5);
  box.git("checkout -q main");
}

words changes_of(const sandbox& box) {
  return box.query("SELECT verdict, round(old_value), round(new_value) FROM nightly_changes");
}

TEST_CASE("runs of another branch are no baseline") {
  evolving_project box;
  measure_both_branches(box, GENERATE(words{"nightly"}, words{"run", "--target", "bench"}));
  if (GENERATE(false, true)) {
    // As an earlier release stored them.
    CHECK(box.query("UPDATE _run SET git_branch = NULL, side_branch = 0").empty());
  }
  box.slow_down("main", 1.3);
  CHECK(box.run({"nightly"}).status == 1);
  CHECK(changes_of(box) == words{"regressed|100000.0|130000.0"});
}

TEST_CASE("a merged slowdown is reported, although its branch was measured") {
  evolving_project box;
  measure_both_branches(box);
  CHECK(box.run({"nightly"}).status == 0);
  box.git(GENERATE("merge -q side", "merge -q --no-ff -m Merge side"));
  run_by_hand(box, 6);
  CHECK(box.run({"nightly"}).status == 1);
  CHECK(changes_of(box) == words{"regressed|100000.0|200000.0"});
}

TEST_CASE("runs of an uncommitted edit, or of an old commit, are no baseline") {
  evolving_project box;
  box.slow_down("speed", 0.5);
  run_by_hand(box, 2);
  if (GENERATE(true, false)) {
    box.write("src/speed.cost", "1\n");
  } else {
    box.git("checkout -q HEAD~1");
  }
  run_by_hand(box, 5);
  box.git("checkout -qf main");
  box.slow_down("main", 1.3);
  CHECK(box.run({"nightly"}).status == 1);
  CHECK(changes_of(box) == words{"regressed|50000.0|65000.0"});
}

TEST_CASE("each branch that is watched nightly has a baseline of its own") {
  evolving_project box;
  REQUIRE(box.run({"nightly"}).status == 0);
  box.git("checkout -qb release");
  box.slow_down("release", 2);
  CHECK(box.run({"nightly"}).status == 1);
  for (const char* branch : {"main", "release", "--detach main", "--detach release"}) {
    box.git(fmt::format("checkout -q {}", branch));
    CHECK(box.run({"nightly"}).status == 0);
  }
  CHECK(changes_of(box) == words{"regressed|100000.0|200000.0"});
  CHECK(box.query("SELECT git_branch, side_branch FROM runs WHERE kind = 'full'") ==
        words{"main|0", "release|1", "main|0", "release|1", "main|0", "release|1"});
}

TEST_CASE("history, latest, compare and the report follow the branch that is checked out") {
  evolving_project box;
  measure_both_branches(box);
  const auto history = [&](words options) {
    options.insert(options.begin(), {"history", "--metric", "latency", "--format", "csv"});
    return box.columns(box.run(options), "SELECT value + 0, count(*) FROM t GROUP BY 1");
  };
  const std::string latest = "SELECT value, git_branch FROM latest WHERE metric = 'latency'";
  CHECK(box.query(latest) == words{"100000.0|main"});
  CHECK(history({}) == words{"100000|2"});
  CHECK(history({"--branch", "side"}) == words{"100000|2", "200000|5"});
  CHECK_THAT(box.run({"history", "--branch", "sid"}).err, has_text("side"));
  CHECK_THAT(box.run({"show"}).out, has_text("100 ms"));
  CHECK_THAT(box.run({"compare"}).out, has_text("100 ms"));
  run_by_hand(box, 1);
  CHECK_THAT(box.run({"diff", "latest~1", "latest"}).out, has_text("a: run 2"));

  box.git("checkout -q side");
  CHECK_THAT(box.run({"compare"}).out, has_text("200 ms") && has_text("branch side"));
  run_by_hand(box, 1);
  CHECK(box.run({"diff", "latest~1", "latest"}).status == 1);

  REQUIRE(box.run({"export", "-o", "all.json"}).status == 0);
  REQUIRE(box.run({"import", "all.json", "--db", "copy.db"}).status == 0);
  CHECK(box.query(latest, "copy.db") == words{"100000.0|main"});
  REQUIRE(box.run({"remove", "8"}).status == 0);
  CHECK(box.query(latest) == words{"100000.0|main"});

  if (!fs::exists(build_directory() / "lib/gpusweep/report.html")) return;
  const auto names_side = [&] {
    REQUIRE(box.run({"report"}).status == 0);
    return read(box.path("report.html")).find(R"("branch":"side")") != std::string::npos;
  };
  CHECK(names_side());
  box.git("checkout -q main");
  CHECK(!names_side());
}

TEST_CASE("work that was only ever measured on a side branch is still shown") {
  evolving_project box;
  box.git("checkout -qb side");
  run_by_hand(box, 1);
  box.git("checkout -q main");
  CHECK(box.query("SELECT DISTINCT git_branch FROM latest") == words{"side"});
  CHECK(box.run({"show"}).status == 0);
  CHECK_THAT(box.run({"history"}).out, has_text("100 ms"));
}

}  // namespace
}  // namespace gpusweep::test
