// Imports that meet what is already stored.
#include <fmt/format.h>

#include "support/cases.hpp"

namespace gpusweep::test {
namespace {

constexpr const char* figures =
    "SELECT cell, metric, value, rounds, samples FROM results ORDER BY 1, 2";

std::string csv_of(const std::string& value, const std::string& unit = "us",
                   const std::string& day = "02") {
  const std::string row = "day" + day + ",2026-03-" + day + ",e,t,m," + unit + "," + value + ",";
  return "run,started_at,experiment,target,metric,unit,value,round\n" + row + "1\n" + row + "2\n" +
         row + "3\n";
}

TEST_CASE("the parts of a split export add up, in either order, wherever it was cut") {
  sandbox box;
  box.sweep("plugin: scripted\nmatrix: {id: [1, 2], slope: 1}\nmeasure: {rounds: 3}");
  box.run({"export", "-o", "all.csv"});
  const std::string cut = std::to_string(GENERATE(5, 6, 7, 16, 18));
  REQUIRE(
      box.shell("head -n " + cut + " all.csv >a.csv; sed '2," + cut + "d' all.csv >b.csv").status ==
      0);
  for (const words& files : {words{"a.csv", "b.csv"},
                             {"b.csv", "a.csv"},
                             {"a.csv", "all.csv"},
                             {"b.csv", "gpusweep.db"}}) {
    fs::remove(box.path("copy.db"));
    for (const std::string& each : files)
      REQUIRE(box.run({"import", each, "--db", "copy.db"}).status == 0);
    CHECK(box.query(figures, "copy.db") == box.query(figures));
    CHECK(box.run({"import", "a.csv", "--db", "copy.db", "--format", "csv"}).out ==
          "file,added,updated,known\na.csv,0,0,1\n");
  }
}

TEST_CASE("an edited export is refused with the difference, unless it is to replace") {
  sandbox box;
  box.import(csv_of("5"));
  const std::string edited = replace_all(box.run({"export"}).out, ",5,", ",6,");
  CHECK_THAT(box.import(edited).err,
             has_text("round 1 of m in e, default") && has_text("--replace"));
  CHECK(box.import(edited, {"--replace"}).status == 0);
  CHECK(box.query("SELECT run_id, value FROM latest") == words{"1|6.0"});
}

TEST_CASE("a corrected file is pointed out, and a run can be replaced or removed") {
  sandbox box;
  box.import(csv_of("4", "us", "01"));
  box.import(csv_of("5"));
  CHECK_THAT(box.import(csv_of("6")).err, has_text("run 2 has the same target, name and date"));
  box.import(csv_of("6"), {"--replace"});
  CHECK(box.query("SELECT run_id, value FROM results ORDER BY 1") == words{"1|4.0", "3|6.0"});
  CHECK(box.run({"remove", "3", "9"}).status == 2);
  CHECK(box.run({"remove", "latest"}).status == 0);
  CHECK(box.query("SELECT run_id, value FROM latest") == words{"1|4.0"});
}

TEST_CASE("import --replace keeps the rounds that the file lacks") {
  const std::string header = "run,started_at,experiment,target,round,metric,unit,value\n";
  const std::string row = "n,2026-03-02,e,t,";
  sandbox box;
  box.import(header + row + "1,m,us,1\n" + row + "2,m,us,2\n" + row + "3,m,us,90\n");
  CHECK_THAT(box.import(header + row + "3,m,us,3\n", {"--replace"}).err,
             has_text("keeps 2 rounds"));
  CHECK(box.query("SELECT value FROM rounds ORDER BY round") == words{"1.0", "2.0", "3.0"});
  CHECK(box.query("SELECT value, rounds FROM results") == words{"2.0|3"});
}

TEST_CASE("diff takes each experiment's newest run in a file, in any unit that converts") {
  const auto [before, after] =
      GENERATE(table<std::string, std::string>({{"us,10", "us,20"},
                                                {"us/op,900", "ms/op,2"},
                                                {"req/s,100", "req/min,600"},
                                                {"GB/s,4", "Gb/s,8"}}));
  const auto file = [](const std::string& figure) {
    std::string text = "run,started_at,experiment,target,round,metric,unit,value\n";
    for (const char* round : {"1", "2", "3", "4", "5"}) {
      text += std::string("old,2026-03-02,first,t,") + round + ",m," + figure + "\n";
      text += std::string("new,2026-03-09,second,t,") + round + ",m,us,5\n";
    }
    return text;
  };
  sandbox box;
  box.write("a.csv", file(before));
  box.write("b.csv", file(after));
  const finished done = box.run({"diff", "a.csv", "b.csv"});
  CAPTURE(after);
  CHECK(done.status == 1);
  CHECK_THAT(done.out, has_text("first") && has_text("regressed"));
}

TEST_CASE("parameters such as 3.10 and 007 are imported as they are written") {
  sandbox box;
  box.import(
      "experiment,target,v,metric,unit,value\n"
      "e,t,3.1,m,us,1\ne,t,3.10,m,us,2\ne,t,007,m,us,3\ne,t,7,m,us,4\ne,t,7.0,m,us,6\n");
  box.write(
      "h.json",
      R"({"results": [{"command": "python3.10", "times": [1], "parameters": {"py": "3.10"}}]})");
  box.run({"import", "h.json"});
  CHECK(box.query("SELECT cell, value FROM results ORDER BY 1") ==
        words{"py=3.10|1000000.0", "v=007|3.0", "v=3.1|1.0", "v=3.10|2.0", "v=7|5.0"});
}

TEST_CASE("import --replace drops only the figures that the file corrects") {
  const std::string header = "run,started_at,experiment,target,size,metric,unit,value\n";
  const std::string row = "n,2026-03-02,e,t,";
  const std::string all = "SELECT cell, metric, value FROM results ORDER BY 1, 2, 3";
  sandbox box;
  box.import(header + row + "1,m,us,1\n" + row + "1,other,us,8\n" + row + "9,m,us,9\n");
  box.write("a.csv", header + row + "2,m,us,2\n");
  box.write("b.csv", header + row + "2,m,us,3\n");
  CHECK_THAT(box.run({"import", "a.csv", "b.csv", "--replace"}).err, has_text("Both are kept"));
  CHECK(box.number("SELECT count(*) FROM runs") == 3);
  CHECK_THAT(box.import(header + row + "1,m,us,4\n", {"--replace"}).err,
             has_text("run 1 was replaced, and the new run keeps 2 results"));
  CHECK(box.query(all) ==
        words{"size=1|m|4.0", "size=1|other|8.0", "size=2|m|2.0", "size=2|m|3.0", "size=9|m|9.0"});

  box.import(header + "n,2026-03-03,e,t,9,m,us,5\n");
  const words before = box.query(all);
  CHECK_THAT(box.import(header + "n,,e,t,9,m,us,6\n", {"--replace"}).err,
             has_text("could correct any of the 2 runs"));
  CHECK(box.query(all) == before);
}

TEST_CASE(
    "an export from before prune restores what that dropped, and one from after changes nothing") {
  sandbox box;
  box.sweep("plugin: scripted\nmatrix: {behaviour: [fine, chatty, crash], slope: 1}");
  const auto exported = [&](const std::string& file) {
    REQUIRE(box.run({"export", "-o", file}).status == 0);
    return read(box.path(file));
  };
  const std::string whole = exported("whole.json");
  const std::string samples = exported("whole.csv");
  REQUIRE(box.run({"prune", "--keep", "0"}).status == 0);
  REQUIRE(exported("pruned.json") != whole);
  REQUIRE(exported("pruned.csv") != samples);

  REQUIRE(box.run({"import", "pruned.csv"}).status == 0);
  CHECK(box.query("SELECT count(*) FROM _samples s JOIN _result r USING (run, series) WHERE "
                  "r.samples > r.rounds") == words{"0"});
  REQUIRE(box.run({"import", "whole.csv"}).status == 0);
  CHECK(exported("now.csv") == samples);
  REQUIRE(box.run({"prune", "--keep", "0"}).status == 0);
  REQUIRE(box.run({"import", "whole.json", "pruned.json", "--replace"}).status == 0);
  CHECK(exported("now.json") == whole);

  REQUIRE(box.run({"import", "pruned.csv", "whole.csv", "--db", "copy.db"}).status == 0);
  CHECK(box.query(figures, "copy.db") == box.query(figures));
}

TEST_CASE("one label is a run for each date, unless its rows only have their own times") {
  const auto runs_of = [](const std::function<std::string(int)>& date_and_round) {
    std::string csv = "run,experiment,target,metric,unit,value,started_at,round,_git_commit\n";
    for (int i = 59; i >= 0; --i)
      csv += fmt::format("ci,e,t,m,us,{},{}\n", i + 1, date_and_round(i));
    return imported_text(csv, "SELECT count(*), max(rounds), max(samples) FROM results").at(0);
  };
  const auto time = [](int seconds) { return std::to_string(1'770'000'000 + seconds); };
  CHECK(runs_of([&](int i) { return time(86400 * i) + ",,"; }) == "60|1|1");
  CHECK(runs_of([&](int i) { return fmt::format("{},{},", time(86400 * i), i); }) == "60|1|1");
  CHECK(runs_of([&](int i) { return time(3600 * i) + ",,"; }) == "60|1|1");
  CHECK(runs_of([&](int i) { return fmt::format("{},{},", time(i), i % 3); }) == "20|3|3");
  CHECK(runs_of([&](int i) { return fmt::format("{},,c{}", time(0), i / 2); }) == "30|1|2");
  CHECK(runs_of([&](int i) {
          return i % 6 == 5 ? time(86400 * i) + ",,c" : ",,";
        }).starts_with("10|"));
  CHECK(runs_of([&](int i) { return time(5 * i) + ",,"; }) == "1|60|60");
  CHECK(runs_of([&](int i) { return fmt::format("{},{},", time(3600 * i), i); }) == "1|60|60");
}

TEST_CASE("import --as-rounds joins no files of different commits") {
  sandbox box;
  const std::string text = read(case_file("other-tools/pytest-benchmark.json"));
  box.write("a.json", text);
  for (const auto& [from, to] :
       {std::pair{"1f1f", "2e2e"}, {"\"dirty\": false", "\"dirty\": true"}}) {
    box.write("b.json", replace_all(text, from, to));
    CHECK_THAT(box.run({"import", "--as-rounds", "a.json", "b.json"}).err,
               has_text("b.json: --as-rounds takes repeats of one measurement"));
  }
  CHECK(!fs::exists(box.path("gpusweep.db")));
  box.write("b.json", replace_all(text, "0.00053", "0.00054"));
  REQUIRE(box.run({"import", "--as-rounds", "a.json", "b.json"}).status == 0);
  CHECK(box.query("SELECT DISTINCT rounds FROM results") == words{"2"});
}

TEST_CASE("files that name no machine form a history only once it is named") {
  const auto [name, from, to] = GENERATE(table<std::string, std::string, std::string>(
      {{"hyperfine.json", "0.0103", "0.0109"}, {"trtexec.json", "4.14", "4.15"}}));
  const std::string text = read(case_file("other-tools/" + name));
  sandbox box;
  REQUIRE(box.import(text).status == 0);
  CHECK(box.import(text).status == 0);
  const finished refused = box.import(replace_all(text, from, to));
  CHECK(refused.status == 2);
  CHECK_THAT(refused.err, has_text("names no machine") && has_text("--as-target"));
  CHECK(box.import(replace_all(text, from, to), {"--as-target", "orin"}).status == 0);
  CHECK(box.number("SELECT count(DISTINCT target) FROM runs") == 2);
}

TEST_CASE("a run's branch comes from pytest-benchmark's file, and stays through CSV") {
  const std::string text = read(case_file("other-tools/pytest-benchmark.json"));
  sandbox box;
  for (const auto& [branch, day] : {std::pair{"(unknown)", "02"},
                                    {"main", "02"},
                                    {"faster", "03"},
                                    {"(detached head)", "04"}}) {
    const std::string dated = replace_all(text, "03-02", fmt::format("03-{}", day));
    REQUIRE(box.import(replace_all(dated, "\"main\"", json_quote(branch))).status == 0);
  }
  const std::string branches = "SELECT git_branch, side_branch FROM runs ORDER BY started_at";
  CHECK(box.query(branches) == words{"main|0", "faster|1", "NULL|0"});
  CHECK(imported_text(box.run({"export", "2"}).out, branches) == words{"faster|1"});
  CHECK(imported_text("started_at,experiment,target,metric,unit,value,_git_branch\n"
                      "2026-03-01,e,t,m,us,1,develop\n2026-03-02,e,t,m,us,1,fix\n",
                      branches) == words{"develop|0", "fix|1"});
}

TEST_CASE("a partial run stays partial through CSV") {
  sandbox box;
  box.sweep("plugin: scripted\nmatrix: {id: [1, 2]}\nmeasure: {rounds: 1}", {"--only", "id=1"});
  box.import(box.run({"export"}).out, {"--db", "copy.db"});
  CHECK(box.query("SELECT kind, (SELECT count(*) FROM latest) FROM runs", "copy.db") ==
        words{"partial|0"});
}

TEST_CASE("units are converted, and a direction is never guessed") {
  const auto [before, unit, after, other, row] =
      GENERATE(table<std::string, std::string, std::string, std::string, std::string>(
          {{"10", "TOPS", "20", "TOPS", "TOPS,10,20,2,2,2,improved"},
           {"1000", "msec", "2", "seconds", "us,1000000,2000000,2,2,2,regressed"},
           {"1000", "MB/s", "2", "GB/s", "MB/s,1000,2000,2,2,2,improved"},
           {"1", "ms/frame", "2", "ms/frame", "ms/frame,1,2,2,2,2,regressed"},
           {"1", "score", "2", "score", "score,1,2,2,2,2,not_compared"}}));
  sandbox box;
  box.write("a.csv", csv_of(before, unit, "01"));
  box.write("b.csv", csv_of(after, other));
  REQUIRE(box.run({"import", "a.csv", "b.csv"}).status == 0);
  const auto rounded = [&](const words& command) {
    box.write("rows.csv", box.run(command).out);
    return box
        .shell(
            R"(awk -F, 'NR > 1 { printf "%s,%d,%d,%.4g,%.4g,%.4g,%s", $4, $5, $6, $7, $8, $9, $10 }' rows.csv)")
        .out;
  };
  CHECK(rounded({"diff", "a.csv", "b.csv", "--format", "csv"}) == row);
  CHECK(rounded({"diff", "1", "2", "--format", "csv"}) == row);
}

TEST_CASE("the newest run says which way a metric is better") {
  sandbox box;
  for (const char* row : {"2026-03-02,lower", "2026-03-03,higher", "2026-03-01,neither"})
    box.import(
        std::string("experiment,target,metric,unit,value,started_at,_better\ne,t,m,score,1,") +
        row);
  CHECK(box.query("SELECT DISTINCT better FROM results") == words{"higher"});
}

TEST_CASE("names that only look alike are pointed out, and none can drive the terminal") {
  sandbox box;
  const std::string header = "experiment,target,metric,unit,value\n";
  box.import(header + "caf\u00E9,Orin,m,us,1\n");
  CHECK_THAT(box.import(header + "cafe\u0301,orin,m,us,1\n").err,
             has_text(R"(targets "Orin" and "orin")") && has_text("the experiments"));
  const std::string reversing{'\xE2', '\x80', '\xAE'};
  box.import(header + "a\u009B2J" + reversing + "b,t,m,us,1\n");
  CHECK_THAT(box.run({"show", "3"}).out, has_text("a 2J b"));
  CHECK_THAT(box.run({"show", "3", "--format", "json"}).out, has_text(R"("a\u009b2J\u202eb")"));
}

}  // namespace
}  // namespace gpusweep::test
