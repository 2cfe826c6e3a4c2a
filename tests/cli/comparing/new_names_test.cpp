// Slowdowns behind a new name or a new winner. The figures are test data, not measurements.
#include "support/repository.hpp"

namespace gpusweep::test {
namespace {

struct script_project : repository {
  script_project() {
    fs::remove(path("app.yaml"));
    configure("experiments: [.]\ntargets: {bench: {backend: cpu}}\n");
    write("src/app", "echo t=$(($1 * $2))");
  }

  void add(const std::string& name, const std::string& arguments, const std::string& more = "",
           const std::string& matrix = "") const {
    write(name + ".yaml",
          program_experiment(
              fmt::format("files: [{}], run: [sh, src/app, {}], {}metrics: {{{}: {{pattern: "
                          "'t=(\\d+)', unit: ms}}}}",
                          files, arguments, matrix.empty() ? "" : "parameters: [tile], ", metric),
              matrix, "rounds: 3, min_samples: 1") +
              more);
  }

  void add_search(const std::string& name) const {
    add(name, "'{tile}'", "tune: {over: [tile]}\n", "tile: [1, 2, 3]");
  }

  void set_times(const std::string& three) const {
    write("src/app", fmt::format("echo t=$(echo {} | cut -d' ' -f$1)", three));
  }

  void tune() { REQUIRE(run({"tune", "--target", "bench"}).status == 0); }

  finished against(const std::string& revision) {
    return run({"run", "--against", revision, "--target", "bench"});
  }

  words first_bad() {
    return columns(run({"bisect", "--good", first, "--target", "bench", "--format", "csv"}),
                   "SELECT [commit] FROM t WHERE first_bad = 'true'");
  }

  std::string files = "src/app";
  std::string metric = "latency";
};

TEST_CASE("experiments that share a script are told apart when both are renamed") {
  const auto [small, large, arguments] = GENERATE(table<std::string, std::string, std::string>(
      {{"bench_small", "bench_large", "10, 3"}, {"x", "y", "30, 1"}}));
  CAPTURE(small);
  script_project box;
  box.add("small", "10, 1");
  box.add("large", "200, 1");
  box.first = box.commit("Add two");
  REQUIRE(box.run({"nightly"}).status == 0);
  REQUIRE(
      box.shell(fmt::format("mv small.yaml {}.yaml; mv large.yaml {}.yaml", small, large)).status ==
      0);
  CHECK_THAT(box.against("HEAD").out, has_text("No regression: 2 cells unchanged"));
  box.add(small, arguments);
  const std::string slow = box.commit("Rename both");
  const finished change = box.against(box.first);
  CHECK(change.status == 1);
  CHECK_THAT(change.out, has_text("1 cell regressed") && !has_text("removed"));
  CHECK(box.first_bad() == words{slow});
  CHECK(box.run({"nightly"}).status == 1);
  CHECK(box.query("SELECT experiment, verdict, new_value / old_value FROM nightly_changes") ==
        words{small + "|regressed|3.0"});
}

TEST_CASE("a renamed experiment that may have been either of two is not compared") {
  const auto [one, other] =
      GENERATE(table<std::string, std::string>({{"30, 2", "40, 2"}, {"200, 1", "200, 1"}}));
  script_project box;
  box.add("small", "10, 1");
  box.add("large", "200, 1");
  box.commit("Add two");
  REQUIRE(box.run({"nightly"}).status == 0);
  box.git("rm -q small.yaml large.yaml");
  box.add("x", one);
  box.add("y", other);
  const finished change = box.against("HEAD");
  CHECK(change.status == 1);
  CHECK_THAT(change.out, has_text("2 cells not compared") && has_text("may have been"));
  CHECK(box.run({"run", "--against", "HEAD", "--target", "bench", "--allow-one-sided"}).status ==
        0);
  box.commit("Rename both");
  CHECK(box.run({"nightly"}).status == 1);
}

TEST_CASE("a night sees what an ignored input does to a figure with a new name") {
  const bool renames_metric = GENERATE(false, true);
  const int cost = GENERATE(100, 115);
  CAPTURE(renames_metric, cost);
  script_project box;
  box.files = "src/app, table";
  box.write("table", "100");
  box.write("src/app", "echo t=$(cat table)");
  box.add("old", "1");
  box.commit("Read a table");
  REQUIRE(box.run({"nightly"}).status == 0);
  box.write("notes/make-table", fmt::format("echo {} >table", cost));
  REQUIRE(box.shell("sh notes/make-table").status == 0);
  fs::remove(box.path("old.yaml"));
  if (renames_metric) box.metric = "delay";
  box.add(renames_metric ? "old" : "new", "1");
  box.commit("Rename it");
  CHECK(box.run({"nightly"}).status == (cost > 100 ? 1 : 0));
  CHECK(box.query("SELECT verdict, old_value, new_value FROM nightly_changes") ==
        (cost > 100 ? words{"not_compared|100000.0|115000.0"} : words()));
  CHECK(box.run({"nightly"}).status == 0);
}

TEST_CASE("a claim that keeps failing fails a night on which its cell needs a repeat") {
  script_project box;
  box.write("src/app", fmt::format("rmdir '{}' && exit 1; echo t=100", box.path("once").string()));
  box.add("app", "1", "expect: [{claim: It is fast, metric: latency, below: 50ms}]\n");
  box.commit("Claim too much");
  REQUIRE(box.run({"nightly"}).status == 1);
  fs::create_directory(box.path("once"));
  const finished night = box.run({"nightly"});
  CHECK(night.status == 1);
  CHECK_THAT(night.out, has_text("It is fast"));
  CHECK(box.shell("xmllint --xpath 'count(//failure)' reports/nightly.xml").out.starts_with('1'));
}

TEST_CASE("tuning again doesn't hide that the base's own winner was faster") {
  const std::string renamed = GENERATE("nothing", "file", "metric");
  CAPTURE(renamed);
  script_project box;
  box.set_times("10 20 30");
  box.add_search("old");
  // Each search comes before its commit.
  box.tune();
  box.first = box.commit("Add a search");
  REQUIRE(box.run({"nightly"}).status == 0);
  box.tinker(1, "src/app.txt");
  box.set_times("40 20 30");
  fs::remove(box.path("old.yaml"));
  if (renamed == "metric") box.metric = "delay";
  box.add_search(renamed == "file" ? "new" : "old");
  box.tune();
  const finished change = box.against("HEAD");
  CHECK(change.status == 1);
  CHECK_THAT(change.out, has_text("1 cell regressed") && has_text("b is tile=2"));
  const std::string slow = box.commit("Slow the best tile");
  box.tinker(1, "notes/later");
  CHECK(box.against("HEAD^").status == 0);
  CHECK(box.first_bad() == words{slow});
  CHECK(box.run({"nightly"}).status == 1);
  CHECK(box.query("SELECT verdict, new_value / old_value FROM nightly_changes") ==
        words{"regressed|2.0"});
}

TEST_CASE("a side branch's winner counts only there, until it is merged") {
  script_project box;
  const auto winner_here = [&] {
    REQUIRE(box.run({"tune", "--emit", "w.json"}).status == 0);
    REQUIRE(box.run({"run", "--target", "bench"}).status == 0);
    const std::string cell = box.query("SELECT cell FROM cells ORDER BY run_id DESC").at(0);
    CHECK_THAT(read(box.path("w.json")), has_text(json_quote(cell)));
    return cell;
  };
  box.set_times("10 20 30");
  box.add_search("app");
  box.commit("Add a search");
  box.tune();
  box.git("checkout -q -b idea");
  box.set_times("30 20 10");
  box.commit("Favour large tiles");
  box.tune();
  CHECK(winner_here() == "tile=3");
  box.git("checkout -q main");
  CHECK(winner_here() == "tile=1");
  CHECK(box.query("SELECT cell FROM winners") == words{"tile=1"});
  box.git("merge -q --no-ff -m Merge idea");
  CHECK(winner_here() == "tile=3");
}

TEST_CASE("a new winner that is faster than the base's own passes") {
  script_project box;
  box.set_times("10 20 30");
  box.add_search("app");
  box.commit("Add a search");
  box.tune();
  box.set_times("40 5 30");
  box.tune();
  const finished change = box.against("HEAD");
  CHECK(change.status == 0);
  CHECK_THAT(change.out, has_text("1 cell improved"));
}

TEST_CASE("a base that was never tuned is held against today's winner at its best cell") {
  const auto [times, is_slower] =
      GENERATE(table<std::string, bool>({{"40 20 30", true}, {"40 10 90", false}}));
  script_project box;
  box.set_times("10 20 30");
  box.add_search("app");
  box.first = box.commit("Add a search");
  box.set_times("10 21 60");
  box.commit("Slow the other tiles");
  box.set_times(times);
  const std::string last = box.commit("Slow the best tile");
  box.tune();
  const finished change = box.against(box.first);
  CHECK(change.status == (is_slower ? 1 : 0));
  CHECK_THAT(change.out,
             has_text(is_slower ? "+100.0%" : "1 cell improved") && !has_text("removed"));
  CHECK(box.first_bad() == (is_slower ? words{last} : words()));
}

TEST_CASE("a base that was never tuned, and has too many cells to try, is not compared") {
  script_project box;
  words tiles;
  for (int i = 1; i <= 40; ++i) tiles.push_back(std::to_string(i));
  box.add("app", "'{tile}', 1", "tune: {over: [tile], budget: 40}\n",
          "tile: [" + join(tiles, ", ") + "]");
  box.commit("Add a search");
  box.write("src/app", "echo t=$1");
  box.tune();
  const finished change = box.against("HEAD");
  CHECK(change.status == 1);
  CHECK_THAT(change.out, has_text("1 cell not compared") && has_text("was never tuned"));
  box.git("stash -q");
  box.tune();
  box.git("stash pop -q");
  CHECK_THAT(box.against("HEAD").out, has_text("No regression: 1 cell equivalent"));
}

TEST_CASE("no winner is emitted until a search that has lost wins again") {
  script_project box;
  box.set_times("10 20 30");
  box.add_search("app");
  box.tune();
  box.write("src/app", "exit 1");
  REQUIRE(box.run({"tune", "--target", "bench"}).status == 1);
  const finished refused = box.run({"tune", "--emit", "w.json"});
  CHECK(refused.status == 2);
  CHECK_THAT(refused.err, has_text("the winner tile=1 didn't hold in run"));
  CHECK(!fs::exists(box.path("w.json")));
  CHECK(box.query("SELECT cell FROM winners").empty());
  CHECK(box.query("SELECT cell, refuted_by FROM newest_winners") == words{"tile=1|2"});
  box.set_times("30 20 10");
  box.tune();
  CHECK(box.run({"tune", "--emit", "w.json"}).status == 0);
  CHECK(fs::exists(box.path("w.json")));
  CHECK(box.query("SELECT cell FROM winners") == words{"tile=3"});
}

}  // namespace
}  // namespace gpusweep::test
