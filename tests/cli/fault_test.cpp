#include <fmt/format.h>
#include <algorithm>
#include <csignal>

#include "support/catch.hpp"
#include "support/sandbox.hpp"

namespace gpusweep::test {
namespace {

TEST_CASE("a plugin's fault costs its own cell, which isn't tried again") {
  struct fault {
    std::string behaviour;
    std::string status;
    std::string detail;
  };
  for (const auto& [behaviour, status, detail] : std::vector<fault>{
           {"crash", "crashed", "killed by SIGABRT; its last output was: about to crash"},
           {"exit", "crashed", "exited with status 7"},
           {"hang", "timeout", "timeout of 3s"},
           {"wrong", "wrong_result", "y[3] is 1, not 2"},
           {"throw", "error", "out of luck"},
           {"nan", "error", "no finite number"},
           {"undeclared", "error", "manifest doesn't declare"},
           {"silent", "error", "no samples"},
           {"garbage", "error", "no message"},
           {"endless_line", "error", "a line over 32 MiB"},
           {"half_record", "crashed", "exited with status 0"}}) {
    CAPTURE(behaviour);
    sandbox box;
    const finished done = box.sweep(
        fmt::format("plugin: scripted\nmeasure: {{rounds: 4, timeout: {}}}\n"
                    "matrix: {{id: [1, 2, 3], include: [{{id: 9, behaviour: {}, from_round: 2}}]}}",
                    behaviour == "hang" ? "3s" : "60s", behaviour));
    CHECK(done.status == 1);
    CHECK(box.query("SELECT status FROM cells WHERE status != 'ok'") == words{status});
    CHECK_THAT(box.query("SELECT detail FROM cells WHERE status != 'ok'").at(0), has_text(detail));
    CHECK(box.query("SELECT rounds FROM results WHERE metric = 'reading'") == words{"4", "4", "4"});
    CHECK(box.number("SELECT count(*) FROM rounds WHERE cell LIKE '%id=9%'") == 0);
    CHECK(box.query("SELECT status FROM runs") == words{"complete"});
    const auto calls = box.calls();
    CHECK(std::ranges::count(calls, 9, &sandbox::call::id) == 2);
    CHECK(std::ranges::none_of(calls, is_running, &sandbox::call::worker));
  }
}

TEST_CASE("an unsupported cell is no finding, and what a plugin prints is only a log") {
  sandbox box;
  CHECK(box.sweep("plugin: scripted\nmatrix: {behaviour: [chatty, unsupported]}", {"--rounds", "2"})
            .status == 0);
  CHECK(box.query("SELECT status, detail FROM cells ORDER BY cell") ==
        words{"ok|NULL", "unsupported|this target lacks it"});
  CHECK(box.query("SELECT value, samples FROM results WHERE metric = 'reading'") ==
        words{"10.0|6"});
  CHECK(box.number("SELECT count(*) FROM attachments WHERE name = 'log' AND CAST(data AS TEXT) "
                   "LIKE '%forged%'") == 2);
}

TEST_CASE("a library that doesn't match its manifest or our ABI is refused before the run") {
  const fs::path built = build_directory() / "tests/plugins";
  const std::string manifest = read(built / "scripted/plugin.yaml");
  for (const auto& [library, text, message] :
       std::vector<std::tuple<std::string, std::string, std::string>>{
           {"scripted/cpu.so", manifest + "method: 2\n", "built with another plugin.yaml"},
           {"future_abi.so", manifest, "built for plugin ABI 99"},
           {"no_entry.so", manifest, "is no gpusweep plugin"},
           {"scripted/plugin.yaml", manifest, "can't load the plugin scripted"}}) {
    sandbox box;
    box.write("gpusweep.yaml", "plugin_paths: mine");
    box.write("mine/plugin.yaml", text);
    fs::copy(built / library, box.path("mine/cpu.so"));
    const finished refused = box.sweep("plugin: scripted\nmatrix: {}");
    CHECK(refused.status == 3);
    CHECK_THAT(refused.err, has_text(message));
    CHECK_FALSE(fs::exists(box.path("gpusweep.db")));
  }
}

pid_t start_slow_run(sandbox& box, std::size_t cells_started) {
  box.write("sweep.yaml",
            "plugin: scripted\nmatrix: {id: [1, 2, 3], sleep: 150ms}\nmeasure: {rounds: 4}");
  const pid_t process = box.start({"run", "sweep.yaml", "--target", "cpu"});
  REQUIRE(eventually([&] { return box.calls().size() >= cells_started; }));
  return process;
}

TEST_CASE("a killed or interrupted run keeps its rounds, and --resume repeats none of them") {
  const int signal = GENERATE(SIGKILL, SIGINT, SIGTERM);
  sandbox box;
  const pid_t process = start_slow_run(box, 5);
  kill(process, signal);
  CHECK(box.finish(process).status == (signal == SIGKILL ? -SIGKILL : 130));
  CHECK(eventually([&] { return !is_running(box.calls().back().worker); }));

  const auto started = static_cast<double>(box.calls().size());
  const double stored = box.number("SELECT count(*) FROM rounds WHERE metric = 'reading'");
  CHECK(stored >= started - 1);
  CHECK(box.query("PRAGMA integrity_check") == words{"ok"});
  CHECK_THAT(box.run({"runs"}).out, has_text("interrupted"));
  CHECK_THAT(box.run({"show", "1"}).out, has_text("10.0 us") && has_text("pending after"));

  fs::remove(box.path("sweep.yaml"));
  CHECK(box.run({"run", "--resume", "latest"}).status == 0);
  CHECK(static_cast<double>(box.calls().size()) == started + 12 - stored);
  CHECK(box.query("SELECT id, status FROM runs") == words{"1|complete"});
  CHECK(box.query("SELECT rounds, samples FROM results WHERE metric = 'reading'") ==
        words{"4|12", "4|12", "4|12"});
}

TEST_CASE("a worker that hangs doesn't outlive a killed orchestrator") {
  sandbox box;
  box.write("sweep.yaml", "plugin: scripted\nmatrix: {behaviour: hang}");
  const pid_t process = box.start({"run", "sweep.yaml", "--target", "cpu"});
  REQUIRE(eventually([&] { return !box.calls().empty(); }));
  const pid_t worker = box.calls().front().worker;
  REQUIRE(is_running(worker));

  const finished refused = box.run({"run", "--resume", "1"});
  CHECK(refused.status == 2);
  CHECK_THAT(refused.err, has_text("still measuring"));

  kill(process, SIGKILL);
  CHECK(box.finish(process).status == -SIGKILL);
  CHECK(eventually([&] { return !is_running(worker); }));
}

TEST_CASE("the option --resume refuses other hardware and other instructions") {
  sandbox box;
  const pid_t process = start_slow_run(box, 1);
  kill(process, SIGINT);
  REQUIRE(box.finish(process).status == 130);
  CHECK(box.run({"run", "--resume", "1", "--rounds", "2"}).status == 2);
  CHECK(box.sweep("plugin: scripted\nmatrix: {}", {"--resume", "1"}).status == 2);

  REQUIRE(box.query("UPDATE _run SET hardware = 'Orin, on another host'").empty());
  const finished refused = box.run({"run", "--resume", "1"});
  CHECK(refused.status == 3);
  CHECK_THAT(refused.err, has_text("began on Orin"));
  CHECK(box.query("SELECT status FROM runs") == words{"interrupted"});
}

}  // namespace
}  // namespace gpusweep::test
