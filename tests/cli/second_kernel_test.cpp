#include <csignal>

#include "support/catch.hpp"
#include "support/sandbox.hpp"

namespace gpusweep::test {
namespace {

TEST_CASE("a second kernel gets its own axes, the file's parameters and its definition") {
  sandbox box;
  REQUIRE(box.sweep("plugin: pairing\nmatrix: {kernel: spin, duration: 5us, threads: 32, "
                    "other_duration: 3us}\nmeasure: {rounds: 4}")
              .status == 0);
  CHECK_THAT(read(box.path("second.log")),
             has_text("duration=3000\n") && has_text("threads=256\n") && has_text("own=0"));
  CHECK(box.number("SELECT value FROM results WHERE metric = 'late'") == 25);

  box.write("k.cu", "__global__ void k(int n) {}");
  const finished done = box.sweep(
      "plugin: pairing\nkernels: {k: {source: k.cu, parameters: {n: 1}, extent: n, args: "
      "[{name: n, type: int, value: n}]}}\nmatrix: {other: [copy, k], n: [7]}\nmeasure: {rounds: "
      "1}",
      {"--only", "other=k"});
  INFO(done.err);
  REQUIRE(done.status == 0);
  CHECK_THAT(read(box.path("second.log")),
             has_text("kernel=k\n") && has_text("kernel.n=7\n") && has_text("own=1"));
  CHECK_THAT(box.run({"plan", "sweep.yaml", "--format", "csv"}).out,
             has_text(",other=copy,") && has_text(",n=7 other=k,"));
}

TEST_CASE("a second worker's failure is its cell's") {
  sandbox box;
  CHECK(box.sweep("plugin: pairing\nmatrix: {fate: [crash, wrong]}").status == 1);
  CHECK(box.query("SELECT status, detail FROM cells ORDER BY cell") ==
        words{"error|its process died", "wrong_result|y[3] is 1, not 2"});
}

TEST_CASE("a second worker doesn't outlive the first, even after kill -9") {
  sandbox box;
  box.write("sweep.yaml", "plugin: pairing\nmatrix: {fate: hang}");
  const pid_t process = box.start({"run", "sweep.yaml", "--target", "cpu"});
  REQUIRE(eventually([&] {
    return fs::exists(box.path("second.pid")) && read(box.path("second.pid")).ends_with('\n');
  }));
  const pid_t second = std::stoi(read(box.path("second.pid")));
  const pid_t first = std::stoi(box.shell("ps -o ppid= -p " + std::to_string(second)).out);
  // With the agent stopped, nobody else can end it.
  const pid_t agent = std::stoi(box.shell("ps -o ppid= -p " + std::to_string(first)).out);
  kill(agent, SIGSTOP);
  kill(first, SIGKILL);
  CHECK(eventually([&] { return !is_running(second); }));
  kill(agent, SIGCONT);
  CHECK(box.finish(process).status == 1);
}

}  // namespace
}  // namespace gpusweep::test
