// What a comparison could leave out without a word: cells beyond --only and --set, deleted
// experiments, and files that both sides share.
#include "support/project.hpp"

namespace gpusweep::test {
namespace {

std::string headline_of(const finished& done) {
  return done.out.substr(0, done.out.find('\n'));
}

std::string skipped_in(sandbox& box, const std::string& file) {
  return box.shell("xmllint --xpath '//testcase[skipped]' " + file).out;
}

TEST_CASE(
    "with --only or --set, a comparison finds a slowdown that the file brings with a new "
    "parameter") {
  const words options =
      GENERATE(words{"--only", "n=1"}, words{"--only", "m=2"}, words{"--set", "n=3"},
               words{"--set", "m=5"}, words{"--set", "n=3", "--only", "m=2"});
  CAPTURE(options);
  evolving_project box;
  box.reshape("axis");
  // The old cell is as fast as m=1, which isn't always among those that are asked for.
  CHECK(box.against("HEAD", options).status == 0);
  box.make_slower("file");
  const finished change = box.against("HEAD", options);
  CHECK(change.status == 1);
  CHECK_THAT(change.out, has_text("+30.0%"));

  const std::string slow = box.commit("Reshape it");
  words search = options;
  search.insert(search.end(), {"--format", "csv"});
  CHECK(box.first_bad(box.bisect(search)) == words{slow});
}

TEST_CASE("with --only, a comparison lists the dropped cells that it matches, and no others") {
  repository box;
  box.describe("n: [1, 2, 3]");
  box.commit("Add sizes");
  box.describe("n: 1");
  const finished done = box.run({"run", "app.yaml", "--against", "HEAD", "--target", "cpu",
                                 "--only", "n=1,2", "--format", "csv"});
  CHECK(box.columns(done, "SELECT cell, verdict FROM t") == words{"n=2|removed", "n=1|unchanged"});
}

TEST_CASE("a value of the matrix is held against the one in its place, unless it is a size") {
  const auto [declaration, value, verdict] =
      GENERATE(Catch::Generators::table<std::string, int, std::string>(
          {{"{n: {type: count, default: 1, role: setting}}", 64, "regressed"},
           {"{n: {type: count, default: 1, role: size}}", 64, "removed"},
           {"n", 64, "not_compared"},
           {"n", 8, "removed"}}));
  CAPTURE(declaration, value);
  repository box;
  const auto describe = [&box, &text = declaration](int n) {
    box.describe(fmt::format("n: {}", n));
    box.write("app.yaml",
              replace_all(read(box.path("app.yaml")), "parameters: n", "parameters: " + text));
  };
  describe(16);
  const std::string good = box.commit("Take 16");
  const words night{"nightly", "app.yaml", "--target", "cpu"};
  REQUIRE(box.run(night).status == 0);
  describe(value);
  const finished done =
      box.run({"run", "app.yaml", "--against", "HEAD", "--target", "cpu", "--format", "csv"});
  const int status = verdict == "removed" ? 0 : 1;
  CHECK(done.status == status);
  CHECK(box.columns(done, "SELECT verdict FROM t WHERE cell = 'n=16'") == words{verdict});
  box.commit("Take another");
  CHECK(box.run({"bisect", "app.yaml", "--good", good, "--target", "cpu"}).status == status);
  CHECK(box.run(night).status == status);
  CHECK(box.query("SELECT verdict FROM nightly_changes WHERE verdict != 'removed'") ==
        (status == 0 ? words() : words{verdict}));
  CHECK(box.run(night).status == 0);
}

TEST_CASE("the cells of a deleted experiment are removed") {
  const std::string how = GENERATE("file", "document", "listed file");
  CAPTURE(how);
  evolving_project box;
  const std::string other = "name: other\nplugin: scripted\nmatrix: {id: [1, 2]}\n";
  const std::string targets = "\ntargets: {bench: {backend: cpu}}\n";
  if (how == "listed file") box.configure("experiments: [app.yaml, other.yaml]" + targets);
  if (how == "document") {
    box.write("app.yaml", read(box.path("app.yaml")) + "---\n" + other);
  } else {
    box.write("other.yaml", other);
  }
  box.git("add -f gpusweep.yaml");
  box.commit("Add another");
  REQUIRE(box.run({"nightly"}).status == 0);
  if (how == "listed file") box.configure("experiments: [app.yaml]" + targets);
  fs::remove(box.path("other.yaml"));
  box.save();

  const finished change = box.against("HEAD", {"--junit", "j.xml"});
  CHECK(change.status == 0);
  CHECK_THAT(headline_of(change), has_text("2 cells removed"));
  CHECK_THAT(skipped_in(box, "j.xml"), has_text("bench.other"));
  CHECK_THAT(box.against("HEAD", {"--only", "n=1"}).out, !has_text("removed"));
  CHECK((box.against("HEAD", {"app.yaml"}).out.find("removed") != std::string::npos) ==
        (how == "document"));

  box.commit("Delete it");
  const finished night = box.run({"nightly"});
  CHECK(night.status == 0);
  CHECK_THAT(headline_of(night), has_text("2 removed"));
  CHECK_THAT(skipped_in(box, "reports/nightly.xml"), has_text("bench.other"));
  CHECK_THAT(box.run({"nightly"}).out, has_text("nothing changed"));
  REQUIRE(box.run({"export", "-o", "all.json"}).status == 0);
  REQUIRE(box.run({"import", "all.json", "--db", "copy.db"}).status == 0);
  CHECK(box.query("SELECT experiment, cell, verdict FROM nightly_changes", "copy.db") ==
        words{"other|id=1|removed", "other|id=2|removed"});
  CHECK(box.run({"diff", "latest~1", "latest"}).status == 0);
}

constexpr const char* removed_rows =
    "SELECT experiment, cell FROM nightly_changes WHERE verdict = 'removed' ORDER BY 1, 2";

TEST_CASE("a night says once that a cell was dropped from its matrix") {
  const std::string between = GENERATE("", "a night of other paths", "a new name");
  CAPTURE(between);
  evolving_project box;
  box.describe("n: [1, 2, 3]");
  box.write("other.yaml", one_cell);
  box.commit("Add sizes");
  REQUIRE(box.run({"nightly"}).status == 0);
  if (between == "a night of other paths") REQUIRE(box.run({"nightly", "other.yaml"}).status == 0);
  box.describe("n: 2");
  if (between == "a new name") box.write("app.yaml", "name: new\n" + read(box.path("app.yaml")));
  box.commit("Drop two");
  const finished night = box.run({"nightly"});
  CHECK(night.status == 0);
  CHECK_THAT(headline_of(night), has_text("2 removed"));
  CHECK_THAT(box.run({"nightly"}).out, has_text("nothing changed"));
  CHECK(box.query(removed_rows) == words{"app|n=1", "app|n=3"});
}

TEST_CASE("a cell that gains an axis, renames one or moves to another experiment isn't removed") {
  const std::string how = GENERATE("gains", "renames", "moves");
  CAPTURE(how);
  evolving_project box;
  box.reshape("axis");
  box.commit("Add an axis");
  REQUIRE(box.run({"nightly"}).status == 0);
  const std::string text = read(box.path("app.yaml"));
  if (how == "gains") box.axes.emplace_back("k");
  if (how == "renames") box.axes.front() = "size";
  box.save();
  if (how == "moves") {
    box.write("app.yaml", replace_all(text, "[1, 2]", "1"));
    box.write("b.yaml", replace_all(replace_all(text, "[1, 2]", "2"), "name: app", "name: b"));
  }
  box.commit("Reshape it");
  CHECK(box.run({"nightly"}).status == 0);
  CHECK(box.query(removed_rows).empty());
}

TEST_CASE("a winner is removed with its search, and not when another takes its place") {
  evolving_project box;
  const auto search = [&](const std::string& matrix) {
    box.write("app.yaml",
              "plugin: scripted\nmeasure: {rounds: 3}\ntune: {over: level}\nmatrix: " + matrix);
    box.commit("Search");
    REQUIRE(box.run({"tune", "--target", "bench"}).status == 0);
    REQUIRE(box.run({"nightly"}).status == 0);
  };
  search("{id: [1, 2], level: [5, 7]}");
  search("{id: 1, level: [3, 5, 7]}");
  CHECK(box.query(removed_rows) == words{"app|id=2 level=5"});
}

TEST_CASE("an experiment that is renamed, or not asked for, isn't removed") {
  evolving_project box;
  box.write("other.yaml", one_cell);
  box.commit("Add another");
  REQUIRE(box.run({"nightly"}).status == 0);
  box.reshape("file");
  CHECK_THAT(box.against("HEAD").out, !has_text("removed"));
  box.commit("Rename it");
  CHECK_THAT(box.run({"nightly", box.file}).out, !has_text("removed"));
}

TEST_CASE("an inherited variable that leads to a changed file leaves the cell not compared") {
  const auto [variable, value, command] =
      GENERATE(Catch::Generators::table<std::string, std::string, std::string>(
          {{"PATH", "notes:/usr/bin:/bin", "tool"},
           {"PATH", "link:/usr/bin:/bin", "tool"},
           {"PYTHONPATH", "", R"sh("$(printenv | sed -n 's/^PYTHON.ATH=//p')/notes/tool")sh"},
           {"PROJECT", "", R"("$PROJECT/notes/tool")"}}));
  CAPTURE(variable, value);
  repository box;
  const temporary_directory outside;
  box.write_script("notes/tool", "echo t=100");
  box.write("src/app", command);
  fs::create_directory_symlink(box.path("notes"), outside.path("link"));
  box.commit("Run a tool");
  box.env[variable] = value.starts_with("link") ? outside.path(value) : box.path(value);
  const words against{"run", "app.yaml", "--against", "HEAD", "--target", "cpu"};
  box.write("src/comment", "");
  CHECK(box.run(against).status == 0);
  box.write_script("notes/tool", "echo t=130");
  const finished change = box.run(against);
  CHECK(change.status == 1);
  CHECK_THAT(change.out, has_text("1 cell not compared") && has_text("notes/tool"));
}

TEST_CASE("variables that only say where the checkout is raise no alarm") {
  repository box;
  for (const char* name : {"PWD", "OLDPWD", "_", "GPUSWEEP_PLACE"}) box.env[name] = box.path("src");
  box.env["GITHUB_WORKSPACE"] = box.path();
  box.env["PYTHONPATH"] = box.path("src");
  box.write_script("venv/bin/python", "true");
  box.env["PYTHON"] = box.path("venv/bin/python");
  box.put_on_path("venv/bin");
  box.write("app.yaml", replace_all(read(box.path("app.yaml")), "files: src,",
                                    "files: src, env: {PYTHONPATH: src},"));
  box.commit("Set the path");
  box.write("src/build", "true; true\n");
  const finished change = box.run({"run", "app.yaml", "--against", "HEAD", "--target", "cpu"});
  CHECK(headline_of(change) == "No regression: 1 cell equivalent");
}

}  // namespace
}  // namespace gpusweep::test
