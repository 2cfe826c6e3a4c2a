#include <fmt/format.h>
#include <csignal>
#include <random>

#include "base/text.hpp"
#include "support/catch.hpp"
#include "support/sandbox.hpp"

namespace gpusweep::test {
namespace {

constexpr const char* clean =
    "run,started_at,experiment,target,plugin,grid,elements,round,metric,unit,value\n"
    "one,2024-02-13,sweep,orin,throughput,16 x 512,2^20,1,kernel_time,ms,1.5\n"
    "one,2024-02-13,sweep,orin,throughput,16 x 512,2^20,1,kernel_time,ms,2.5\n"
    "one,2024-02-13,sweep,orin,throughput,16x512,,2,kernel_time,us,4000\n";
constexpr const char* result_row =
    "SELECT label, started_at, source, cell, unit, value, rounds, samples FROM results";

// The rows of every view.
words everything(const sandbox& box, const std::string& file) {
  words rows;
  for (const std::string& view :
       box.query("SELECT name FROM sqlite_master WHERE type = 'view' ORDER BY 1", file)) {
    words part = box.query("SELECT * FROM " + view, file);
    std::ranges::sort(part);
    rows.insert(rows.end(), part.begin(), part.end());
  }
  return rows;
}

TEST_CASE("CSV as people save it gives the clean file's rows, and adds nothing twice") {
  std::string utf16 = "\xFF\xFE";
  for (const char c : replace_all(clean, ",", "\t")) utf16 += {c, '\0'};
  sandbox box;
  for (const std::string& csv :
       {std::string(clean), "\xEF\xBB\xBF" + replace_all(clean, "\n", "\r\n"), utf16,
        replace_all(replace_all(clean, ",", ";"), ".", ","),
        "My \"results, 2024\n\n" + replace_all(clean, "\n", "\n,,,\n\n"),
        replace_all(clean, "started_at,experiment", "Started At, EXPERIMENT"),
        replace_all(clean, "2024-02-13", "13/02/2024"), replace_all(clean, "2^20", "\"1,048,576\""),
        replace_all(clean, "4000", "\"4,000.0\""), std::string(clean)}) {
    CAPTURE(csv);
    REQUIRE(box.import(csv).status == 0);
    CHECK(box.query(result_row) ==
          words{"one|2024-02-13T00:00:00Z|imported|blocks=16 threads=512|us|3000.0|2|3"});
  }
}

TEST_CASE("what is wrong or ambiguous is refused with its line, and nothing is stored") {
  const std::string header = "experiment,target,metric,unit,value,started_at\ne,t,m,us,7,\n";
  const std::vector<std::pair<std::string, std::string>> cases{
      {header + "e,t,m,us,\"1,234\",\n", "data.csv:3: \"1,234\" could be a fraction or thousands"},
      {header + "e,t,m,us,1,01/02/2024\n",
       "data.csv:3: \"01/02/2024\" could have the day or the month first"},
      {header + "e,t,m,us,1,5,\n", "data.csv:3: the row has 7 fields"},
      {header + "e,t,m,us,NaN,\n", "data.csv:3: the value \"NaN\" is not a number"},
      {header + "e,,m,us,1,\n", "data.csv:3: target is empty"},
      {header + "e,t,m,GB/s,1,\n", "data.csv:3: m is in \"GB/s\" here"},
      {header + "e,t,m,us,\"1,\n", "data.csv:3: a quote is never closed"},
      {"experiment,target,value\n", "data.csv:1: the CSV header lacks the columns metric, unit"},
      {replace_all(clean, "16x512", "16y512"), "data.csv:4: \"16y512\" is not a grid"},
      {"{\"benchmarks\": [", "data.csv: parse error"},
      {"[{\"id\": 1}]", "not from `gpusweep export`"}};
  sandbox box;
  box.write("good.csv", clean);
  for (const bool exists : {false, true}) {
    if (exists) box.import(header);
    for (const auto& [csv, message] : cases) {
      box.write("data.csv", csv);
      const finished refused = box.run({"import", "good.csv", "data.csv"});
      CHECK(refused.status == 2);
      CHECK_THAT(refused.err, has_text(message));
    }
    CHECK(fs::exists(box.path("gpusweep.db")) == exists);
  }
  CHECK(box.number("SELECT count(*) FROM runs") == 1);
  CHECK(box.import(cases[0].first, {"--decimal", "comma"}).status == 0);
  CHECK(box.number("SELECT value FROM results WHERE run_id = 2") == Approx((7 + 1.234) / 2));
}

TEST_CASE("a database and a JSON export both import whole") {
  sandbox box;
  box.sweep(
      "plugin: scripted\nmatrix: {behaviour: [fine, chatty, crash, unsupported], slope: 0.25}",
      {"--label", "a"});
  box.import(clean);
  box.sweep("matrix: {elements: 100}", {"--only", "elements=100", "--rounds", "2"});
  REQUIRE(box.run({"export", "-o", "all.json"}).status == 0);
  for (const std::string source : {"all.json", "gpusweep.db"}) {
    const std::string copy = "from-" + source + ".db";
    REQUIRE(box.run({"import", source, source, "--db", copy}).status == 0);
    CHECK(box.run({"export", "--format", "json", "--db", copy}).out == read(box.path("all.json")));
  }
  // In the order of the original's ids, so that the copy gets the same ones.
  box.write("ordered.json", box.run({"export", "1", "2", "3", "--format", "json"}).out);
  REQUIRE(box.run({"import", "ordered.json", "--db", "same-ids.db"}).status == 0);
  CHECK(everything(box, "same-ids.db") == everything(box, "gpusweep.db"));
}

TEST_CASE("a CSV export imports back, and its formulas stay text") {
  sandbox box;
  box.import("experiment,target,metric,unit,value,_param:Device,note\n=cmd(),t,m,us,-1.5,@x,'+1\n");
  box.sweep("plugin: scripted\nmatrix: {slope: 1}");
  const std::string csv = box.run({"export"}).out;
  CHECK_THAT(csv, has_text(",'=cmd(),") && has_text(",'@x,") && has_text(",-1.5,'+1,"));
  REQUIRE(box.import(csv, {"--db", "copy.db"}).status == 0);
  const std::string results =
      "SELECT experiment, cell, metric, value, ci_low, samples FROM results ORDER BY 1, 3";
  CHECK(box.query(results, "copy.db") == box.query(results));
  box.import(csv);
  CHECK(box.number("SELECT count(*) FROM runs") == 2);
}

TEST_CASE("a long file reads the same wherever its pieces end, also from a pipe") {
  std::string csv = "experiment,target,name,metric,unit,value\r\n";
  for (int i = 0; i < 20'000; ++i)
    csv += fmt::format("e,t,\"\U0001F600\"\"\r\n\u00E9\",m,us,{}\r\n", i);
  sandbox box;
  box.write("data.csv", csv);
  box.env["G"] = build_directory() / "gpusweep";
  REQUIRE(box.shell("iconv -f UTF-8 -t UTF-16 data.csv | \"$G\" import /dev/stdin --db piped.db")
              .status == 0);
  REQUIRE(box.run({"import", "data.csv"}).status == 0);
  for (const char* file : {"gpusweep.db", "piped.db"}) {
    CHECK(box.query("SELECT json_extract(params, '$.name'), value, samples FROM results", file) ==
          words{"\U0001F600\"\n\u00E9|9999.5|20000"});
  }
  CHECK_THAT(box.import(csv + "e,t,x,m,us,oops").err, has_text("data.csv:40002: "));
  CHECK_THAT(box.import(csv + std::string(5 << 20, 'x')).err,
             has_text("data.csv:40002: the line is over the limit of 4 MiB"));
}

TEST_CASE("random results survive an export and an import, in either format") {
  std::mt19937 random(GENERATE(1U, 2U, 3U));
  const words names{"plain",     "two words", "=1+1", "a,b",      R"(""quoted"")",
                    "caf\u00E9", "-3",        "x=y",  "</script>"};
  const auto name = [&] { return names[random() % names.size()]; };
  std::string csv = "run,started_at,experiment,target,p,q,round,metric,unit,value\n";
  for (int i = 0; i < 300; ++i) {
    csv += fmt::format("r{},2024-02-13,\"{}\",t,\"{}\",{},{},m,us,{}e{}\n", random() % 3, name(),
                       name(), random() % 2, 1 + random() % 4, 1 + random() % 9999,
                       static_cast<int>(random() % 13) - 6);
  }
  sandbox box;
  REQUIRE(box.import(csv).status == 0);
  const std::string rows =
      "SELECT label, experiment, cell, params, value, rounds, samples FROM results ORDER BY 1, 2, "
      "3";
  for (const std::string file : {"out.csv", "out.json"}) {
    REQUIRE(box.run({"export", "-o", file}).status == 0);
    REQUIRE(box.run({"import", file, "--db", file + ".db"}).status == 0);
    CHECK(box.query(rows, file + ".db") == box.query(rows));
  }
  CHECK(box.number("SELECT sum(samples) FROM results") == 300);
}

TEST_CASE("a run that was merged while unfinished is replaced when it has finished") {
  sandbox box;
  box.write("sweep.yaml", "plugin: scripted\nmatrix: {sleep: 200ms}\nmeasure: {rounds: 5}");
  const pid_t process = box.start({"run", "sweep.yaml", "--target", "cpu"});
  REQUIRE(eventually([&] { return box.calls().size() >= 2; }));
  kill(process, SIGKILL);
  REQUIRE(box.finish(process).status == -SIGKILL);
  box.run({"import", "gpusweep.db", "--db", "all.db"});
  CHECK(box.query("SELECT status FROM runs", "all.db") == words{"interrupted"});
  box.run({"run", "--resume", "1"});
  box.run({"import", "gpusweep.db", "--db", "all.db"});
  CHECK(box.query("SELECT r.status, rounds FROM runs r, latest WHERE metric = 'reading'",
                  "all.db") == words{"complete|5"});
}

TEST_CASE("nvbench files import with the values they hold") {
  SKIP_UNLESS(fs::exists(foreign_data("nvbench")), "no ../shared/data");
  sandbox box;
  const std::string reference = foreign_data("nvbench/test_ref.json").string();
  REQUIRE(box.run({"import", reference, reference}).status == 0);
  CHECK(box.number("SELECT count(*) FROM runs") == 2);
  CHECK(box.query("SELECT status, count(*) FROM cells GROUP BY 1") ==
        words{"ok|88", "unsupported|38"});
  CHECK(
      box.number("SELECT value FROM results WHERE target = 'Quadro GV100' AND cell = 'Duration=0' "
                 "AND metric = 'cold_time_gpu_mean'") == Approx(3.9224058844425625).epsilon(1e-12));
  const finished diffed =
      box.run({"diff", reference, foreign_data("nvbench/test_cmp.json").string()});
  CHECK(diffed.status == 0);
  CHECK_THAT(diffed.out, has_text("inconclusive"));
}

TEST_CASE("Google Benchmark files import with the values they hold") {
  SKIP_UNLESS(fs::exists(foreign_data("google-benchmark")), "no ../shared/data");
  sandbox box;
  for (const char* name : {"test1_run1", "test1_run2", "test3_run0", "test3_run1"}) {
    REQUIRE(
        box.run({"import", foreign_data("google-benchmark").append(name).concat(".json").string()})
            .status == 0);
  }
  const std::string times =
      "SELECT value, rounds FROM results WHERE metric = 'real_time' AND experiment = ";
  CHECK(box.query(times + "'BM_NotBadTimeUnit' AND run_id = 1") == words{"400000.0|1"});
  CHECK(box.query(times + "'BM_2xFaster' ORDER BY run_id") == words{"0.05|1", "0.025|1"});
  CHECK(box.query(times + "'BM_Two' AND run_id = 3") == words{"0.0085|2"});
}

TEST_CASE("prune drops old raw samples, and keeps every result") {
  sandbox box;
  box.import(clean);
  box.sweep("plugin: scripted\nmatrix: {}");
  const std::string figures =
      "SELECT value, samples FROM results UNION ALL SELECT value, round FROM rounds";
  const std::string with_samples = "SELECT DISTINCT run FROM _samples ORDER BY 1";
  const words before = box.query(figures);
  CHECK(box.run({"prune", "--dry-run"}).status == 0);
  CHECK(box.run({"prune", "--keep", "1"}).status == 0);
  CHECK(box.query(with_samples) == words{"1", "2"});
  CHECK(box.run({"prune", "--older-than", "30d"}).status == 0);
  CHECK(box.query(with_samples) == words{"2"});
  CHECK(box.run({"prune", "--keep", "0", "--samples-only"}).status == 0);
  CHECK(box.query(with_samples).empty());
  CHECK(box.number("SELECT count(*) FROM series_values") == 30);
  CHECK(box.run({"prune", "--keep", "0"}).status == 0);
  CHECK(box.number("SELECT count(*) FROM series_values") == 0);
  CHECK(box.query(figures) == before);
}

}  // namespace
}  // namespace gpusweep::test
