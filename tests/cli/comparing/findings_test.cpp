#include <fmt/format.h>
#include <nlohmann/json.hpp>
#include <random>

#include "base/utc.hpp"
#include "support/catch.hpp"
#include "support/repository.hpp"

namespace gpusweep::test {
namespace {

constexpr const char* finding_columns =
    "SELECT id, status, target, cells, round(ratio, 2), cause, first_bad_commit, "
    "ifnull(why, ''), ifnull(fixed_commit, '') FROM findings";

// The data that the page makes its cards from.
nlohmann::json page_data_in(const fs::path& page) {
  const std::string text = read(page);
  const std::size_t start = text.find('>', text.find(R"(id="data")")) + 1;
  return nlohmann::json::parse(text.substr(start, text.find("</script>", start) - start));
}

// "id cause commit" for each card of a finding, and the text of any other card.
words cards_in(const fs::path& page) {
  const nlohmann::json data = page_data_in(page);
  words cards;
  for (const auto& each : data.at("findings")) {
    if (each.at("status") != "open") continue;
    cards.push_back(fmt::format("{} {} {}", each.at("id").get<int>(),
                                each.at("cause").get<std::string>(),
                                each.at("first_bad_commit").get<std::string>()));
  }
  for (const auto& each : data.at("alerts")) cards.push_back(each.at("text"));
  return cards;
}

struct watched_repository : repository {
  explicit watched_repository(const std::string& targets = "board: {backend: cpu}") {
    configure("experiments: [app.yaml]\nnightly: {on_regression: 'echo >>told'}\ntargets: {" +
              targets + "}");
  }

  finished night(const words& options = {}) {
    words arguments{"nightly"};
    arguments.insert(arguments.end(), options.begin(), options.end());
    return run(arguments);
  }

  std::string announce(const std::string& name, double factor, const std::string& why) {
    write("src/" + name + ".cost", fmt::format("{}\n", factor));
    return commit("Add " + name + "\n\nAccept-Slowdown: " + why);
  }

  finished against(const std::string& base) {
    return run({"run", "--target", "board", "--against", base});
  }

  [[nodiscard]] words cards() const { return cards_in(path("reports/report.html")); }
  [[nodiscard]] std::size_t alerts() const { return read(path("told")).size(); }
};

TEST_CASE(
    "a regression has one card with its cause on every night, until it is accepted or fixed") {
  watched_repository box;
  box.describe("n: [1, 2]");
  box.commit("Measure two sizes");
  for (int night = 0; night < 2; ++night) REQUIRE(box.night().status == 0);
  const std::string first = box.slow_down("first", 1.3);
  box.tinker(1);
  for (int night = 0; night <= 10; ++night) {
    CAPTURE(night);
    const finished done = box.night();
    CHECK(done.status == (night == 0 ? 1 : 0));
    CHECK_THAT(done.out, has_text("Open findings") && has_text("less than a day"));
    if (night > 0) CHECK_THAT(done.out, has_text("nothing changed, 1 regression still open"));
    CHECK(box.cards() == words{"1 code " + first.substr(0, 7)});
  }
  CHECK(box.alerts() == 1);
  CHECK(box.query(finding_columns) == words{"1|open|board|2|1.3|code|" + first + "||"});

  REQUIRE(box.run({"accept", "1", "--why", "it now has 7 taps"}).status == 0);
  CHECK_THAT(box.night().out, !has_text("pen"));
  CHECK(box.cards().empty());
  CHECK(page_data_in(box.path("reports/report.html"))["findings"][0]["why"] == "it now has 7 taps");

  const std::string second = box.slow_down("second", 1.15);
  CHECK(box.night().status == 1);
  CHECK(box.night().status == 0);
  CHECK(box.cards() == words{"2 code " + second.substr(0, 7)});

  const std::string revert = box.git("revert --no-edit HEAD >/dev/null && git rev-parse HEAD");
  CHECK(box.night().status == 0);
  CHECK(box.cards().empty());
  const words all{"1|accepted|board|2|1.3|code|" + first + "|it now has 7 taps|",
                  "2|fixed|board|2|1.15|code|" + second + "||" + revert};
  CHECK(box.query(finding_columns) == all);
  CHECK_THAT(box.run({"findings"}).out, has_text("No finding is open"));
  CHECK(box.columns(box.run({"findings", "--all", "--format", "csv"}),
                    "SELECT id, status FROM t") == words{"1|accepted", "2|fixed"});
  CHECK(box.alerts() == 2);

  REQUIRE(box.run({"export", "-o", "all.json"}).status == 0);
  for (const char* file : {"all.json", "gpusweep.db"}) {
    const std::string copy = std::string(file) + ".copy";
    REQUIRE(box.run({"import", file, "--db", copy}).status == 0);
    CHECK(box.query("SELECT * FROM findings", copy) == box.query("SELECT * FROM findings"));
  }
}

TEST_CASE("one commit is one finding on all boards, and two commits of a night are two") {
  watched_repository box("a: {backend: cpu}, b: {backend: cpu}");
  box.describe("n: [1, 2]");
  box.commit("Measure two sizes");
  REQUIRE(box.night().status == 0);
  const std::string program = read(box.path("src/app"));
  const auto slow_only = [&](const std::string& cases) {
    box.write("src/app", "case $1 in " + cases + " esac\n" + program);
    return box.commit("Slow a size");
  };
  const std::string of_one = slow_only("1) set 1.5;;");
  const std::string of_two = slow_only("1) set 1.5;; 2) set 2.4;;");
  CHECK(box.night({"--target", "a"}).status == 1);
  box.tinker(1);
  CHECK(box.night().status == 1);
  CHECK(box.query("SELECT status, target, cells, round(ratio, 2), first_bad_commit FROM findings "
                  "ORDER BY ratio") ==
        words{"open|a, b|1|1.2|" + of_two, "open|a, b|1|1.5|" + of_one});
  CHECK(box.cards().size() == 2);
}

TEST_CASE("a slower machine is a finding of its own, which ends when the figure is back") {
  watched_repository box;
  REQUIRE(box.night().status == 0);
  box.host.write("machine", "1.4\n");
  CHECK(box.night().status == 1);
  CHECK(box.cards() == words{"1 machine "});
  box.host.write("machine", "1.2\n");
  CHECK(box.night().status == 0);
  CHECK(box.query("SELECT status FROM findings") == words{"open"});
  box.host.write("machine", "1\n");
  CHECK(box.run({"run", "--target", "board"}).status == 0);  // by hand, so it proves nothing
  CHECK(box.query("SELECT status FROM findings") == words{"open"});
  CHECK(box.night().status == 0);
  CHECK(box.query("SELECT status FROM findings") == words{"fixed"});
  CHECK_THAT(box.run({"accept", "1", "--why", "late"}).err, has_text("finding 1 is fixed"));
}

TEST_CASE("broken cells and failed claims are findings until they work") {
  watched_repository box;
  box.describe("n: [1, 2]");
  box.commit("Measure two sizes");
  REQUIRE(box.night().status == 0);
  const std::string program = read(box.path("src/app"));
  box.write("src/app", "exit 3");
  const std::string broken = box.commit("Break it");
  for (int night = 0; night < 2; ++night) {
    CHECK(box.night().status == 1);
    CHECK(box.cards() == words{"1 unknown "});
  }
  box.write("src/app", program);
  const std::string experiment = read(box.path("app.yaml"));
  box.write("app.yaml",
            experiment + "\nexpect: [{claim: Quick, metric: latency, of: {n: 2}, below: 1ms}]\n");
  const std::string mended = box.commit("Mend it, and claim too much");
  CHECK(box.night().status == 1);
  const std::string rows =
      "SELECT kind, status, cells, since_commit, ifnull(fixed_commit, '') FROM findings";
  CHECK(box.query(rows) == words{"failed_cell|fixed|2|" + broken + "|" + mended,
                                 "failed_claim|open|1|" + mended + "|"});
  box.write("app.yaml", experiment);
  box.commit("Drop the claim");
  CHECK(box.night().status == 0);
  CHECK(box.query("SELECT status FROM findings") == words{"fixed", "fixed"});
}

TEST_CASE("the trailer accepts its own commit's slowdown, and no other") {
  watched_repository box;
  box.tinker(GENERATE(0, 1));
  const std::string announced = box.announce("taps", 1.3, "it has 7 taps <now>");
  finished done = box.against(box.first);
  CHECK(done.status == 0);
  CHECK_THAT(done.out, has_text("Slower, as intended: 1 cell accepted") &&
                           has_text(announced.substr(0, 7) + " accepts it: it has 7 taps <now>"));

  box.write("src/draft.cost", "1.1\n");
  for (int commits = 0; commits < 2; ++commits) {
    done = box.against(box.first);
    CHECK(done.status == 1);
    CHECK_THAT(done.out, has_text("1 cell regressed") && has_text("accounts for only +30"));
    box.commit("Say nothing of it");
  }
  CHECK(box.against(announced).status == 1);
}

TEST_CASE("a trailer on a harmless commit, or in the middle of a message, accepts nothing") {
  watched_repository box;
  box.write("src/hidden.cost", "1.3\n");
  box.commit("Slow it\n\nAccept-Slowdown: is not needed here.\nIt is prose.\n\nMore prose.");
  CHECK(box.against(box.first).status == 1);
  box.announce("nothing", 1, "anything goes");
  const finished done = box.against(box.first);
  CHECK(done.status == 1);
  CHECK_THAT(done.out, has_text("no commit with Accept-Slowdown is behind it"));
}

TEST_CASE("the trailer holds through the merge that a pull request is judged by") {
  watched_repository box;
  box.git("checkout -qb feature");
  box.announce("taps", 1.3, "more taps");
  box.git("checkout -q main");
  box.tinker(1);
  box.git("merge -q --no-edit feature");
  CHECK(box.against("HEAD^").status == 0);
}

TEST_CASE("a night accepts a slowdown that its commit announces, and alerts of the next") {
  watched_repository box;
  REQUIRE(box.night().status == 0);
  const std::string announced = box.announce("taps", 1.3, "more taps");
  box.tinker(1);
  for (int night = 0; night < 2; ++night) {
    const finished done = box.night();
    CHECK(done.status == 0);
    CHECK_THAT(done.out, has_text(night == 0 ? "1 accepted" : "nothing changed"));
  }
  CHECK(box.alerts() == 0);
  CHECK(box.query(finding_columns) ==
        words{"1|accepted|board|1|1.3|code|" + announced + "|more taps|"});

  box.announce("wider", 1.2, "wider");
  box.slow_down("unsaid", 1.2);
  CHECK(box.night().status == 1);
  CHECK(box.query("SELECT status, round(ratio, 2), why FROM findings ORDER BY 1, 2") ==
        words{"accepted|1.2|wider", "accepted|1.3|more taps", "open|1.2|NULL"});
}

TEST_CASE("a trailer whose slowdown has gone, or has come twice, covers no other") {
  watched_repository box;
  box.git("checkout -qb feature");
  box.announce("taps", 1.3, "more taps");
  box.git("checkout -q main");
  box.tinker(1);
  box.git(GENERATE(std::string("merge -q --no-edit feature && git revert -m 1 --no-edit HEAD"),
                   std::string("merge -q -s ours --no-edit feature"),
                   std::string("cherry-pick feature && git merge -q --no-edit feature")));
  box.slow_down("unsaid", 1.3);
  CHECK(box.against(box.first).status == 1);
}

TEST_CASE("two commits that slow one cell in a night are fixed or accepted each by itself") {
  watched_repository box;
  REQUIRE(box.night().status == 0);
  const std::string first = box.slow_down("first", 1.5);
  const std::string second = box.slow_down("second", 1.2);
  CHECK(box.night().status == 1);
  const std::string rows =
      "SELECT first_bad_commit, round(ratio, 2), status FROM findings ORDER BY 2";
  CHECK(box.query(rows) == words{second + "|1.2|open", first + "|1.5|open"});
  const std::string id = box.query("SELECT id FROM findings WHERE ratio < 1.3").at(0);
  REQUIRE(box.run({"accept", id, "--why", "meant"}).status == 0);
  CHECK(box.query(rows) == words{second + "|1.2|accepted", first + "|1.5|open"});
  box.git("revert --no-edit " + first);
  CHECK(box.night().status == 0);
  CHECK(box.query(rows) == words{second + "|1.2|accepted", first + "|1.5|fixed"});
}

TEST_CASE("the machine neither hides behind a trailer, nor fixes the code") {
  watched_repository box;
  REQUIRE(box.night().status == 0);
  box.announce("taps", 2, "more taps");
  box.host.write("machine", "1.3\n");
  CHECK(box.night().status == 1);
  const std::string rows = "SELECT cause, round(ratio, 2), status FROM findings ORDER BY 2";
  CHECK(box.query(rows) == words{"machine|1.3|open", "code|2.0|accepted"});
  box.slow_down("unsaid", 1.29);
  CHECK(box.night().status == 1);
  box.host.write("machine", "1\n");
  for (int night = 0; night < 2; ++night) CHECK(box.night().status == 0);
  CHECK(box.query(rows) == words{"code|1.29|open", "machine|1.3|fixed", "code|2.0|accepted"});
}

TEST_CASE("an acceptance covers a late board's cell only as far as that cell was accepted") {
  const bool is_worse_there = GENERATE(false, true);
  watched_repository box(fmt::format(
      "a: {{backend: cpu, env: {{MORE: '1'}}}}, b: {{backend: cpu, env: {{MORE: '{}'}}}}",
      is_worse_there ? 2 : 1));
  box.describe("n: [1, 2]");
  box.commit("Measure two sizes");
  REQUIRE(box.night().status == 0);
  box.write("src/app",
            "case $1 in 1) set 4;; 2) set $((2 * MORE + 1));; esac\n" + read(box.path("src/app")));
  box.commit("Slow both");
  CHECK(box.night({"--target", "a"}).status == 1);
  REQUIRE(box.run({"accept", "1", "--why", "meant"}).status == 0);
  box.night();
  CHECK(box.query("SELECT target, status FROM findings") ==
        words{is_worse_there ? "a, b|open" : "a, b|accepted"});
}

// Nights `from` to before `to` of three cells on two boards. Made-up figures, with 1% of noise.
std::string imported_nights(int from, int to,
                            const std::function<double(int night, int cell)>& level) {
  std::string csv = "experiment,target,run,started_at,_git_commit,metric,unit,value,n\n";
  for (int night = from; night < to; ++night) {
    std::mt19937 random(static_cast<unsigned>(night));
    std::lognormal_distribution noise(0.0, 0.01);
    for (const char* target : {"orin", "tx2"}) {
      for (int cell = 0; cell < 3; ++cell) {
        csv += fmt::format("blur,{},n{},{}Z,{:040x},time,us,{},{}\n", target, night,
                           utc_second(std::chrono::days(20000 + night)), 0xabc000 + night,
                           100 * level(night, cell) * noise(random), cell);
      }
    }
  }
  return csv;
}

TEST_CASE("an imported history has findings, which keep their ids and reasons as it grows") {
  sandbox box;
  const auto level = [](int night, int cell) {
    return (night >= 20 && cell < 2 ? 1.3 : 1) * (night >= 40 && night < 55 && cell == 0 ? 1.2 : 1);
  };
  const auto import_nights = [&](int from, int to) {
    REQUIRE(box.import(imported_nights(from, to, level)).status == 0);
  };
  const std::string rows =
      "SELECT id, status, target, cells, round(ratio, 1), substr(since, 1, 10), ifnull(why, '') "
      "FROM findings";
  import_nights(0, 23);
  CHECK(box.query(rows).empty());
  REQUIRE(box.run({"report"}).status == 0);
  CHECK_THAT(page_data_in(box.path("report.html"))["alerts"].dump(),
             has_text("in its last 3 runs"));
  import_nights(23, 30);
  CHECK(box.query(rows) == words{"1|open|orin, tx2|2|1.3|2024-10-24|"});
  REQUIRE(box.run({"export", "-o", "before.json"}).status == 0);
  REQUIRE(box.run({"accept", "1", "--why", "it's 'meant'"}).status == 0);
  const std::string accepted = "1|accepted|orin, tx2|2|1.3|2024-10-24|it's 'meant'";
  import_nights(30, 50);
  CHECK(box.query(rows) == words{accepted, "2|open|orin, tx2|1|1.2|2024-11-13|"});
  import_nights(50, 70);
  CHECK(box.query(rows) == words{accepted, "2|fixed|orin, tx2|1|1.2|2024-11-13|"});
  CHECK(box.query("SELECT substr(fixed_commit, -3) FROM findings WHERE id = 2") == words{"037"});

  // An export from before the acceptance takes nothing away, and a later one brings it.
  REQUIRE(box.run({"import", "before.json"}).status == 0);
  CHECK(box.query(rows).front() == accepted);
  REQUIRE(box.run({"import", "before.json", "--db", "other.db"}).status == 0);
  REQUIRE(box.run({"import", "gpusweep.db", "--db", "other.db"}).status == 0);
  CHECK(box.query(rows, "other.db") == box.query(rows));
}

TEST_CASE("accept refuses what it can't close, and remove takes a run's findings with it") {
  sandbox box;
  REQUIRE(box.sweep("plugin: scripted\nmatrix: {behaviour: wrong}").status == 1);
  REQUIRE(box.query("SELECT id, kind FROM findings") == words{"1|failed_cell"});
  for (const auto& [arguments, message] : std::vector<std::pair<words, std::string>>{
           {{"accept", "2", "--why", "x"}, "no finding 2"},
           {{"accept", "one", "--why", "x"}, "ID"},
           {{"accept", "1", "--why", " "}, "give the reason"},
           {{"accept", "1"}, "--why"}}) {
    const finished done = box.run(arguments);
    CHECK(done.status == 2);
    CHECK_THAT(done.err, has_text(message));
  }
  CHECK(box.run({"accept", "1", "--why", "hunter2"}).status == 0);
  REQUIRE(box.run({"remove", "1"}).status == 0);
  CHECK(box.query("SELECT * FROM findings").empty());
  CHECK_THAT(read(box.path("gpusweep.db")), !has_text("hunter2"));
}

TEST_CASE("the upgrade of an older database finds the regressions that it holds") {
  sandbox box;
  fs::copy_file(source_directory() / fmt::format("tests/data/formats/{}.db", GENERATE(1, 2, 5)),
                box.path("gpusweep.db"));
  REQUIRE(box.run({"runs"}).status == 0);
  CHECK(box.query("SELECT status, experiment, ratio FROM findings WHERE kind = 'regression'") ==
        words{"open|frames|2.0"});
}

TEST_CASE("an experiment that has stopped running on a board is silent") {
  sandbox box;
  std::string csv = "experiment,target,run,started_at,metric,unit,value\n";
  for (int ago = 12; ago >= 0; --ago) {
    for (const char* name : {"steady", "stopped"}) {
      if (ago >= 5 || name == std::string("steady"))
        csv += fmt::format("{},orin,n{},{},time,us,1\n", name, ago,
                           days_before(utc_now(), ago).substr(0, 10));
    }
  }
  REQUIRE(box.import(csv).status == 0);
  REQUIRE(box.run({"report"}).status == 0);
  const nlohmann::json alerts = page_data_in(box.path("report.html")).at("alerts");
  REQUIRE(alerts.size() == 1);
  CHECK(alerts[0]["kind"] == "silent_target");
  CHECK(alerts[0]["experiment"] == "stopped");
}

}  // namespace
}  // namespace gpusweep::test
