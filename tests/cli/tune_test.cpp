#include <unistd.h>
#include <csignal>

#include "model/cell.hpp"
#include "support/tuning.hpp"

namespace gpusweep::test {
namespace {

finished tune(sandbox& box, const words& options = {}) {
  words arguments{"tune", "app.yaml", "--target", "cpu", "--seed", "1"};
  arguments.insert(arguments.end(), options.begin(), options.end());
  return box.run(arguments);
}

TEST_CASE("tune finds each size's winner, and reports only its fresh rounds") {
  sandbox box;
  write_tunable(box, "budget: 40", "[2, 4]");
  const finished done = tune(box, {"--format", "csv"});
  INFO(done.err << done.out);
  CHECK(done.status == 0);
  CHECK(done.out.starts_with("experiment,target,cell,metric,unit,value,ci_low,ci_high,tried,"));
  CHECK(box.query("SELECT cell, metric, CAST(value AS INT), tried FROM winners ORDER BY 1") ==
        words{"mode=fast n=2 x=7 y=3|time|100|40", "mode=fast n=4 x=9 y=3|time|100|40"});
  CHECK(
      box.query("SELECT DISTINCT rounds FROM winners JOIN results USING (run_id, cell, metric)") ==
      words{"3"});
  CHECK(box.query("SELECT kind, status FROM runs") == words{"tuning|complete"});
  CHECK(box.query("SELECT * FROM latest").empty());
  CHECK(box.query("SELECT * FROM cells WHERE status = 'pending'").empty());
  // The defaults give 3 * (100 + 9 * 36 + 20 * 4).
  CHECK_THAT(done.out, has_text("default values is 15.1x worse") && has_text("is 9.0% worse"));
  CHECK_THAT(box.run({"explain", "1"}).out, has_text("what matters most to time is"));

  REQUIRE(box.run({"export", "-o", "all.json"}).status == 0);
  REQUIRE(box.run({"import", "all.json", "--db", "copy.db"}).status == 0);
  CHECK(box.query("SELECT * FROM winners", "copy.db") == box.query("SELECT * FROM winners"));
  REQUIRE(box.run({"remove", "1"}).status == 0);
  CHECK(box.query("SELECT * FROM winners").empty());
}

TEST_CASE("a winner keeps the bounds, and without one the nearest is shown") {
  sandbox box;
  write_tunable(box, "budget: 60, subject_to: [{metric: heat, statistic: max, below: 40.5}]");
  CHECK(tune(box).status == 0);
  CHECK(box.query("SELECT cell FROM winners") == words{"mode=fast n=2 x=10 y=3"});

  write_tunable(box, "budget: 30, maximize: heat, subject_to: [{metric: time, below: 50us}]");
  const finished none = tune(box);
  CHECK(none.status == 1);
  CHECK_THAT(none.out, has_text(best_at_2) && has_text("this is the nearest") &&
                           has_text("time is 100 us, not below 50 us"));
  CHECK(box.query("SELECT run_id, refuted_by FROM newest_winners") == words{"1|2"});
}

TEST_CASE("a try that was lucky doesn't win") {
  sandbox box;
  write_tunable(box, "budget: 200", "2",
                fmt::format(R"([ "$*" != "1 1 slow 2" ] || [ $(grep -c '^1 1 slow' '{}') -gt 2 ] ||
  exec echo "t=1
h=1")",
                            box.path("starts").string()));
  CHECK(tune(box).status == 0);
  CHECK(box.query("SELECT cell, tried FROM winners") == words{best_at_2 + std::string("|192")});
  CHECK(box.number("SELECT value FROM results WHERE metric = 'time' AND cell = "
                   "'mode=slow n=2 x=1 y=1'") == 1512);
}

TEST_CASE("a crash, a hang, a wrong result or a failed build costs one try") {
  sandbox box;
  box.write("app.yaml",
            "plugin: scripted\nmatrix: {behaviour: [crash, hang, wrong, fine]}\n"
            "measure: {rounds: 3, timeout: 1s}\ntune: {over: behaviour}");
  CHECK(tune(box).status == 0);
  CHECK(box.query("SELECT cell, tried FROM winners") == words{"default|4"});

  box.write_script("make", "[ $(($1 % 3)) != 0 ] && echo $1 >built");
  box.write(
      "app.yaml",
      program_experiment("files: make, build: [./make, '{x}'], run: [cat, built], parameters: x, "
                         "metrics: {size: {pattern: '(\\d+)'}}",
                         "x: {from: 3, to: 20, step: 1}", "rounds: 3") +
          "tune: {over: x}");
  const finished done = tune(box, {"--cold"});
  CHECK_THAT(done.err, has_text("6 tries failed"));
  CHECK(box.query("SELECT cell FROM winners WHERE run_id = 2") == words{"x=4"});
}

TEST_CASE("builds overlap each other, and never a measurement") {
  sandbox box;
  const std::string busy = box.path("busy").string();
  box.write_script(
      "make", fmt::format("touch '{0}'$1; sleep 0.2; ls '{0}'* | wc -l >>'{1}'; rm '{0}'$1", busy,
                          box.path("together").string()));
  box.write_script("app", fmt::format("! ls '{}'*", busy));
  const std::string command = GENERATE("tune", "run");
  box.write("app.yaml", program_experiment(
                            "files: [make, app], build: [./make, '{x}'], run: ./app, parameters: x",
                            "x: [1, 2, 3, 4, 5]") +
                            (command == "tune" ? "tune: {over: x}" : ""));
  CHECK(box.run({command, "app.yaml", "--target", "cpu"}).status == 0);
  CHECK(box.query("SELECT DISTINCT status FROM cells") == words{"ok"});
  const words together = split(trim(read(box.path("together"))), '\n');
  CHECK(together.size() == 5);
  const bool has_room = sysconf(_SC_NPROCESSORS_ONLN) > 1 &&
                        sysconf(_SC_PHYS_PAGES) >= (std::int64_t{4} << 30U) / sysconf(_SC_PAGESIZE);
  CHECK((std::ranges::max(together) != "1") == has_room);
}

TEST_CASE("a search that is killed goes on, and measures nothing twice") {
  sandbox box;
  const int stop = GENERATE(SIGKILL, SIGINT);
  const bool is_in_finals = GENERATE(false, true);
  const std::string when =
      is_in_finals ? R"($(grep -c "^$*\$" starts) = 4)" : "$(wc -l <starts) = 15";
  write_tunable(box, "budget: 40", "2",
                fmt::format("cd '{}'; if [ {} -a ! -e seen ]; then sed -i '$d' starts; touch seen; "
                            "sleep 60; fi",
                            box.path("").string(), when));
  const pid_t process = box.start({"tune", "app.yaml", "--target", "cpu", "--seed", "1"});
  REQUIRE(eventually([&] { return fs::exists(box.path("seen")); }));
  kill(process, stop);
  const finished first = box.finish(process);
  if (stop == SIGINT) {
    CHECK(first.status == 130);
    CHECK_THAT(first.out, has_text("the best so far"));
    CHECK_THAT(first.err, has_text("gpusweep tune --resume 1"));
  }
  CHECK_THAT(box.run({"run", "--resume", "1"}).err, has_text("gpusweep tune --resume 1"));
  const finished rest = box.run({"tune", "--resume", "1"});
  INFO(rest.err);
  CHECK(rest.status == 0);
  CHECK(box.query("SELECT cell, tried FROM winners") == words{best_at_2 + std::string("|40")});
  CHECK(box.query("SELECT status FROM runs") == words{"complete"});
  // A finalist has 3 rounds, and before those the one or two of its try.
  const words starts = starts_in(box);
  for (const std::string& row :
       box.query("SELECT cell, rounds_done FROM cells WHERE status = 'ok'")) {
    const value_map values = parse_settings(split(row, '|').front());
    const auto count = std::ranges::count(
        starts, fmt::format("{} {} {} 2", values.at("x"), values.at("y"), values.at("mode")));
    const int rounds = std::stoi(split(row, '|').back());
    CAPTURE(row, count, stop, is_in_finals);
    CHECK((rounds < 3 ? count == rounds : count == 4 || count == 5));
  }
}

TEST_CASE("a search starts from what won elsewhere, unless it is cold") {
  sandbox box;
  write_tunable(box, "budget: 60");
  REQUIRE(tune(box).status == 0);
  box.configure("targets: {other: {backend: cpu}}");
  const words again{"tune", "app.yaml", "--target", "other", "--budget", "4", "--seed", "1"};
  const std::string query = "SELECT cell FROM winners WHERE target = 'other'";
  REQUIRE(box.run(again).status == 0);
  CHECK(box.query(query) == words{best_at_2});
  words cold = again;
  cold.emplace_back("--cold");
  REQUIRE(box.run(cold).status == 0);
  CHECK(box.query(query) != words{best_at_2});
}

TEST_CASE("run and nightly measure each target's own winners") {
  sandbox box;
  box.configure("experiments: [app.yaml]\ntargets: {a: {backend: cpu}, b: {backend: cpu}}");
  write_tunable(box, "budget: 40", "[2, 4]");
  const finished early = box.run({"run", "--target", "a"});
  CHECK(early.status == 2);
  CHECK_THAT(early.err, has_text("has no winners on a"));
  REQUIRE(box.run({"tune", "--target", "a", "--only", "n=2", "--seed", "1"}).status == 0);
  REQUIRE(box.run({"tune", "--target", "b", "--only", "n=4", "--seed", "1"}).status == 0);
  const finished night = box.run({"nightly"});
  CHECK(night.status == 0);
  CHECK_THAT(night.err, has_text("only 1 of its 2 winners on b"));
  CHECK_THAT(night.out, has_text("2 not compared"));
  CHECK(box.query("SELECT DISTINCT target, cell FROM latest ORDER BY 1") ==
        words{"a|mode=fast n=2 x=7 y=3", "b|mode=fast n=4 x=9 y=3"});
  CHECK(box.run({"run", "--target", "a", "--set", "x=3"}).status == 2);
  CHECK(box.run({"run", "--target", "a", "--set", "x=3", "--set", "y=1", "--set", "mode=fast"})
            .status == 0);

  box.write("app.yaml", read(box.path("app.yaml")) + "require: x != 7\n");
  CHECK_THAT(box.run({"run", "--target", "a"}).err, has_text("has no winners on a"));
}

TEST_CASE("a winner that was stored before its plugin gained a parameter still counts") {
  sandbox box;
  write_tunable(box, "budget: 40", "2");
  REQUIRE(box.run({"tune", "app.yaml", "--target", "cpu", "--seed", "1"}).status == 0);
  const std::string with_parameter = "SELECT count(*) FROM _cell WHERE settings LIKE '%what_if%'";
  REQUIRE(box.number(with_parameter) > 0);
  REQUIRE(box.shell("sqlite3 gpusweep.db \"UPDATE _cell SET settings = "
                    "trim(replace(replace(settings, 'what_if=as_written', ''), '  ', ' '))\"")
              .status == 0);
  REQUIRE(box.number(with_parameter) == 0);
  CHECK(box.run({"run", "app.yaml", "--target", "cpu"}).status == 0);
  CHECK(box.query("SELECT DISTINCT cell FROM latest") == words{"mode=fast n=2 x=7 y=3"});
}

TEST_CASE("the emitted header compiles, and picks by device and nearest size") {
  sandbox box;
  const std::string word = "a\"\\?\?/\n*/ é";
  box.write_script("app", "echo t=$(( ($1 - $2 / 100) * ($1 - $2 / 100) + ${#3} ))");
  box.write("app.yaml", "name: 2 class\n" +
                            program_experiment(
                                "files: app, run: [./app, '{TILE}', '{n}', '{int}'], parameters: "
                                "[TILE, n, int], metrics: {t: {pattern: 't=(.+)'}}",
                                "TILE: [1, 2, 8], n: [100, 800], int: [" + json_quote(word) +
                                    ", this value is far longer]") +
                            "tune: {over: [TILE, int]}");
  const finished done = tune(box, {"--emit", "tuned.hpp"});
  INFO(done.err << read(box.path("tuned.hpp")));
  box.write("use.cpp",
            "#define TARGET " + json_quote(box.query("SELECT target FROM runs").at(0)) + R"(
#define TILE 0
#include "tuned.hpp"
#include <cstdio>
using gpusweep_tuned::x2_class::pick;
#if __cplusplus >= 201402L
static_assert(pick(TARGET, 100)->tile == 1, "");
#endif
int main(int, char** words) {
  std::printf("%lld %lld %d %s", pick(words[1], 200)->tile, pick(TARGET, 400)->tile,
              pick("other", 100) == nullptr, pick(TARGET, 1)->int_);
})");
  box.write("device", box.query("SELECT device FROM runs").at(0));
  for (const char* standard : {"11", "17"}) {
    const finished used = box.shell(fmt::format(
        R"sh(g++ -std=c++{} -Wall -Wextra -Werror use.cpp -o use && ./use "$(cat device)")sh",
        standard));
    INFO(used.err);
    CHECK(used.err.empty());
    CHECK(used.out == "1 8 1 " + word);
  }
  REQUIRE(box.run({"tune", "--emit", "tuned.json"}).status == 0);
  CHECK(box.query("SELECT json_extract(value, '$.sizes.n'), json_extract(value, '$.settings.TILE') "
                  "FROM json_each('" +
                  read(box.path("tuned.json")) + "')") == words{"100|1", "800|8"});
  CHECK(box.run({"tune", "--emit", "tuned.txt"}).status == 2);
}

TEST_CASE("a winner that the matrix no longer allows isn't emitted") {
  sandbox box;
  write_tunable(box, "budget: 40", "[2, 4]");
  REQUIRE(tune(box).status == 0);
  const std::string yaml = read(box.path("app.yaml"));
  const auto emitted = [&](const words& command) {
    const finished done = box.run(command);
    CHECK_THAT(done.err, has_text("no longer allows the winner mode=fast n=4 x=9 y=3"));
    return box.query("SELECT json_extract(value, '$.cell') FROM json_each('" +
                     read(box.path("w.json")) + "')");
  };
  for (const std::string& edited :
       {yaml + "require: x != 9\n", replace_all(yaml, "to: 16", "to: 8"),
        replace_all(yaml, "[2, 4]", "[2, 3]")}) {
    box.write("app.yaml", edited);
    CHECK(emitted({"tune", "--emit", "w.json"}) == words{best_at_2});
  }
  box.write("app.yaml", yaml + "require: x != 9\n");
  CHECK(emitted({"tune", "app.yaml", "--target", "cpu", "--only", "n=2", "--emit", "w.json"}) ==
        words{best_at_2});

  box.write("app.yaml", yaml + "require: y != 3\n");
  const finished none = box.run({"tune", "--emit", "w.hpp"});
  CHECK(none.status == 2);
  CHECK_THAT(none.err, has_text("allow none of the stored winners"));
  CHECK(!fs::exists(box.path("w.hpp")));

  fs::remove(box.path("app.yaml"));
  const finished unchecked = box.run({"tune", "--emit", "w.hpp"});
  CHECK(unchecked.status == 2);
  CHECK_THAT(unchecked.err, has_text("there is no app.yaml here"));
  CHECK(!fs::exists(box.path("w.hpp")));
  CHECK_THAT(box.run({"tune", "--emit", "w.hpp", "--unchecked"}).err, has_text("wrote 2 winners"));
}

TEST_CASE("an unverified winner is marked wherever it is used") {
  sandbox box;
  write_tunable(box, "budget: 40", "[2, 4]");
  REQUIRE(tune(box).status == 0);
  // As for a kernel without a `check`, which only a GPU could run.
  CHECK(box.query("UPDATE _attempt SET verified = 0 WHERE cell IN "
                  "(SELECT id FROM _cell WHERE key LIKE '%n=4%')")
            .empty());
  const std::string warning = "the winner mode=fast n=4 x=9 y=3 is unverified";
  CHECK_THAT(box.run({"tune", "--emit", "w.json"}).err, has_text(warning));
  CHECK(box.query("SELECT json_extract(value, '$.sizes.n'), json_extract(value, '$.verified') "
                  "FROM json_each('" +
                  read(box.path("w.json")) + "')") == words{"2|1", "4|0"});
  REQUIRE(box.run({"tune", "--emit", "w.hpp"}).status == 0);
  box.write("use.cpp", R"(#include "w.hpp"
using gpusweep_tuned::app::winners;
static_assert(winners[0].chosen.verified && !winners[1].chosen.verified, "");)");
  CHECK(box.shell("g++ -fsyntax-only use.cpp").err.empty());
  CHECK_THAT(box.run({"run", "app.yaml", "--target", "cpu"}).err, has_text(warning));
}

TEST_CASE("a replay stores nothing, and learns only from other targets") {
  sandbox box;
  std::string csv = "experiment,target,run,metric,unit,value,x,y\n";
  for (const std::string place : {"a,one", "a,two", "b,one"}) {
    // Nothing leads to the best cell.
    for (int i = 0; i < 400; ++i)
      csv += fmt::format("e,{},time,us,{},{},{}\n", place, i == 217 ? 1 : 100 + i, i / 20, i % 20);
    if (place == "a,one") continue;
    REQUIRE(box.import(csv).status == 0);
    const words command{"tune", "--replay", "1", "--budget", "5", "--seed", "3", "--format", "csv"};
    const std::string runs = box.query("SELECT count(*) FROM runs").at(0);
    const finished done = box.run(command);
    INFO(done.err);
    CHECK(done.out.starts_with("step,cell,value,best"));
    CHECK(split(trim(done.out), '\n').size() == 6);
    CHECK((done.out.find("x=10 y=17,1") != std::string::npos) == (place == "b,one"));
    CHECK(box.run(command).out == done.out);
    CHECK(box.query("SELECT count(*) FROM runs") == words{runs});
  }
}

TEST_CASE("a search leaves out another kernel of the same name, unless it has no better history") {
  sandbox box;
  const auto import_run = [&](const std::string& target, int best, const std::string& extra) {
    std::string csv = fmt::format("experiment,target,metric,unit,value,x,y{}\n", extra);
    for (int i = 0; i < 400; ++i) {
      csv += fmt::format("e,{},time,us,{},{},{}{}\n", target, i == best ? 1 : 100 + i, i / 20,
                         i % 20, extra.empty() ? "" : ",7");
    }
    REQUIRE(box.import(csv).status == 0);
  };
  const auto first_try = [&] {
    return box.run({"tune", "--replay", "1", "--budget", "1", "--format", "csv"}).out;
  };
  import_run("own", 176, "");
  for (const char* target : {"b", "c", "d"}) import_run(target, 22, ",z");
  CHECK_THAT(first_try(), has_text("x=1 y=2,"));
  import_run("e", 176, "");
  CHECK_THAT(first_try(), has_text("x=8 y=16,"));
}

TEST_CASE("plan gives a space's size, and refuses a bad search with its place") {
  sandbox box;
  const std::string range = "{from: 1, to: 1000, step: 1}";
  const auto plan = [&](const std::string& rest) {
    box.write("app.yaml", program_experiment(
                              "run: [echo, '{a}', '{b}', '{c}', '{d}'], parameters: [a, b, c, d]",
                              fmt::format("a: {0}, b: {0}, c: {0}, d: {0}", range)) +
                              rest);
    return box.run({"plan", "app.yaml"});
  };
  CHECK_THAT(plan("tune: {over: [a, b, c, d]}\nrequire: [a == b, c == 2 * d]").out,
             has_text("a space of 1000000000000 cells"));
  for (const auto& [rest, message] : std::map<std::string, std::string>{
           {"tune: {over: [a, b, c, e]}", "app.yaml:5:24: unknown axis \"e\""},
           {"tune: {over: [a, b]}", "app.yaml:5:14: the other axes ask for 1000000 winners"},
           {"tune: {over: [a, b, c, d], minimise: speed}",
            "app.yaml:5:38: unknown metric \"speed\""},
           {"tune: {over: [a, b, c, d], budget: 0}", "app.yaml:5:36: a budget is"},
           {"tune: {over: [a, b, c, d]}\nrequire: a > 1000",
            "app.yaml:6:10: `require` rules out every cell"}}) {
    const finished done = plan(rest);
    CHECK(done.status == 2);
    CHECK_THAT(done.err, has_text(message));
  }
}

TEST_CASE("a metric that the target lacks ends the search early, and is named") {
  sandbox box;
  write_tunable(box, "minimise: energy");
  const finished done = tune(box);
  CHECK(done.status == 1);
  CHECK_THAT(done.err, has_text("no cell gives the metric energy on this target"));
  CHECK(box.number("SELECT count(*) FROM cells") < 20);
}

}  // namespace
}  // namespace gpusweep::test
