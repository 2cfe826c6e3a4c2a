#include "agent/sensors.hpp"
#include "support/catch.hpp"
#include "support/power_rails.hpp"
#include "support/tegra_trees.hpp"

namespace gpusweep::test {
namespace {

using agent::facts;

std::vector<std::string> kinds_of(const std::vector<agent::timing_hazard>& all) {
  std::vector<std::string> kinds(all.size());
  std::ranges::transform(all, kinds.begin(), &agent::timing_hazard::kind);
  return kinds;
}

TEST_CASE("a TK1's clocks are read from debugfs") {
  const temporary_directory tree;
  write_tk1(tree, "[tk1]");
  const auto board = agent::open_tegra_sensors(tree.path("[tk1]"));
  CHECK(board->identity() == facts{{"board", "NVIDIA Tegra124 PM375"}, {"l4t", "21.8.0"}});
  CHECK(board->read() ==
        facts{{"sm_clock_mhz", "852"}, {"memory_clock_mhz", "924"}, {"temperature_c", "44.5"}});
  CHECK_THAT(board->hazards().at(0).fix, has_text("override.gbus"));
}

TEST_CASE("a TX2's power is its GPU's rail, and its PMIC is no temperature") {
  const temporary_directory tree;
  write_tx2(tree, "tx2");
  const auto board = agent::open_tegra_sensors(tree.path("tx2"));
  CHECK(board->read() == facts{{"sm_clock_mhz", "1122"},
                               {"memory_clock_mhz", "1600"},
                               {"temperature_c", "39.5"},
                               {"power_w", "2.45"},
                               {"power_mode", "2"}});
  REQUIRE(board->hazards().size() == 1);
  CHECK(board->hazards().front().fix == "sudo jetson_clocks");
}

TEST_CASE("an Orin's power is volts times amperes, and only a cap on its clock is throttling") {
  const temporary_directory tree;
  write_orin(tree, "orin");
  const auto board = agent::open_tegra_sensors(tree.path("orin"));
  CHECK(board->read() == facts{{"sm_clock_mhz", "1300.5"},
                               {"temperature_c", "51"},
                               {"power_w", "4.8"},
                               {"power_mode", "0"}});
  CHECK(board->hazards().empty());

  tree.write("orin/sys/class/thermal/cooling_device1/cur_state", "1\n");
  tree.write("orin/sys/devices/gpu.0/load", "730\n");
  CHECK(board->read().at("throttle") == "thermal");
  CHECK(kinds_of(board->hazards()) == std::vector<std::string>{"process", "heat"});
}

TEST_CASE("a monitor's averaging time is read from each generation of its driver") {
  const temporary_directory tree;
  const auto averaging_ms = [&](const char* board) {
    return sdk::power_rails(tree.path(board)).at(0).averaging_ms;
  };
  write_orin(tree, "orin");
  tree.write("orin/sys/class/hwmon/hwmon3/samples", "512\n");
  tree.write("orin/sys/class/hwmon/hwmon3/update_interval", "430\n");
  CHECK(averaging_ms("orin") == 430);
  tree.write("orin/sys/class/hwmon/hwmon3/update_interval", "1\n");
  CHECK(averaging_ms("orin") == 512);

  // Three channels, 512 samples, and two conversions of 140 us.
  write_tx2(tree, "tx2");
  tree.write("tx2/sys/bus/i2c/drivers/ina3221x/0-0040/of_node/ti,continuous-config",
             std::string("\0\0\x7c\x07", 4));
  CHECK(averaging_ms("tx2") == Approx(430.08));
}

TEST_CASE("another machine is no Jetson, and its CPU's governor is checked") {
  const temporary_directory tree;
  CHECK(agent::open_tegra_sensors(tree.path()) == nullptr);
  const std::string core = "sys/devices/system/cpu/cpu0/cpufreq/";
  tree.write(core + "scaling_min_freq", "800000\n");
  tree.write(core + "scaling_max_freq", "3000000\n");
  tree.write(core + "scaling_governor", "schedutil\n");
  CHECK_THAT(agent::cpu_hazards(tree.path()).at(0).problem, has_text("schedutil"));
  tree.write(core + "scaling_governor", "performance\n");
  CHECK(agent::cpu_hazards(tree.path()).empty());
}

TEST_CASE("a Nano's and a Thor's clocks are read") {
  const auto [chip, gpu, memory] =
      GENERATE(Catch::Generators::table<std::string, std::string, std::string>(
          {{"tegra210", "57000000.gpu", "kernel/debug/clk/override.emc/clk_rate"},
           {"tegra264", "gpu-gpc-0", "class/devfreq/bwmgr/cur_freq"}}));
  const temporary_directory tree;
  write_device_tree(tree, "board", "Jetson", chip);
  tree.write("board/sys/class/devfreq/" + gpu + "/cur_freq", "921600000\n");
  tree.write("board/sys/" + memory, "1600000000\n");
  CHECK(agent::open_tegra_sensors(tree.path("board"))->read() ==
        facts{{"sm_clock_mhz", "921.6"}, {"memory_clock_mhz", "1600"}});
}

TEST_CASE("an Orin was throttled if its count of over-current events has risen") {
  const temporary_directory tree;
  write_orin(tree, "orin");
  tree.write("orin/sys/class/hwmon/hwmon1/oc3_event_cnt", "7\n");
  const auto board = agent::open_tegra_sensors(tree.path("orin"));
  CHECK_FALSE(board->read().contains("throttle"));
  tree.write("orin/sys/class/hwmon/hwmon1/oc3_event_cnt", "8\n");
  CHECK(board->read().at("throttle") == "power");
  CHECK_FALSE(board->read().contains("throttle"));
}

}  // namespace

}  // namespace gpusweep::test
