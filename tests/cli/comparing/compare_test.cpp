#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "base/text.hpp"
#include "support/catch.hpp"
#include "support/sandbox.hpp"

namespace gpusweep::test {
namespace {

constexpr const char* sloping_cells =
    "plugin: scripted\nmatrix: {level: [100, 200], slope: 0.1}\nmeasure: {rounds: 4}";

words lines_of(const finished& done) {
  words lines = split(trim(done.out), '\n');
  lines.erase(lines.begin());
  return lines;
}

TEST_CASE("diff leads with the environment, and exits 1 on a regression or a broken cell") {
  sandbox box;
  box.sweep(sloping_cells);
  box.sweep(sloping_cells);
  CHECK(box.run({"diff", "latest~1", "latest"}).status == 0);

  box.env["SCRIPTED_FACTOR"] = "1.5";
  box.env["CUDA_TUNING"] = "new";
  box.sweep(sloping_cells);
  const finished slower = box.run({"diff", "2", "3", "--format", "markdown"});
  CHECK(slower.status == 1);
  CHECK(slower.out.find("CUDA_TUNING") < slower.out.find("| regressed"));
  CHECK_THAT(slower.out, has_text("+50.0%") && has_text("2 regressed"));
  const auto worst =
      nlohmann::json::parse(box.run({"diff", "2", "3", "--format", "json"}).out).at(0);
  CHECK(worst["verdict"] == "regressed");
  CHECK(worst["ratio"].get<double>() == Approx(1.5));
  CHECK(box.run({"diff", "3", "2"}).status == 0);
  CHECK(box.run({"diff", "2", "3", "--margin", "60%"}).status == 0);

  box.env["SCRIPTED_BEHAVIOUR"] = "wrong";
  box.sweep(sloping_cells, {"--only", "level=100"});
  const finished broken = box.run({"diff", "3", "4"});
  CHECK(broken.status == 1);
  CHECK_THAT(broken.out, has_text("y[3] is 1") && has_text("1 broken, 1 removed"));
  CHECK_THAT(box.run({"diff", "4", "3"}).out, has_text("1 fixed, 1 added"));
}

TEST_CASE("diff compares files, and two values of an axis, without a database") {
  sandbox box;
  std::string csv = "experiment,target,plugin,kernel,intensity,memory,round,metric,unit,value\n";
  for (int round = 1; round <= 4; ++round) {
    csv += fmt::format(
        "e,t,throughput,copy,,pinned,{0},kernel_time,us,{0}0\n"
        "e,t,throughput,fma,8,pinned,{0},kernel_time,us,{1}\n"
        "e,t,throughput,fma,8,device,{0},kernel_time,us,1\n",
        round, round * 11);
  }
  box.write("a.csv", csv);
  box.write("b.csv", replace_all(csv, "e,t,", "e,u,"));
  const words rows = lines_of(
      box.run({"diff", "a.csv", "--between", "kernel=copy", "kernel=FMA", "--format", "csv"}));
  REQUIRE(rows.size() == 1);
  // The fourth root of 10 * 20 * 30 * 40, and a tenth more.
  CHECK_THAT(rows[0], has_text("e,intensity=8 memory=pinned,kernel_time,us,22.13363") &&
                          has_text(",24.34700") && has_text(",1.1,") && has_text("regressed"));
  CHECK(box.run({"diff", "a.csv", "--between", "kernel=copy", "kernel=spin"}).status == 2);
  CHECK(box.run({"diff", "a.csv", "b.csv"}).status == 0);
  CHECK_FALSE(fs::exists(box.path("gpusweep.db")));
}

TEST_CASE("compare gives ratios to the first target, and says why a gap is empty") {
  sandbox box;
  box.sweep(
      "plugin: scripted\nmatrix: {behaviour: [fine, crash, unsupported]}\nmeasure: {rounds: 1}");
  box.import(
      "experiment,target,device,plugin,behaviour,metric,unit,value,started_at\n"
      "sweep,orin,Orin NX,scripted,fine,reading,us,40,2024-01-02\n"
      "sweep,orin,Orin AGX,scripted,fine,reading,us,99,2024-01-01\n");
  const finished compared = box.run({"compare", "cpu", "orin"});
  CHECK_THAT(compared.out, has_text("40.0 us (4.00x)") && has_text("failed: crashed") &&
                               has_text("unsupported") && has_text("never run") &&
                               has_text("2024-01-02"));
  CHECK_THAT(compared.err, has_text("orin has covered different hardware: Orin AGX; Orin NX"));
  CHECK_THAT(box.run({"compare", "orn"}).err, has_text(R"(did you mean "orin")"));
}

TEST_CASE("history names the run, the commit and the cause of each change") {
  std::string csv =
      "run,started_at,experiment,target,size,metric,unit,value,_git_commit,_power_mode\n";
  // Newest first, so that ids run against time.
  for (int night = 30; night >= 1; --night) {
    const double value = (night >= 12 ? 120 : 100) * (night >= 28 ? 2 : 1) + night % 3 * 0.1;
    csv += fmt::format(
        "n{0},2024-01-{0:02},e,t,1,time,us,{1},c0ffe{0},{2}\nn{0},2024-01-{0:02},e,t,2,time,us,5,,"
        "\n",
        night, value, night >= 28 ? "7W" : "15W");
  }
  sandbox box;
  REQUIRE(box.import(csv).status == 0);
  const words changes = lines_of(box.run({"history", "--changes", "--format", "csv"}));
  REQUIRE(changes.size() == 2);
  CHECK_THAT(changes[0],
             has_text("e,t,size=1,time,19,n12,2024-01-12T00:00:00Z,c0ffe12,us,100.1,120.1,1.19"));
  CHECK_THAT(changes[1], has_text(",n28,") && has_text("power mode 15W to 7W"));
  CHECK_THAT(box.run({"history"}).out,
             has_text("\u2581\u2582") && has_text("\u2588") && has_text("c0ffe12"));
  CHECK(lines_of(box.run({"history", "--only", "size=2^1", "--format", "csv"})).size() == 30);
}

// The rows, which must be the same from `sql --saved` and from the stock shell.
words saved(sandbox& box, const std::string& name) {
  const fs::path file = source_directory() / "db/queries" / (name + ".sql");
  words rows = split(trim(box.shell("sqlite3 gpusweep.db < '" + file.string() + "'").out), '\n');
  words ours = lines_of(box.run({"sql", "--saved", name, "--format", "csv"}));
  for (std::string& row : rows)
    row = replace_all(replace_all(row.append("|"), ".0|", "|"), "|", ",");
  for (std::string& row : ours) row += ",";
  CHECK(rows == ours);
  return rows;
}

TEST_CASE("the saved queries on the latest results give known answers") {
  sandbox box;
  box.import(
      "experiment,target,plugin,grid,memory,metric,unit,value\n"
      "m,tk1,throughput,,pinned,total_time,us,800\nm,tk1,throughput,,zero_copy,total_time,us,900\n"
      "m,lab-tx2,throughput,,pinned,total_time,us,300\n"
      "m,orin,throughput,,pinned,total_time,us,100\nm,orin,throughput,,zero_copy,total_time,us,60\n"
      "m,orin-15w,throughput,,device,total_time,us,1\n"
      "g,card,throughput,1x32,,kernel_time,us,50\ng,card,throughput,16x512,,kernel_time,us,7\n"
      "g,card,throughput,,,kernel_time,us,9\n");
  box.import(
      "experiment,target,dispatch,poll,blocks,metric,unit,value\n"
      "p,card,,,16,round_trip,us,9\np,card,persistent,,16,round_trip,us,3\n"
      "p,card,persistent,per_block,16,round_trip,us,45\n");
  CHECK(saved(box, "side_by_side") == words{"m,memory=pinned,total_time,us,800,300,100,8,3,",
                                            "m,memory=zero_copy,total_time,us,900,,60,15,,"});
  CHECK(saved(box, "best_memory") == words{"lab-tx2,,m,default,pinned,300,1,",
                                           "orin,,m,default,zero_copy,60,2,",
                                           "tk1,,m,default,pinned,800,2,"});
  CHECK(saved(box, "best_grid") == words{"card,g,vector_add,default,16x512,7,3,"});
  CHECK(saved(box, "persistent_vs_launch") ==
        words{"card,p,blocks=16 dispatch=persistent,9,3,3,",
              "card,p,blocks=16 dispatch=persistent poll=per_block,9,45,0.2,"});
}

TEST_CASE("the saved queries over time give known answers") {
  sandbox box;
  box.import(
      "started_at,experiment,target,n,metric,unit,value\n2024-01-01,e,t,1,m,us,1\n"
      "2024-01-10,e,t,1,m,us,10\n2024-01-10,e,t,2,m,us,10\n2024-01-15,e,t,1,m,us,12\n2024-01-15,e,"
      "t,2,m,us,5\n");
  CHECK(saved(box, "movers") == words{"t,e,n=2,m,us,10,5,0.5,", "t,e,n=1,m,us,10,12,1.2,"});

  box.env["CUDA_TUNING"] = "old";
  box.sweep("plugin: scripted\nmatrix: {behaviour: [fine, unsupported]}", {"--rounds", "1"});
  box.env["CUDA_TUNING"] = "new";
  box.sweep("plugin: scripted\nmatrix: {behaviour: [fine, throw]}", {"--rounds", "1"});
  CHECK_THAT(join(saved(box, "failed_cells"), "\n"),
             has_text(",sweep,behaviour=throw,error,out of luck,5,") && !has_text("\n"));
  CHECK_THAT(join(saved(box, "environment_changes"), "\n"),
             has_text(",CUDA_TUNING,old,new,") && !has_text("\n"));
}

}  // namespace
}  // namespace gpusweep::test
