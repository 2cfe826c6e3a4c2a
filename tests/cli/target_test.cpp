#include <fmt/format.h>
#include <csignal>

#include "base/system/child_process.hpp"
#include "support/catch.hpp"
#include "support/server.hpp"
#include "support/tegra_trees.hpp"

namespace gpusweep::test {
namespace {

// The scripted plugin, passed off as a GPU's, beside a stand-in for NVML.
struct fake_card : sandbox {
  fake_card() {
    const fs::path scripted = plugins().named("scripted")->directory;
    write("plugins/scripted/plugin.yaml", read(scripted / "plugin.yaml"));
    fs::copy(scripted / "cpu.so", path("plugins/scripted/cuda.so"));
    write("gpusweep.yaml", "plugin_paths: [plugins]\ntargets: {alias: {gpu: 0}}");
    write("sweep.yaml", one_cell);
    env["LD_LIBRARY_PATH"] = build_directory() / "tests/fake_nvml";
  }
};

TEST_CASE("before and after surround a run, and after runs however it ends") {
  sandbox box;
  const auto hooks = [&](const std::string& before, const std::string& after) {
    fs::remove(box.path("calls.log"));
    box.configure(fmt::format(
        "targets: {{cpu: {{before: '{}', after: 'echo after >>calls.log; {}'}}}}", before, after));
  };
  hooks("echo before >calls.log", "");
  CHECK(box.sweep("plugin: scripted\nmatrix: {behaviour: crash}").status == 1);
  const words lines = split(trim(read(box.path("calls.log"))), '\n');
  CHECK(words{lines.front(), std::to_string(lines.size()), lines.back()} ==
        words{"before", "3", "after"});

  hooks("echo no such mode; exit 4", "");
  finished done = box.sweep(one_cell);
  CHECK(done.status == 3);
  CHECK_THAT(done.err, has_text("`before` exited with status 4: no such mode"));
  CHECK(read(box.path("calls.log")) == "after\n");

  hooks("true", "exit 5");
  done = box.sweep(one_cell);
  CHECK(done.status == 3);
  CHECK_THAT(done.err, has_text("`after` exited with status 5"));
  CHECK(box.query("SELECT status FROM runs") == words{"complete", "complete"});

  box.write("sweep.yaml", "plugin: scripted\nmatrix: {behaviour: hang}");
  for (const int signal : {SIGINT, SIGKILL}) {
    hooks("true", "");
    const pid_t process = box.start({"run", "sweep.yaml", "--target", "cpu"});
    REQUIRE(eventually([&] { return !box.calls().empty(); }));
    kill(process, signal);
    CHECK(box.finish(process).status == (signal == SIGINT ? 130 : -SIGKILL));
    CHECK(eventually([&] { return read(box.path("calls.log")).ends_with("after\n"); }));
  }
}

TEST_CASE("one GPU runs one measurement at a time, under any name and in any invocation") {
  fake_card box;
  box.write("first.yaml", "plugin: scripted\nmatrix: {id: 1, sleep: 400ms}\nmeasure: {rounds: 5}");
  const pid_t first = box.start({"run", "first.yaml"});
  REQUIRE(eventually([&] { return !box.calls().empty(); }));
  const finished second = box.run({"run", "sweep.yaml", "--target", "alias", "--db", "other.db"});
  CHECK(box.finish(first).status == 0);
  CHECK(second.status == 0);
  CHECK_THAT(second.err, has_text("waiting for another gpusweep"));
  std::string order;
  for (const auto& call : box.calls()) order += std::to_string(call.id);
  CHECK(order == "1111100");
}

TEST_CASE("a card's energy comes from whole steps of its counter, with a warning about company") {
  fake_card box;
  box.env["FAKE_NVML_PROCESSES"] = "2";
  box.write("sweep.yaml", "plugin: scripted\nmatrix: {}\nmeasure: {rounds: 5, energy: true}");
  const finished done = box.run({"run", "sweep.yaml"});
  CHECK(done.status == 0);
  CHECK_THAT(done.err, has_text("another process is using the GPU, and `energy` includes"));
  CHECK(box.number("SELECT value FROM results WHERE metric = 'power'") == Approx(250).epsilon(0.1));
  CHECK(box.number("SELECT value FROM results WHERE metric = 'energy'") > 0.9 * 250 * 2);
  CHECK(box.query("SELECT value FROM environment WHERE key = 'energy_rails'") ==
        words{"the whole card"});
}

TEST_CASE("NVML's readings are stored with each round, and a throttled round is marked and kept") {
  fake_card box;
  box.env["FAKE_NVML_REASONS"] = "0x40";
  box.env["FAKE_NVML_PROCESSES"] = "2";
  const finished done = box.run({"run", "sweep.yaml"});
  CHECK(done.status == 0);
  CHECK_THAT(done.err, has_text("warning: 2 other processes are using the GPU"));
  CHECK_THAT(done.out, has_text("throttled (thermal)"));
  CHECK(box.query("SELECT round, sm_clock_mhz, memory_clock_mhz, temperature_c, power_w, "
                  "power_mode FROM telemetry") ==
        words{"1|345.0|2619.0|41.0|NULL|700W", "2|345.0|2619.0|41.0|NULL|700W"});
  CHECK(box.query("SELECT value, throttle FROM rounds WHERE metric = 'reading'") ==
        words(2, "10.0|thermal"));
  CHECK(box.query("SELECT key, value FROM environment WHERE key IN ('sm_clock_mhz', 'spoilers', "
                  "'throttled_rounds') ORDER BY 1") ==
        words{"sm_clock_mhz|345", "spoilers|process, heat", "throttled_rounds|2"});

  REQUIRE(box.run({"export", "-o", "all.json"}).status == 0);
  REQUIRE(box.run({"import", "all.json", "--db", "copy.db"}).status == 0);
  CHECK(box.query("SELECT * FROM telemetry", "copy.db") == box.query("SELECT * FROM telemetry"));
}

TEST_CASE("targets names each timing_hazard with its fix") {
  fake_card box;
  box.env["FAKE_NVML_PROCESSES"] = "1";
  CHECK_THAT(box.run({"targets"}).out,
             has_text("idles at 345 of 1980 MHz. Fix: sudo nvidia-smi -i 0 --lock-gpu-clocks") &&
                 has_text("another process is using the GPU"));
  write_tx2(box, "tx2");
  box.env["GPUSWEEP_SYSROOT"] = box.path("tx2");
  const finished probed = box.run({"targets", "cpu", "--format", "json"});
  CHECK(probed.status == 0);
  CHECK_THAT(probed.out, has_text(R"("fix":"sudo jetson_clocks")") && has_text(R"("quill")"));
}

TEST_CASE("a run never mixes two power modes") {
  sandbox box;
  write_tx2(box, "tx2");
  box.env["GPUSWEEP_SYSROOT"] = box.path("tx2");
  box.write("sweep.yaml", "plugin: scripted\nmatrix: {sleep: 300ms}\nmeasure: {rounds: 8}");
  const pid_t process = box.start({"run", "sweep.yaml", "--target", "cpu"});
  REQUIRE(eventually([&] { return box.calls().size() >= 2; }));
  box.write("tx2/var/lib/nvpmodel/status", "pmode:0000");
  CHECK_THAT(box.finish(process).err,
             has_text("began in power mode 2, but the target is now in 0"));
  CHECK(box.run({"run", "--resume", "1"}).status == 3);

  box.write("tx2/var/lib/nvpmodel/status", "pmode:0002");
  CHECK(box.run({"run", "--resume", "1"}).status == 0);
  CHECK(box.query("SELECT power_mode, count(*) FROM telemetry GROUP BY 1") == words{"2|8"});
  CHECK(box.query("SELECT DISTINCT power_mode FROM results") == words{"2"});
}

TEST_CASE("an agent whose connection goes silent cleans up by itself") {
  const sandbox box;
  child_process agent({build_directory() / "lib/gpusweep/gpusweep-agent"},
                      {{"MARK", box.path("ran")}});
  agent.write("after\ttouch \"$MARK\"\npatience\t1\n");
  const auto ending = agent.wait(after(std::chrono::seconds(30)));
  CHECK((ending && ending->succeeded()));
  CHECK(fs::exists(box.path("ran")));
}

TEST_CASE("a target refuses another power mode than its own, and no cell is given a power") {
  sandbox box;
  write_tx2(box, "tx2");
  box.env["GPUSWEEP_SYSROOT"] = box.path("tx2");
  box.configure(
      "targets: {low: {backend: cpu, power_mode: 1}, high: {backend: cpu, power_mode: 0002}}");
  box.write("sweep.yaml", one_cell);
  CHECK_THAT(box.run({"run", "sweep.yaml", "--target", "low"}).err,
             has_text("must be in power mode 1, but is in 2"));
  CHECK(box.calls().empty());
  CHECK(box.run({"run", "sweep.yaml", "--target", "high"}).status == 0);
  CHECK(box.query("SELECT DISTINCT power_w FROM telemetry") == words{"NULL"});
  CHECK(box.query("SELECT value FROM environment WHERE key = 'power_w'") == words{"2.45"});
}

}  // namespace

}  // namespace gpusweep::test
