#include <csignal>

#include "support/repository.hpp"

namespace gpusweep::test {
namespace {

finished against(repository& box, const std::string& revision, const words& options = {}) {
  words arguments{"run", "app.yaml", "--against=" + revision, "--target", "cpu"};
  arguments.insert(arguments.end(), options.begin(), options.end());
  return box.run(arguments);
}

words verdicts(repository& box, const std::string& revision, words options = {}) {
  options.insert(options.end(), {"--format", "csv"});
  return box.columns(against(box, revision, options),
                     "SELECT cell, verdict FROM t WHERE metric IN ('latency', '') ORDER BY 1");
}

TEST_CASE("edits between runs don't count as the machine's noise") {
  repository box;
  const auto measure = [&](const std::string& file, const std::string& factor) {
    box.write(file, factor + "\n");
    REQUIRE(box.run({"run", "app.yaml", "--target", "cpu"}).status == 0);
  };
  const auto [file, status] =
      GENERATE(table<std::string, int>({{"src/edit.cost", 1}, {"machine", 0}}));
  for (int i = 0; i < 12; ++i) measure(file, i % 2 == 0 ? "1" : "1.1");
  CHECK(box.run({"diff", "11", "12"}).status == status);
}

TEST_CASE("a change is judged against its base, outside the history and the repository") {
  repository box;
  check_comparison_on(box, "cpu");
  CHECK(box.query("SELECT kind, git_commit, git_dirty FROM runs") ==
        words{"comparison|" + box.first + "|1"});
  CHECK(box.query("SELECT experiment, status, rounds_done FROM cells ORDER BY 1") ==
        words{"app|ok|5", "app (base)|ok|5"});
  CHECK(box.query("SELECT * FROM latest").empty());
  CHECK(box.run({"show", "latest"}).status == 2);
  CHECK(box.run({"show", "1"}).status == 0);
  CHECK(box.run({"explain", "1"}).status == 0);

  const std::string before = box.state();
  const finished comment = against(box, "main", {"--format", "markdown", "--junit", "out/j.xml"});
  CHECK(box.state() == before);
  CHECK(comment.out.starts_with("## Worse: 1 cell regressed\n"));
  CHECK_THAT(box.shell("xmllint --xpath 'string(//testcase/failure)' out/j.xml").out,
             has_text("regressed: latency 100 ms to 110 ms (+10.0%)"));
}

TEST_CASE("the margin of a comparison is 2%, unless the experiment or the command sets one") {
  repository box;
  box.write("src/more.cost", "1.03\n");
  CHECK(verdicts(box, "HEAD") == words{"n=1|regressed"});
  CHECK(verdicts(box, "HEAD", {"--margin", "4%"}) == words{"n=1|equivalent"});
  box.describe("n: 1", "rounds: 3, margin: 5%");
  CHECK(verdicts(box, "HEAD") == words{"n=1|equivalent"});
}

TEST_CASE("only the cells whose inputs differ are measured, unless all are asked for") {
  repository box;
  box.describe("n: [1, 2]");
  box.commit("Add a cell");
  box.describe("n: [2, 3]");
  box.write("app.yaml", replace_all(read(box.path("app.yaml")), "parameters: n",
                                    "parameters: {n: {type: count, default: 1, role: size}}"));
  CHECK(verdicts(box, "HEAD") == words{"n=1|removed", "n=2|unchanged", "n=3|equivalent"});
  CHECK(box.query("SELECT DISTINCT cell FROM cells") == words{"n=3"});
  CHECK(verdicts(box, "HEAD", {"--all", "--only", "n=2"}) == words{"n=2|equivalent"});
  const finished quiet = against(box, "HEAD", {"--only", "n=2"});
  CHECK(quiet.status == 0);
  CHECK(quiet.out.starts_with("No regression: 1 cell unchanged"));
  CHECK(box.number("SELECT count(*) FROM runs") == 2);
}

TEST_CASE("a change that doesn't build is broken, and its repair is fixed") {
  repository box;
  box.write("src/build", "echo no such type; false\n");
  const finished broken = against(box, "HEAD");
  CHECK(broken.status == 1);
  CHECK_THAT(broken.out, has_text("1 cell broken") && has_text("no such type"));
  box.commit("Break it");
  box.write("src/build", "true\n");
  CHECK(verdicts(box, "HEAD", {"--allow-one-sided"}) == words{"n=1|fixed"});
}

TEST_CASE("a new experiment is used with the old sources, if they are there") {
  repository box;
  box.git("rm -q --cached app.yaml && git commit -qm Without");
  box.write("src/more.cost", "1.1\n");
  const finished done = against(box, "HEAD");
  CHECK(done.status == 1);
  CHECK_THAT(done.err, has_text("the experiment app doesn't exist at"));
  box.git("rm -qr --cached src && git commit -qm Empty");
  const finished refused = against(box, "HEAD");
  CHECK(refused.status == 1);
  CHECK_THAT(refused.out,
             has_text("1 cell not compared") && has_text("there is no file or directory src"));
}

TEST_CASE("a revision that can't be had is refused with its cause, and is never an option") {
  repository box;
  for (const std::string name : {"nowhere", "--output=pwned", "HEAD:src", "HEAD\nHEAD"}) {
    const finished done = against(box, name);
    CHECK(done.status == 2);
    CHECK_THAT(done.err, has_text(json_quote(name) + " is no commit"));
  }
  CHECK(!fs::exists(box.path("pwned")));
  box.tinker(1);
  box.git("clone -q --depth 1 \"file://$PWD\" shallow");
  CHECK_THAT(box.run({"run", "shallow/app.yaml", "--against", "HEAD~1", "--target", "cpu"}).err,
             has_text("git fetch --unshallow"));
  fs::remove_all(box.path(".git"));
  CHECK_THAT(against(box, "HEAD").err, has_text("app.yaml is in no git repository"));
}

TEST_CASE("a submodule is read at its own commit, and an LFS file is refused by name") {
  repository box;
  box.write("library/inner.cost", "2\n");
  box.git("-C library init -q && git -C library add -A && git -C library commit -qm Begin");
  box.git("-c protocol.file.allow=always submodule -q add ./library src/library");
  box.write("src/build", "cp src/library/inner.cost src\n");
  box.commit("Use the library");
  box.write("src/library/inner.cost", "3\n");
  CHECK(box.columns(against(box, "HEAD", {"--format", "csv"}),
                    "SELECT round(ratio, 3) FROM t WHERE metric = 'latency'") == words{"1.5"});
  fs::remove(box.path("src/library/.git"));
  fs::remove_all(box.path(".git/modules"));
  CHECK_THAT(against(box, "HEAD").err, has_text("the submodule src/library"));

  repository other;
  other.write("src/weights", "version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 4\n");
  other.commit("Add weights");
  other.write("src/weights", "1234");
  CHECK_THAT(against(other, "HEAD").err, has_text("src/weights is kept in Git LFS"));
}

TEST_CASE("both versions of a plugin in the repository are built from their sources") {
  repository box;
  const auto write_plugin = [&](int reading) {
    box.write("plugin/cpu.cpp", fmt::format(R"(#include "sdk/plugin.hpp"
void gpusweep::sdk::measure(const cell&, recorder& out) {{ out.record("latency", {}); }})",
                                            reading));
  };
  box.write("plugin/plugin.yaml", "name: mine\nmetrics: {latency: {decides: true}}\n");
  box.write("gpusweep.yaml", "plugin_paths: [plugin]\n");
  box.write("app.yaml", "plugin: mine\nmatrix: {}\n");
  box.env["XDG_CACHE_HOME"] = box.path("cache");
  write_plugin(100);
  box.commit("Add a plugin");
  CHECK(against(box, "HEAD").out.starts_with("No regression: 1 cell unchanged"));
  write_plugin(120);
  const finished done = against(box, "HEAD");
  INFO(done.err);
  CHECK(done.status == 1);
  CHECK_THAT(done.out, has_text("+20.0%"));
}

TEST_CASE("a comparison that is killed leaves the repository as it was") {
  repository box;
  box.write("src/build", fmt::format("touch '{}'; sleep 20\n", box.path("started").string()));
  const std::string before = box.state();
  box.env["TMPDIR"] = box.path("");
  const pid_t process = box.start({"run", "app.yaml", "--against", "HEAD", "--target", "cpu"});
  REQUIRE(eventually([&] { return fs::exists(box.path("started")); }));
  kill(process, SIGKILL);
  CHECK(box.finish(process).status == -SIGKILL);
  CHECK(box.state() == before);
  CHECK_THAT(box.run({"run", "--resume", "1"}).err, has_text("is a comparison"));
}

TEST_CASE("beside a printed metric, the wall time decides only if it has a margin of its own") {
  repository box;
  box.write("src/comment", "so that it is measured");
  const auto deciding = [&] {
    return box.columns(box.run({"run", "app.yaml", "--against", "HEAD", "--target", "cpu",
                                "--rounds", "3", "--format", "csv"}),
                       "SELECT metric FROM t WHERE decides = 'true' ORDER BY 1");
  };
  CHECK(deciding() == words{"latency"});
  box.describe("n: 1", "rounds: 3, margin: {wall_time: 20%}");
  CHECK(deciding() == words{"latency", "wall_time"});
}

}  // namespace
}  // namespace gpusweep::test
