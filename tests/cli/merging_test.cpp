// Imports that meet what is already stored.
#include "support/catch.hpp"
#include "support/sandbox.hpp"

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
           {"1", "score", "2", "score", "score,1,2,2,2,2,changed"}}));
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
