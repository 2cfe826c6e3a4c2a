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

}  // namespace
}  // namespace gpusweep::test
