#include <csignal>

#include "support/repository.hpp"

namespace gpusweep::test {
namespace {

words bisect_command(const repository& box) {
  return {"bisect", "app.yaml", "--good", box.first, "--bad", "main", "--target", "cpu"};
}

finished bisect(repository& box, const words& options = {"--format", "csv"}) {
  words arguments = bisect_command(box);
  arguments.insert(arguments.end(), options.begin(), options.end());
  return box.run(arguments);
}

words first_bad(repository& box, const finished& done) {
  return box.columns(done, "SELECT [commit] FROM t WHERE first_bad = 'true' ORDER BY ratio + 0");
}

void break_for_two_commits(repository& box, const std::function<void()>& second) {
  box.write("src/build", "false\n");
  box.commit("Break the build");
  second();
  box.write("src/build", "true\n");
  box.commit("Mend the build");
}

TEST_CASE("bisect names a slowdown, past commits that don't build or don't matter") {
  repository box;
  box.tinker(4);
  box.tinker(6, "notes");
  break_for_two_commits(box, [&] { box.tinker(1); });
  box.tinker(1);
  const std::string slow = box.slow_down("check", 1.1);
  box.tinker(6, "notes");
  box.tinker(2);
  const std::string before = box.state();
  const finished done = bisect(box);
  INFO(done.err << done.out);
  CHECK(done.status == 1);
  CHECK(first_bad(box, done) == words{slow});
  CHECK(
      box.columns(done, "SELECT DISTINCT verdict, round(nullif(ratio, ''), 3) FROM t ORDER BY 1") ==
      words{"bad|1.1", "good|1.0", "skipped|"});
  CHECK_THAT(done.out, !has_text("Edit notes"));
  CHECK(box.state() == before);
  CHECK(box.query("SELECT DISTINCT kind FROM runs") == words{"comparison"});
  CHECK_THAT(bisect(box, {}).out,
             has_text(slow.substr(0, 7) + " \"Add check\"") && has_text("100 ms to 110 ms"));
}

TEST_CASE("bisect reports two slowdowns as two") {
  repository box;
  box.tinker(2);
  const std::string small = box.slow_down("check", 1.05);
  box.tinker(5);
  const std::string large = box.slow_down("copy", 1.3);
  box.tinker(1);
  CHECK(first_bad(box, bisect(box)) == words{small, large});
}

TEST_CASE("bisect follows a merge into its branch, or blames the merge itself") {
  repository box;
  const bool is_in_branch = GENERATE(true, false);
  box.git("checkout -qb side");
  box.tinker(2, "src/side");
  const std::string in_branch = box.slow_down("check", is_in_branch ? 1.2 : 1);
  box.tinker(2, "src/side");
  box.git("checkout -q main");
  box.tinker(3);
  box.git("merge -q --no-commit --no-ff side");
  const std::string merge = box.slow_down("resolution", is_in_branch ? 1 : 1.2);
  box.tinker(2);
  CHECK(first_bad(box, bisect(box)) == words{is_in_branch ? in_branch : merge});
}

TEST_CASE("bisect names a range where skipped commits hide the culprit") {
  repository box;
  box.tinker(2);
  break_for_two_commits(box, [&] { box.slow_down("check", 1.1); });
  box.tinker(2);
  const finished done = bisect(box);
  CHECK(done.status == 1);
  CHECK(first_bad(box, done).empty());
  CHECK_THAT(done.err, has_text("one of 3 commits") && has_text("\"Break the build\" to") &&
                           has_text("\"Mend the build\", since the others were skipped"));
}

TEST_CASE("bisect stops at ends that don't differ, don't run or are in the wrong order") {
  repository box;
  box.tinker(6);
  const finished same = bisect(box, {});
  CHECK(same.status == 0);
  CHECK_THAT(same.out, has_text("don't differ"));
  CHECK(box.number("SELECT count(*) FROM runs") == 1);

  const finished reversed = box.run({"bisect", "app.yaml", "--good", "main", "--bad", box.first});
  CHECK(reversed.status == 2);
  CHECK_THAT(reversed.err, has_text("wrong order"));
  box.write("src/build", "false\n");
  box.commit("Break the build");
  const finished broken = bisect(box);
  CHECK(broken.status == 2);
  CHECK_THAT(broken.err, has_text("no figure at the bad end"));
}

TEST_CASE("an interrupted bisect goes on where it was") {
  repository box;
  box.tinker(3);
  box.write("src/build", fmt::format("cd '{}'; [ -e seen ] || {{ touch seen; sleep 20; }}\n",
                                     box.path("").string()));
  const std::string slow = box.slow_down("check", 1.1);
  box.write("src/build", "true\n");
  box.tinker(3);
  const pid_t process = box.start(bisect_command(box));
  REQUIRE(eventually([&] { return fs::exists(box.path("seen")); }));
  kill(process, SIGINT);
  CHECK(box.finish(process).status == 130);
  const finished done = bisect(box);
  CHECK(first_bad(box, done) == words{slow});
  CHECK_THAT(done.err, has_text("going on after"));
  CHECK(box.number("SELECT count(*) FROM runs WHERE git_commit = '" + box.git("rev-parse HEAD") +
                   "'") == 1);
  CHECK_THAT(bisect(box).err, !has_text("going on after"));
}

TEST_CASE("the nightly job tells the code from the machine, and says so everywhere") {
  repository box;
  const bool is_code = GENERATE(true, false);
  box.configure("experiments: [app.yaml]\ntargets: {bench: {backend: cpu}}\n");
  for (int night = 0; night < 2; ++night) REQUIRE(box.run({"nightly"}).status == 0);
  box.tinker(2);
  const std::string slow = box.slow_down("check", is_code ? 1.2 : 1);
  box.tinker(2);
  if (!is_code) {
    box.write("machine", "1.2\n");
    box.env["CUDA_MODULE_LOADING"] = "EAGER";
  }
  const finished done = box.run({"nightly"});
  INFO(done.err);
  CHECK(done.status == 1);
  const words stored{is_code ? "regressed|code|" + slow : "regressed|machine|NULL"};
  const std::string query = "SELECT verdict, cause, first_bad_commit FROM nightly_changes";
  CHECK(box.query(query) == stored);
  for (const char* file : {"reports/nightly.md", "reports/nightly.xml"}) {
    CHECK_THAT(read(box.path(file)), has_text(is_code ? "cause: code" : "cause: machine") &&
                                         has_text(is_code ? "first bad is " + slow.substr(0, 7)
                                                          : "went from - to EAGER"));
  }
  REQUIRE(box.run({"export", "-o", "all.json"}).status == 0);
  REQUIRE(box.run({"import", "all.json", "--db", "copy.db"}).status == 0);
  CHECK(box.query(query, "copy.db") == stored);
  CHECK(box.run({"nightly"}).status == 0);
}

}  // namespace
}  // namespace gpusweep::test
