// Changes that a comparison must not pass, and passes that must say what they left out.
#include <csignal>

#include "support/project.hpp"

namespace gpusweep::test {
namespace {

std::string junit_failure(sandbox& box, const std::string& file) {
  return box.shell("xmllint --xpath 'string(//testcase/failure)' " + file).out;
}

// The build fails as many times as the file `failures` has lines.
void fail_by_chance(evolving_project& box) {
  box.write("src/build",
            fmt::format("f='{}'; [ -s \"$f\" ] || exit 0; sed -i 1d \"$f\"; echo hiccup; false\n",
                        box.path("failures").string()));
}

TEST_CASE("a slowdown is found behind a new axis or a new name") {
  evolving_project box;
  const std::string how = GENERATE("axis", "metric", "name", "file");
  const std::string where = GENERATE("source", "file");
  CAPTURE(how, where);
  REQUIRE(box.run({"nightly"}).status == 0);
  box.reshape(how);
  box.make_slower(where);
  const finished change = box.against("HEAD");
  CHECK(change.status == 1);
  CHECK_THAT(change.out, has_text("Worse: ") && has_text("+30.0%"));

  const std::string slow = box.commit("Reshape it");
  CHECK(box.first_bad(box.bisect({"--format", "csv"})) == words{slow});
  CHECK(box.run({"nightly"}).status == 1);
  CHECK(box.query("SELECT DISTINCT verdict, round(new_value / old_value, 2), first_bad_commit FROM "
                  "nightly_changes") == words{"regressed|1.3|" + slow});
  CHECK_THAT(junit_failure(box, "reports/nightly.xml"), has_text("+30.0%"));
  CHECK(box.run({"nightly"}).status == 0);
}

TEST_CASE("a new value of an axis is measured on both sides") {
  repository box;
  box.describe("n: 2");
  box.write("src/more.cost", "1.3\n");
  const finished done = box.run({"run", "app.yaml", "--against", "HEAD", "--target", "cpu"});
  CHECK(done.status == 1);
  CHECK_THAT(done.out, has_text("200 ms") && has_text("260 ms"));
}

TEST_CASE("a base that can't run today's file leaves the cells not compared") {
  evolving_project box;
  REQUIRE(box.run({"nightly"}).status == 0);
  box.git("mv src code");
  box.shell(
      "sed -i s/src/code/g code/app app.yaml && sed -i 's/t=/u=/; s/latency/lag/' code/app "
      "app.yaml");
  box.git("add -f code");
  const finished change = box.against("HEAD", {"--format", "markdown", "--junit", "j.xml"});
  CHECK(change.status == 1);
  CHECK(change.out.starts_with("## Not all was compared: 1 cell not compared"));
  CHECK_THAT(junit_failure(box, "j.xml"), has_text("not_compared"));

  box.commit("Move it");
  const finished search = box.bisect();
  CHECK(search.status == 1);
  CHECK_THAT(search.out, has_text("can't be compared") && !has_text("don't differ"));
  const finished night = box.run({"nightly"});
  CHECK(night.status == 1);
  CHECK_THAT(night.out, has_text("1 not compared") && has_text("latency of app, n=1 is gone"));
}

TEST_CASE("a night says which figures it had nothing to hold against") {
  evolving_project box;
  fs::remove_all(box.path(".git"));
  CHECK_THAT(box.run({"nightly"}).out, has_text("1 cell with no history yet"));
  box.reshape("metric");
  CHECK(box.run({"nightly"}).status == 1);
  CHECK(box.query("SELECT verdict FROM nightly_changes") == words{"not_compared"});
}

TEST_CASE("a figure in another kind of unit, or a row under another name, is not compared") {
  repository box;
  const auto print = [&](const std::string& unit, const std::string& row, int figure) {
    box.write("src/out", fmt::format("steady: 5\n{}: {}\n", row, figure));
    box.write("app.yaml",
              program_experiment(
                  "files: src, run: [cat, src/out], metrics: {other: {pattern: 'steady: (\\d+)'}, "
                  "rate: {pattern: '(?<part>\\w+): (?<value>\\d+)', unit: " +
                      unit + "}}",
                  "", "rounds: 3"));
    box.commit("Print it");
    return box.run({"nightly", "app.yaml", "--target", "cpu"});
  };
  REQUIRE(print("items/s", "first", 100).status == 0);
  const auto [unit, row] =
      GENERATE(table<std::string, std::string>({{"J", "first"}, {"items/s", "second"}}));
  const finished night = print(unit, row, 10);
  CHECK(night.status == 1);
  CHECK_THAT(night.out, has_text("not compared"));
  const finished runs = box.run({"diff", "latest~1", "latest"});
  CHECK(runs.status == 1);
  CHECK_THAT(runs.out, has_text("not_compared"));
}

TEST_CASE("a night whose repeat fails doesn't pass a figure that has grown") {
  evolving_project box;
  REQUIRE(box.run({"nightly"}).status == 0);
  box.write("src/build", fmt::format("mkdir '{}'\n", box.path("once").string()));
  box.slow_down("check", 2);
  CHECK(box.run({"nightly"}).status == 1);
  CHECK(box.query("SELECT verdict FROM nightly_changes") == words{"not_compared"});
}

TEST_CASE("a night judges the figure of a cell that ran only when it was repeated") {
  evolving_project box;
  fail_by_chance(box);
  box.commit("Be fickle");
  REQUIRE(box.run({"nightly"}).status == 0);
  box.write("failures", "once\n");
  CHECK(box.run({"nightly"}).status == 0);

  box.reshape(GENERATE("nothing", "metric"));
  const std::string slow = box.slow_down("check", 1.3);
  box.write("failures", "once\n");
  CHECK(box.run({"nightly"}).status == 1);
  CHECK_THAT(junit_failure(box, "reports/nightly.xml"), has_text("+30.0%"));
  CHECK(box.run({"nightly"}).status == 0);
  CHECK(box.query("SELECT round(new_value / old_value, 2), first_bad_commit FROM nightly_changes "
                  "WHERE verdict != 'unconfirmed'") == words{"1.3|" + slow});
}

TEST_CASE("a night checks the claims of a cell that ran only when it was repeated") {
  evolving_project box;
  fail_by_chance(box);
  box.write("app.yaml", read(box.path("app.yaml")) +
                            "expect: [{claim: It does work, metric: latency, above: 80ms}]\n");
  box.commit("Be fickle");
  REQUIRE(box.run({"nightly"}).status == 0);
  box.slow_down("skip", 0.5);
  box.write("failures", "once\n");
  const finished night = box.run({"nightly"});
  CHECK(night.status == 1);
  CHECK_THAT(night.out, has_text("1 broken") && has_text("It does work"));
  CHECK_THAT(junit_failure(box, "reports/nightly.xml"), has_text("fails: above"));
}

TEST_CASE("a night holds a new winner against the one before it") {
  sandbox box;
  const auto tune_among = [&](const std::string& values) {
    box.write("app.yaml", program_experiment("run: [expr, '{x}', '*', '{n}'], parameters: [x, n], "
                                             "metrics: {t: {pattern: '(\\d+)', unit: ms}}",
                                             "n: [1, 2], x: " + values, "rounds: 3") +
                              "tune: {over: [x]}\n");
    REQUIRE(box.run({"tune", "app.yaml", "--target", "cpu"}).status == 0);
    return box.run({"nightly", "app.yaml", "--target", "cpu"});
  };
  REQUIRE(tune_among("[100, 130]").status == 0);
  CHECK(tune_among("[101, 130]").status == 0);
  const finished worse = tune_among("[130, 200]");
  CHECK(worse.status == 1);
  CHECK_THAT(worse.out, has_text("the winner was n=2 x=101"));
  CHECK(box.query("SELECT cell, old_value, new_value FROM nightly_changes ORDER BY 1") ==
        words{"n=1 x=130|101000.0|130000.0", "n=2 x=130|202000.0|260000.0"});
  CHECK(box.run({"nightly", "app.yaml", "--target", "cpu"}).status == 0);
  CHECK_THAT(tune_among("[100, 130]").out, has_text("2 improved"));
  // This winner has a history of its own, in which nothing has changed.
  CHECK(tune_among("[130, 200]").status == 1);
}

TEST_CASE("a night of too few rounds doesn't pass a figure that has grown") {
  repository box;
  box.describe("n: 1", "rounds: 1");
  const words night{"nightly", "app.yaml", "--target", "cpu"};
  REQUIRE(box.run(night).status == 0);
  CHECK(box.run(night).status == 0);
  box.slow_down("check", 1.3);
  const finished done = box.run(night);
  CHECK(done.status == 1);
  CHECK_THAT(done.out, has_text("needs 3 rounds"));
}

TEST_CASE("a base that fails once by chance is tried again") {
  evolving_project box;
  fail_by_chance(box);
  box.commit("Be fickle");
  box.write("src/build", "true\n");
  box.make_slower("source");
  box.write("failures", "once\n");
  const finished done = box.against("HEAD");
  CHECK(done.status == 1);
  CHECK_THAT(done.out, has_text("+30.0%") && has_text("a failed at the first try"));
}

TEST_CASE("a base that always fails passes only if that is allowed, and two failing sides never") {
  evolving_project box;
  box.write("src/build", "echo no such type; false\n");
  box.commit("Break it");
  box.make_slower("source");
  for (const words& options : {words{}, words{"--allow-one-sided"}}) {
    const finished both = box.against("HEAD", options);
    CHECK(both.status == 1);
    CHECK_THAT(both.out, has_text("1 cell broken") && has_text("both sides fail"));
  }
  box.write("src/build", "true\n");
  const finished repair = box.against("HEAD");
  CHECK(repair.status == 1);
  CHECK_THAT(repair.out, has_text("1 cell not compared") && has_text("no such type") &&
                             has_text("--allow-one-sided"));
  const finished allowed = box.against("HEAD", {"--allow-one-sided"});
  CHECK(allowed.status == 0);
  CHECK_THAT(allowed.out, has_text("1 cell fixed") && !has_text("No regression"));
}

TEST_CASE("a cell that fails in both of two runs is broken") {
  sandbox box;
  for (int i = 0; i < 2; ++i)
    box.sweep("plugin: scripted\nmatrix: {behaviour: [fine, garbage]}\nmeasure: {rounds: 3}");
  const finished done = box.run({"diff", "1", "2"});
  CHECK(done.status == 1);
  CHECK_THAT(done.out, has_text("both sides fail"));
}

TEST_CASE("bisect doesn't replay a failure that has passed") {
  evolving_project box;
  fail_by_chance(box);
  const std::string slow = box.slow_down("check", 1.3);
  box.write("failures", "once\ntwice\n");
  CHECK(box.bisect().status == 2);
  box.write("failures", "");
  CHECK(box.first_bad(box.bisect({"--format", "csv"})) == words{slow});
}

TEST_CASE("a program that both sides would share is not compared") {
  evolving_project box;
  const std::string kind = GENERATE("no files", "whole path", "ignored build");
  CAPTURE(kind);
  const auto build = [&](int figure) {
    box.write_script("src/tool", fmt::format("echo t={}", figure));
    box.write_script("built", fmt::format("echo t={}", figure));
  };
  const std::string whole = "run: [" + box.path("src/tool").string() + "]";
  const std::map<std::string, std::string> commands{
      {"no files", whole},
      {"whole path", "files: src/build, " + whole},
      {"ignored build", "files: built, run: [./built]"}};
  box.write("app.yaml", program_experiment(
                            commands.at(kind) + ", metrics: {t: {pattern: 't=(\\d+)', unit: ms}}",
                            "", "rounds: 3"));
  build(100);
  box.first = box.commit("Run a tool");
  REQUIRE(box.run({"nightly"}).status == 0);
  build(130);
  const finished change = box.against("HEAD", {"--format", "markdown", "--junit", "j.xml"});
  CHECK(change.status == 1);
  CHECK_THAT(change.out, has_text("1 cell not compared") && has_text("both sides"));
  CHECK_THAT(junit_failure(box, "j.xml"), has_text("both sides"));
  box.commit("Slow the tool");
  CHECK(box.bisect().status == 1);
  CHECK(box.run({"nightly"}).status == 1);
  CHECK(box.query("SELECT verdict, cause FROM nightly_changes") == words{"regressed|unknown"});
}

TEST_CASE("a search without winners is not compared") {
  evolving_project box;
  if (GENERATE(false, true)) fs::remove(box.path("app.yaml"));
  box.write("tuned.yaml", "plugin: scripted\nmatrix: {id: [1, 2]}\ntune: {over: [id]}\n");
  box.commit("Add a search");
  const finished change = box.against("HEAD", {"--format", "markdown", "--junit", "j.xml"});
  CHECK(change.status == 1);
  CHECK_THAT(change.out, has_text("1 cell not compared") && has_text("has no winners"));
  CHECK_THAT(junit_failure(box, "j.xml"), has_text("has no winners"));
  const finished night = box.run({"nightly"});
  CHECK(night.status == 1);
  CHECK_THAT(night.out, has_text("1 not compared") && !has_text("nothing changed"));
  CHECK_THAT(junit_failure(box, "reports/nightly.xml"), has_text("has no winners"));
}

TEST_CASE("a target that can't be used, or supports nothing, is in the headline") {
  repository box;
  box.configure(
      "targets:\n  on: {backend: cpu}\n  off: {backend: cpu, before: echo no power; false}\n"
      "  idle: {backend: cpu, env: {SCRIPTED_BEHAVIOUR: unsupported}}\n");
  box.write("app.yaml", one_cell);
  box.commit("Use a plugin");
  const auto [target, status, cause] = GENERATE(
      table<std::string, int, std::string>({{"off", 3, "no power"}, {"idle", 1, "supports none"}}));
  const finished done = box.run({"run", "app.yaml", "--against", "HEAD", "--target", "on",
                                 "--target", target, "--format", "markdown", "--junit", "j.xml"});
  CHECK(done.status == status);
  CHECK(done.out.starts_with("## Not all was compared: 1 cell not compared, 1 cell equivalent"));
  CHECK_THAT(done.out, has_text(cause));
  CHECK_THAT(junit_failure(box, "j.xml"), has_text(cause));
}

TEST_CASE("the headline counts the unverified cells") {
  repository box;
  box.write("app.yaml", "plugin: released\nmatrix: {}\nmeasure: {rounds: 2}");
  box.commit("Use a plugin");
  CHECK_THAT(box.run({"run", "app.yaml", "--against", "HEAD", "--target", "cpu"}).out,
             has_text("(1 unverified)"));
}

TEST_CASE("a change that breaks a claim fails, however fast it is") {
  evolving_project box;
  box.write("src/app", "echo t=$(cat src/base.cost) sum=$(cat src/sum)\n");
  box.write("src/sum", "42");
  box.write("app.yaml",
            program_experiment("files: src, run: [sh, src/app], metrics: {t: {pattern: 't=(\\d+)', "
                               "unit: ms}, sum: {pattern: 'sum=(\\d+)', better: neither}}",
                               "", "rounds: 3") +
                "expect: [{claim: The sum is right, metric: sum, above: 41.5, below: 42.5}]\n");
  box.first = box.commit("Check the sum");
  box.tinker(2);
  CHECK(box.against(box.first).status == 0);
  box.write("src/base.cost", "50");
  box.write("src/sum", "21");
  const finished change = box.against("HEAD", {"--junit", "j.xml"});
  CHECK(change.status == 1);
  CHECK_THAT(change.out, has_text("1 cell broken") && has_text("The sum is right"));
  CHECK_THAT(junit_failure(box, "j.xml"), has_text("The sum is right"));
  const std::string wrong = box.commit("Skip half");
  box.tinker(2);
  CHECK(box.first_bad(box.bisect({"--format", "csv"})) == words{wrong});
}

TEST_CASE("a claim is checked if only the claim has changed") {
  repository box;
  box.write("app.yaml", read(box.path("app.yaml")) +
                            "expect: [{claim: It is quick, metric: latency, below: 50ms}]\n");
  CHECK(box.run({"run", "app.yaml", "--against", "HEAD", "--target", "cpu"}).status == 1);
}

TEST_CASE("a night that is killed while it seeks a cause finds it on the next, and tidies up") {
  evolving_project box;
  fs::create_directory(box.path("tmp"));
  box.env["TMPDIR"] = box.path("tmp");
  box.write("src/build", fmt::format("[ -e src/slow.cost -o ! -e '{0}/armed' ] || "
                                     "{{ mv '{0}/armed' '{0}/seeking'; sleep 20; }}\n",
                                     box.path("").string()));
  box.commit("Wait when armed");
  REQUIRE(box.run({"nightly"}).status == 0);
  const std::string slow = box.slow_down("slow", 1.3);
  box.write("armed", "");
  const pid_t process = box.start({"nightly"});
  REQUIRE(eventually([&] { return fs::exists(box.path("seeking")); }));
  kill(process, SIGKILL);
  REQUIRE(box.finish(process).status == -SIGKILL);
  box.tinker(1);
  const finished next = box.run({"nightly"});
  CHECK(next.status == 1);
  CHECK_THAT(next.out, has_text("first bad is " + slow.substr(0, 7)));
  CHECK(box.query("SELECT cause, first_bad_commit FROM nightly_changes") == words{"code|" + slow});
  CHECK(eventually([&] { return fs::is_empty(box.path("tmp")); }));
}

}  // namespace
}  // namespace gpusweep::test
