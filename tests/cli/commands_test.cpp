#include <nlohmann/json.hpp>

#include "base/system/host.hpp"
#include "base/text.hpp"
#include "support/catch.hpp"
#include "support/sandbox.hpp"

namespace gpusweep::test {
namespace {

using nlohmann::json;

constexpr const char* two_cells =
    "plugin: scripted\nmatrix: {level: [10, 2000]}\nmeasure: {rounds: 2}";

TEST_CASE("the version names the commit, and a build follows its checkout") {
  sandbox box;
  CHECK_THAT(box.run({"--version"}).out,
             Catch::Matches(R"(gpusweep [0-9.]+ \(commit ([0-9a-f]{12}(-dirty)?|unknown)\)\n)"));
  box.env["SCRIPT"] = (source_directory() / "cmake/source_commit.cmake").string();
  const auto source_for = [&](const std::string& folder) {
    return box
        .shell(fmt::format(
            R"(cmake -DSOURCE="$PWD/{}" -DOUTPUT=out.cpp -P "$SCRIPT" && cat out.cpp)", folder))
        .out;
  };
  box.write("clone/unpacked/file", "1");
  const finished made = box.shell(
      "cd clone && git init -q && git add . && git -c user.name=test -c "
      "user.email=test@example.com commit -qm one && "
      "git rev-parse --short=12 HEAD");
  REQUIRE(made.status == 0);
  const std::string commit(trim(made.out));
  CHECK_THAT(source_for("clone"), has_text('"' + commit + '"'));
  CHECK_THAT(source_for("clone/unpacked"), has_text("\"unknown\""));
  box.write("clone/unpacked/file", "22");
  CHECK_THAT(source_for("clone"), has_text('"' + commit + "-dirty\""));
}

TEST_CASE("every command's help shows an example") {
  sandbox box;
  const std::string help = box.run({"--help"}).out;
  int commands = 0;
  for (const std::string& line : split(help.substr(help.find("Subcommands:")), '\n')) {
    if (line.empty()) break;
    if (!line.starts_with("  ") || line[2] == ' ') continue;
    const std::string name = split(trim(line), ' ').front();
    const finished asked = box.run({name, "--help"});
    CHECK(asked.status == 0);
    CHECK_THAT(asked.out, has_text("Example:\n  gpusweep " + name));
    ++commands;
  }
  CHECK(commands >= 7);
}

TEST_CASE("bad usage exits 2 and says what is wrong") {
  sandbox box;
  box.write("sweep.yaml", two_cells);
  const std::vector<std::pair<words, std::string>> cases{
      {{}, "subcommand"},
      {{"plann"}, R"(did you mean "plan")"},
      {{"plan", "missing.yaml"}, "missing.yaml: can't read it"},
      {{"plan", "sweep.yaml", "--format", "jsn"}, R"(did you mean "json")"},
      {{"run", "sweep.yaml", "--target", "cpuu"}, R"(did you mean "cpu")"},
      {{"run", "sweep.yaml", "--rounds", "0"}, "--rounds must be from 1"},
      {{"run", "sweep.yaml", "--only", "level"}, "key=value"},
      {{"run", "sweep.yaml", "--label", "12"}, "would read as a run's id"},
      {{"run", "sweep.yaml", "--label", "latest~1"}, "would read as the latest run"}};
  for (const auto& [arguments, message] : cases) {
    const finished refused = box.run(arguments);
    CAPTURE(arguments);
    CHECK(refused.status == 2);
    CHECK_THAT(refused.err, has_text(message));
    CHECK(refused.out.empty());
  }
  CHECK_FALSE(fs::exists(box.path("gpusweep.db")));
}

TEST_CASE("plan prints JSON alone, says what collapsed, and makes no database") {
  sandbox box;
  box.write("my.yaml", "matrix: {kernel: [copy, fma], intensity: [1, 2], elements: 1Ki}");
  const finished planned =
      box.run({"--format", "json", "plan", "--only", "kernel=copy", "my.yaml"});
  const json rows = json::parse(planned.out);
  REQUIRE(rows.size() == 1);
  CHECK(rows[0]["experiment"] == "my");
  CHECK(rows[0]["plugin"] == "throughput");
  CHECK(rows[0]["cell"] == "elements=1024 kernel=copy");
  CHECK(rows[0]["params"]["threads"] == 256);
  CHECK_THAT(planned.err, has_text("1 duplicate cell collapsed"));
  CHECK_FALSE(fs::exists(box.path("gpusweep.db")));
}

TEST_CASE("init makes a directory that runs, and overwrites nothing") {
  sandbox box;
  REQUIRE(box.run({"init", "new"}).status == 0);
  CHECK(box.shell(R"(cd new && "$GPUSWEEP" run --target cpu --rounds 1)").status == 0);
  CHECK(box.query("SELECT count(*) FROM cells WHERE status = 'ok'", "new/gpusweep.db") ==
        words{"4"});
  CHECK_THAT(read(box.path("new/.gitignore")), has_text("gpusweep.db"));
  box.write("new/example.yaml", "mine");
  CHECK(box.run({"init", "new"}).status == 0);
  CHECK(read(box.path("new/example.yaml")) == "mine");
}

TEST_CASE("show leaves out what doesn't vary, and picks readable units") {
  sandbox box;
  REQUIRE(box.sweep(two_cells).status == 0);
  const std::string shown = box.run({"show", "latest"}).out;
  CHECK_THAT(shown, has_text("10.0 us") && has_text("2.00 ms") && has_text("level") &&
                        !has_text("behaviour"));
  const json rows = json::parse(box.run({"show", "1", "--format", "json"}).out);
  CHECK(rows[0]["metric"] == "reading");
  CHECK(rows[0]["value"] == 10);
}

TEST_CASE("a run is named by id, label or latest, with its target where that is ambiguous") {
  sandbox box;
  box.sweep(two_cells, {"--label", "base"});
  box.sweep(two_cells, {"--label", "base"});
  box.sweep(two_cells, {"--only", "level=10"});
  const auto id_of = [&](const std::string& name) {
    return json::parse(box.run({"show", name, "--format", "json"}).out)[0]["run_id"];
  };
  CHECK(id_of("3") == 3);
  CHECK(id_of("base") == 2);
  CHECK(id_of("latest") == 2);
  CHECK(id_of("cpu@latest~1") == 1);
  CHECK(box.run({"show", "latest~2"}).status == 2);
  CHECK_THAT(box.run({"show", "bse"}).err, has_text(R"(did you mean "base")"));

  REQUIRE(box.query("UPDATE _run SET target = 'orin' WHERE id = 1").empty());
  CHECK_THAT(box.run({"show", "latest"}).err, has_text("orin@latest"));
  CHECK(json::parse(box.run({"runs", "--format", "json", "--target", "cpu"}).out).size() == 2);
}

TEST_CASE("sql reads, and can't write anywhere") {
  sandbox box;
  box.sweep(two_cells);
  CHECK(box.run({"sql", "SELECT target, NULL AS n, 1.5 AS x FROM runs; -- done", "--format", "csv"})
            .out == "target,n,x\n" + host_name() + "-cpu,,1.5\n");
  for (const char* sql :
       {"DELETE FROM _round", "DELETE FROM runs", "DROP VIEW runs", "PRAGMA user_version = 9",
        "ATTACH 'other.db' AS other", "VACUUM INTO 'other.db'", "SELECT 1; DELETE FROM _round",
        "DELETE FROM _round RETURNING run", "SELECT nope FROM runs", ""}) {
    CAPTURE(sql);
    CHECK(box.run({"sql", sql}).status == 2);
  }
  CHECK_THAT(box.run({"sql", "SELECT * FROM result"}).err, has_text(R"(did you mean "results")"));
  CHECK(box.number("SELECT count(*) FROM rounds") == 12);
  CHECK_FALSE(fs::exists(box.path("other.db")));
}

TEST_CASE("the database is --db, else GPUSWEEP_DB, else gpusweep.yaml's") {
  sandbox box;
  box.write("gpusweep.yaml", read(box.path("gpusweep.yaml")) + "database: project.db\n");
  box.sweep(two_cells, {"--label", "project"});
  box.env["GPUSWEEP_DB"] = "variable.db";
  box.sweep(two_cells, {"--label", "variable"});
  box.sweep(two_cells, {"--label", "option", "--db", "option.db"});
  for (const std::string name : {"project", "variable", "option"}) {
    CHECK(box.query("SELECT label FROM runs", name + ".db") == words{name});
  }
}

TEST_CASE("the plugin reference is the one that the manifests give") {
  sandbox box;
  box.write("gpusweep.yaml", "");
  INFO("run scripts/generate");
  CHECK_THAT(read(source_directory() / "docs/plugin-reference.md") + "\n",
             has_text(box.run({"plugins", "--format", "markdown"}).out));
}

}  // namespace
}  // namespace gpusweep::test
