// Energy and counters as a user meets them without a GPU. The sensors' readings are made up.
#include <fmt/format.h>

#include "support/catch.hpp"
#include "support/sandbox.hpp"
#include "support/tegra_trees.hpp"

namespace gpusweep::test {
namespace {

finished sweep_with(sandbox& box, const std::string& measure,
                    const std::string& axes = "duration: 1ms") {
  return box.sweep("matrix: {kernel: spin, " + axes + "}\nmeasure: {rounds: 1, " + measure + "}");
}

words facts_of_energy(const sandbox& box) {
  return box.query(
      "SELECT value FROM environment WHERE key IN ('energy_rails', 'idle_power_w') ORDER BY key");
}

void add_rail(const sandbox& box, int channel, const std::string& name, int milliamperes) {
  const std::string monitor = "board/sys/class/hwmon/hwmon4/";
  const std::string number = std::to_string(channel);
  box.write(monitor + "in" + number + "_label", name + "\n");
  box.write(monitor + "in" + number + "_input", "5000\n");
  box.write(monitor + "curr" + number + "_input", std::to_string(milliamperes) + "\n");
}

TEST_CASE("energy covers each of a board's rails once, and the run names them") {
  sandbox box;
  box.env["GPUSWEEP_SYSROOT"] = box.path("board");
  words wanted;
  SECTION("a TX2's driver") {
    write_tx2(box, "board");
    wanted = {"VDD_SYS_SOC + VDD_SYS_GPU", "3.15"};
  }
  SECTION("a rail that another includes") {
    write_orin(box, "board");
    add_rail(box, 1, "VIN_SYS_5V0", 1000);
    add_rail(box, 2, "VDDQ_VDD2_1V8AO", 100);
    box.write("board/sys/class/hwmon/hwmon4/in7_label", "sum of shunt voltages\n");
    wanted = {"VDD_GPU_SOC + VIN_SYS_5V0", "9.8"};
  }
  SECTION("the module's input") {
    write_orin(box, "board");
    add_rail(box, 1, "VDD_IN", 1500);
    wanted = {"VDD_IN", "7.5"};
  }
  REQUIRE(sweep_with(box, "energy: true").status == 0);
  CHECK(facts_of_energy(box) == wanted);
  const double watts = std::stod(wanted[1]);
  CHECK(box.number("SELECT value FROM results WHERE metric = 'power' AND unit = 'W'") ==
        Approx(watts));
  // A run takes 1 ms, and longer on a busy machine.
  const double millijoules =
      box.number("SELECT value FROM results WHERE metric = 'energy' AND unit = 'mJ'");
  CHECK(millijoules >= watts);
  CHECK(millijoules < 100 * watts);
}

TEST_CASE("a program has the energy of one execution, and claims may name it") {
  sandbox box;
  box.env["GPUSWEEP_SYSROOT"] = box.path("board");
  add_rail(box, 1, "VDD_IN", 2000);
  CHECK(box.sweep(R"(plugin: command
command: {run: [sleep, "0.05"]}
measure: {rounds: 1, energy: true, margin: {energy: 3%}}
expect: [{claim: It is frugal, metric: energy, above: 500 mJ}])")
            .status == 0);
  CHECK(box.number("SELECT value FROM results WHERE metric = 'energy'") >= 10 * 50);
}

TEST_CASE("an instrument that can't be had says why once, and the timings are stored") {
  sandbox box;
  box.env["GPUSWEEP_SYSROOT"] = box.path("board");
  std::string measure = "energy: true";
  std::string axes = "duration: [1ms, 2ms]";
  std::string message;
  SECTION("no sensor") {
    message = "warning: no energy: the target has no sensor";
  }
  SECTION("a sensor that only root may read") {
    add_rail(box, 1, "VDD_IN", 1);
    box.write("board/sys/class/hwmon/hwmon4/curr1_input", "");
    message =
        "warning: no energy: the board's power rails can't be read; on some boards only root may";
  }
  SECTION("work between the runs") {
    add_rail(box, 1, "VDD_IN", 1);
    axes += ", cache: cold";
    message = "set `cache: warm`";
  }
  SECTION("counters on a CPU") {
    measure = "counters: true";
    message = "warning: no counters: they are a GPU's";
  }
  SECTION("a misspelt counter") {
    measure = "counters: [bank_conflict]";
    message = R"(the unknown counter "bank_conflict" is left out; did you mean "bank_conflicts"?)";
  }
  const finished ran = sweep_with(box, measure, axes);
  CHECK(ran.status == 0);
  CHECK_THAT(ran.err, has_text(message));
  CHECK(ran.err.find(message) == ran.err.rfind(message));
  CHECK(box.query("SELECT DISTINCT metric FROM results ORDER BY 1") ==
        words{"kernel_time", "total_time"});
}

TEST_CASE(
    "an instrument's metric exists only where it is asked for, and takes no name of the user's") {
  sandbox box;
  const auto plan = [&](const std::string& yaml) {
    box.write("a.yaml", yaml);
    return box.run({"plan", "a.yaml"});
  };
  const std::string claim = "matrix: {}\nexpect: [{claim: c, metric: l2_hit_rate, above: 1%}]\n";
  CHECK_THAT(plan(claim).err, has_text("unknown metric \"l2_hit_rate\""));
  CHECK(plan(claim + "measure: {counters: true}").status == 0);
  CHECK(plan(claim + "measure: {counters: L2-hit-rate}").status == 0);
  CHECK(plan(claim + "measure: {counters: [smsp__inst_executed.sum]}").status == 2);
  CHECK_THAT(plan("plugin: command\ncommand: {run: [a], metrics: {power: {pattern: '(1)'}}}\n"
                  "measure: {energy: true}")
                 .err,
             has_text("a.yaml:3:19: this gives the metric power"));
}

TEST_CASE("a regression is shown once, with the counters that moved") {
  sandbox box;
  const auto store = [&](double time, double sectors, double conflicts) {
    std::string csv = "experiment,target,round,metric,unit,value,size\n";
    for (int round = 1; round <= 5; ++round) {
      for (const char* metric : {"kernel_time", "batch_time"})
        csv += fmt::format("e,t,{},{},us,{},1\n", round, metric, time + round / 100.0);
    }
    csv += fmt::format("e,t,1,sectors_per_request,count,{},1\ne,t,1,bank_conflicts,count,{},1\n",
                       sectors, conflicts);
    box.write(fmt::format("{}.csv", time), csv);
  };
  store(10, 4, 14000);
  store(30, 32, 19000);
  const finished shown = box.run({"diff", "10.csv", "30.csv"});
  CHECK(shown.status == 1);
  CHECK_THAT(shown.out, has_text("also kernel_time 2.99x; with it: sectors_per_request 4 to 32\n"));
  CHECK(shown.out.find("\nregressed") == shown.out.rfind("\nregressed"));
  CHECK_THAT(shown.out, has_text("2 regressed, 1 changed, 1 equivalent"));
}

TEST_CASE("launch takes one cell, and stores nothing") {
  sandbox box;
  box.write("a.yaml", "matrix: {kernel: copy, elements: [64, 128]}");
  const finished refused = box.run({"launch", "a.yaml"});
  CHECK(refused.status == 2);
  CHECK_THAT(refused.err, has_text("that is 2 cells; choose one with --only"));
  const finished ran = box.run({"launch", "a.yaml", "--only", "elements=64", "--target", "cpu"});
  CHECK(ran.status == 0);
  CHECK_THAT(ran.err, has_text("a, elements=64 kernel=copy: launched"));
  CHECK(!fs::exists(box.path("gpusweep.db")));
}

}  // namespace
}  // namespace gpusweep::test
