// Gives the same rounds to `diff`, `nightly`, `--against` and `bisect`. The base is steady and a
// cell gets five rounds, so neither pairing nor the looks tell one command more than another.
#include <fmt/ranges.h>
#include <random>

#include "support/repository.hpp"

namespace gpusweep::test {
namespace {

// Its program prints the lines of src/rounds in turn, so any five executions give the same figures.
struct listed_rounds : repository {
  listed_rounds() {
    configure("experiments: [app.yaml]\ntargets: {bench: {backend: cpu}}\nnightly: {bisect: 0}\n");
    write("src/app", fmt::format(R"sh(turns='{}'$(cksum <src/rounds | tr ' ' _)
echo >>"$turns"
echo t=$(sed -n "$(($(wc -l <"$turns") % 5 + 1))p" src/rounds))sh",
                                 path("turns").string()));
    describe("n: 1", "rounds: 5, margin: 4%");
    first = commit_rounds(std::vector(5, 100.0));
  }

  std::string commit_rounds(const std::vector<double>& rounds) {
    write("src/rounds", fmt::format("{:.3f}\n", fmt::join(rounds, "\n")));
    return commit("Change the rounds");
  }

  finished run_as_csv(words arguments) {
    arguments.insert(arguments.end(), {"--format", "csv"});
    return run(arguments);
  }

  // Its verdict, a, b, ratio and p.
  words deciding_row(const words& arguments) {
    const char* wanted =
        "SELECT verdict, round(a, 3), round(b, 3), round(ratio, 8), round(p, 8) FROM t WHERE "
        "decides = 'true'";
    return split(columns(run_as_csv(arguments), wanted).at(0), '|');
  }
};

// `diff` shares its chance of a false alarm with the rows that don't decide, such as the wall time.
void check_diff_agrees(listed_rounds& box, words row) {
  const words found = box.deciding_row({"diff", "1", "2"});
  const double rows = box.number("SELECT count(*) FROM results WHERE run_id = 1");
  if (rows * std::stod(row[4]) > 0.05 && std::stod(row[4]) <= 0.05 && found.at(0) == "inconclusive")
    row[0] = found[0];
  CHECK(found == row);
}

void check_nightly_agrees(listed_rounds& box, const words& row) {
  const words found =
      box.query("SELECT verdict, round(old_value, 3), round(new_value, 3) FROM nightly_changes");
  if (row[0] != "regressed" && row[0] != "improved") {
    CHECK(found.empty());
    return;
  }
  REQUIRE(found.size() == 1);
  // The repeat's first look has the same rounds, and an eighth of the chance. Later ones know more.
  const bool may_lapse = 8 * std::stod(row[4]) > 0.05 && found[0].starts_with("unconfirmed");
  CHECK(found[0] == fmt::format("{}|{}|{}", may_lapse ? "unconfirmed" : row[0], row[1], row[2]));
}

void check_bisect_agrees(listed_rounds& box, const std::string& commit, const words& row) {
  box.commit_rounds(std::vector(5, 300.0));
  const finished done = box.run_as_csv(
      {"bisect", "app.yaml", "--good", box.first, "--target", "bench", "--rounds", "5"});
  const std::map<std::string, std::string> in_bisect{{"regressed", "bad"},
                                                     {"inconclusive", "inconclusive"},
                                                     {"equivalent", "good"},
                                                     {"improved", "good"}};
  CHECK(box.columns(done, "SELECT verdict, round(ratio, 8) FROM t WHERE [commit] = '" + commit +
                              "'") == words{in_bisect.at(row[0]) + '|' + row[3]});
}

TEST_CASE("diff, nightly, --against and bisect give the same rounds the same verdict") {
  std::mt19937 random(26);
  std::set<std::string> verdicts;
  for (const double level : {80, 100, 106, 108, 110, 125}) {
    std::vector<double> rounds(5);
    const double spread = level < 105 ? 4 : 12;
    for (double& each : rounds)
      each = level + spread * (static_cast<double>(random() % 1001) / 1000 - 0.5);
    CAPTURE(rounds);
    listed_rounds box;
    REQUIRE(box.run({"nightly"}).status == 0);
    const std::string commit = box.commit_rounds(rounds);
    box.run({"nightly"});
    const words row =
        box.deciding_row({"run", "--against", box.first, "--target", "bench", "--rounds", "5"});
    CAPTURE(row);
    verdicts.insert(row.at(0));
    CHECK(std::stod(row.at(2)) / std::stod(row.at(1)) == Approx(std::stod(row.at(3))));
    check_diff_agrees(box, row);
    check_nightly_agrees(box, row);
    check_bisect_agrees(box, commit, row);
  }
  CHECK(verdicts == std::set<std::string>{"regressed", "improved", "equivalent", "inconclusive"});
}

TEST_CASE("a commit is the cause of a slowdown whose rounds have two modes") {
  listed_rounds box;
  box.describe("n: 1", "rounds: 10");
  box.commit_rounds({100, 100, 130, 100, 130});
  for (int night = 0; night < 11; ++night) REQUIRE(box.run({"nightly"}).status == 0);
  box.describe("n: 1", "rounds: 20");
  box.commit_rounds({115, 115, 149.5, 115, 149.5});
  const finished done = box.run({"nightly"});
  CHECK(box.query("SELECT old_value, new_value, cause FROM nightly_changes") ==
        words{"100000.0|115000.0|code"});
  CHECK_THAT(done.out, has_text("gives 100 ms tonight"));
}

TEST_CASE("nightly finds that two rounds in five got slower, however long its history") {
  listed_rounds box;
  box.describe("n: 1", "rounds: 20");
  box.commit("Take more rounds");
  const int nights = GENERATE(3, 11);
  for (int night = 0; night < nights; ++night) REQUIRE(box.run({"nightly"}).status == 0);
  box.commit_rounds({100, 100, 300, 100, 300});
  CHECK(box.run({"nightly"}).status == 1);
  CHECK(box.run({"nightly"}).status == 0);
  CHECK(box.query("SELECT verdict, cause FROM nightly_changes") == words{"regressed|code"});
}

struct declared_figure : listed_rounds {
  void commit_figure(const std::string& printed, const std::string& declared,
                     const std::string& measure = "") {
    write("src/app", "printf 't=%s\\n' " + printed);
    write("app.yaml", program_experiment("files: src, run: [sh, src/app], metrics: {t: {pattern: "
                                         "'t=([0-9]+)', unit: us" +
                                             declared + "}}",
                                         "", "rounds: 5" + measure));
    commit("Declare the figure");
  }

  std::string verdict_against(const std::string& base) {
    return deciding_row({"run", "--against", base, "--target", "bench", "--all"}).at(0);
  }
};

TEST_CASE("today's direction and margin decide, whatever the commits say") {
  declared_figure box;
  box.commit_figure("100", GENERATE(", better: lower", ", better: neither"));
  const std::string good = box.git("rev-parse HEAD");
  box.commit_figure("50", ", better: lower", ", margin: 200%");
  const std::string bad = box.git("rev-parse HEAD");
  box.commit_figure("50", ", better: higher");
  CHECK(box.verdict_against(good) == "regressed");
  const finished done = box.run_as_csv({"bisect", "app.yaml", "--good", good, "--target", "bench"});
  CHECK(done.status == 1);
  CHECK(box.columns(done, "SELECT verdict FROM t WHERE [commit] = '" + bad + "'") == words{"bad"});
}

TEST_CASE("a change of summary holds no mean against a median") {
  const auto [before, after] = GENERATE(Catch::Generators::table<std::string, std::string>(
      {{"", ", summary: mean"}, {", summary: mean", ""}}));
  const bool is_slower = GENERATE(false, true);
  declared_figure box;
  box.commit_figure("10 10 40", before);
  for (int night = 0; night < 3; ++night) REQUIRE(box.run({"nightly"}).status == 0);
  box.commit_figure(is_slower ? "12 12 48" : "10 10 40", after);
  const std::string verdict = is_slower ? "regressed" : "equivalent";
  CHECK(box.run({"nightly"}).status == (is_slower ? 1 : 0));
  CHECK(box.deciding_row({"diff", "3", "4"}).at(0) == verdict);
  CHECK(box.verdict_against("HEAD~1") == verdict);
  for (int night = 0; night < 6; ++night) CHECK(box.run({"nightly"}).status == 0);
  CHECK(box.query("SELECT verdict FROM nightly_changes") ==
        words{is_slower ? "regressed" : "changed"});
}

}  // namespace
}  // namespace gpusweep::test
