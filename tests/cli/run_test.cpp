#include <fmt/format.h>

#include <algorithm>

#include "base/system/host.hpp"
#include "support/catch.hpp"
#include "support/sandbox.hpp"

namespace gpusweep::test {
namespace {

TEST_CASE("a run fills the views with values worked out by hand") {
  sandbox box;
  box.env["CUDA_SOMETHING"] = "on";
  const std::string yaml = "name: demo\nplugin: scripted\nmatrix: {level: 100, slope: 2}\n";
  const finished done = box.sweep(yaml, {"--label", "first", "--seed", "5"});
  REQUIRE(done.status == 0);
  CHECK(done.err.find('\033') == std::string::npos);
  CHECK(box.query("SELECT id, label, target, status, kind, source, seed, length(uuid) FROM runs") ==
        words{"1|first|" + host_name() + "-cpu|complete|full|measured|5|36"});
  // Rounds read 100, 102 ... 118, with three samples each.
  CHECK(box.query("SELECT experiment, plugin, method, cell, unit, value, ci_low, ci_high, p99, "
                  "rounds, samples "
                  "FROM results WHERE metric = 'reading'") ==
        words{"demo|scripted|1|level=100 slope=2|us|109.0|102.0|116.0|NULL|10|30"});
  CHECK(box.number("SELECT value FROM rounds WHERE metric = 'reading' AND round = 3") == 104);
  CHECK(box.query("SELECT value FROM series_values WHERE round = 1 ORDER BY position") ==
        words{"3.0", "1.0", "2.0"});
  CHECK(box.query("SELECT value FROM environment WHERE key = 'CUDA_SOMETHING'") == words{"on"});
  CHECK(box.query("SELECT text FROM experiments") == words{yaml});
  CHECK(box.number("SELECT abs(julianday(started_at) - julianday('now')) * 86400 FROM runs") < 600);
}

TEST_CASE("every kernel runs on the CPU, and GPU-only cells are unsupported there") {
  sandbox box;
  REQUIRE(box.sweep(R"(
matrix:
  kernel: [empty, write_index, spin, copy, vector_add, matrix_add, fma, reduce_tree, reduce_in_place,
           reduce_serial, stencil, matmul]
  elements: 4096
  include: [{kernel: copy, memory: pinned}, {kernel: copy, grid: 1x32}, {kernel: copy, streams: 2}]
measure: {rounds: 2}
)")
              .status == 0);
  CHECK(box.query("SELECT status, count(*) FROM cells GROUP BY 1") ==
        words{"ok|12", "unsupported|3"});
  CHECK(box.number("SELECT value FROM results WHERE kernel = 'spin' AND metric = 'kernel_time'") >=
        10);
  CHECK(box.query("SELECT grid, blocks, threads, memory, streams, elements + 1 FROM results "
                  "WHERE kernel = 'copy' AND metric = 'bandwidth'") ==
        words{"autox256|auto|256|device|1|4097"});
  CHECK(
      box.query(
          "SELECT status, value FROM latest WHERE memory = 'pinned' AND metric = 'kernel_time'") ==
      words{"unsupported|NULL"});
}

TEST_CASE("each round has a fresh, pinned worker and an order that the seed decides") {
  const auto order_with = [](const std::string& seed) {
    sandbox box;
    box.sweep("plugin: scripted\nmatrix: {id: {from: 1, to: 8, step: 1}}",
              {"--rounds", "3", "--seed", seed});
    CHECK(box.number("SELECT count(DISTINCT value) FROM rounds WHERE metric = 'pid'") == 3);
    CHECK(box.number("SELECT max(value) FROM rounds WHERE metric = 'cores'") == 1);
    std::vector<std::vector<int>> rounds(3);
    for (const auto& call : box.calls())
      rounds.at(static_cast<std::size_t>(call.round - 1)).push_back(call.id);
    return rounds;
  };
  const auto order = order_with("1");
  CHECK(order == order_with("1"));
  CHECK(order != order_with("2"));
  CHECK(order[0] != order[1]);
  CHECK(std::ranges::is_permutation(order[2], std::vector{1, 2, 3, 4, 5, 6, 7, 8}));
}

TEST_CASE("cells that differ in a process-wide parameter don't share a worker") {
  sandbox box;
  box.sweep("plugin: scripted\nmatrix: {id: [1, 2, 3], group: [0, 1]}", {"--rounds", "1"});
  CHECK(box.query("SELECT count(DISTINCT cell LIKE '%group%'), count(*) FROM rounds "
                  "WHERE metric = 'pid' GROUP BY value") == words{"1|3", "1|3"});
}

TEST_CASE("a value that would affect later cells gets a worker of its own") {
  sandbox box;
  box.sweep("plugin: scripted\nmatrix: {id: [1, 2, 77], level: [1, 2]}", {"--rounds", "1"});
  CHECK(box.query("SELECT sum(cell LIKE '%77%'), count(*) FROM rounds WHERE metric = 'pid' GROUP "
                  "BY value ORDER BY 1") == words{"0|4", "2|2"});
}

TEST_CASE("latest ignores partial runs, and never shows a broken cell's last good value") {
  sandbox box;
  const std::string yaml = "plugin: scripted\nmatrix: {level: 10}\nmeasure: {rounds: 1}";
  const std::string latest = "SELECT run_id, status, value FROM latest WHERE metric = 'reading'";
  box.sweep(yaml);
  box.env["SCRIPTED_FACTOR"] = "2";
  box.sweep(yaml, {"--only", "level=10"});
  CHECK(box.query("SELECT kind FROM runs") == words{"full", "partial"});
  CHECK(box.query(latest) == words{"1|ok|10.0"});
  box.env["SCRIPTED_BEHAVIOUR"] = "wrong";
  box.sweep(yaml);
  CHECK(box.query(latest) == words{"3|wrong_result|NULL"});
}

TEST_CASE("a run records the commit, and whether the files match it") {
  sandbox box;
  const std::string yaml = "plugin: scripted\nmatrix: {}\nmeasure: {rounds: 1}\n";
  box.sweep(yaml);
  const finished git = box.shell(
      fmt::format("git init -q . && git add sweep.yaml && {} && git rev-parse HEAD", commit_all));
  const std::string commit = git.out.substr(0, 40);
  box.sweep(yaml);
  box.sweep(yaml + "# edited\n");
  CHECK(box.query("SELECT git_commit, git_dirty FROM runs") ==
        words{"NULL|NULL", commit + "|0", commit + "|1"});
}

TEST_CASE("a bad file exits 2 before anything runs or is stored") {
  sandbox box;
  box.write("bad.yaml", "matrix: {memory: zerocpy}");
  const finished refused = box.sweep("plugin: scripted\nmatrix: {}", {"bad.yaml"});
  CHECK(refused.status == 2);
  CHECK_THAT(refused.err, has_text("bad.yaml:1:18"));
  CHECK(box.calls().empty());
  CHECK_FALSE(fs::exists(box.path("gpusweep.db")));
}

TEST_CASE("no GPU exits 3 with the cause, and doesn't fall back to the CPU") {
  sandbox box;
  box.env["CUDA_VISIBLE_DEVICES"] = "";
  box.write("sweep.yaml", "matrix: {elements: 100}\nmeasure: {rounds: 1}");
  const finished refused = box.run({"run", "sweep.yaml"});
  CHECK(refused.status == 3);
  CHECK_THAT(refused.err, has_text("no GPU") && has_text("--target cpu"));
  CHECK_FALSE(fs::exists(box.path("gpusweep.db")));

  CHECK(box.run({"run", "sweep.yaml", "--target", "local", "--target", "cpu"}).status == 3);
  CHECK(box.query("SELECT target, status FROM runs") == words{host_name() + "-cpu|complete"});
}

}  // namespace
}  // namespace gpusweep::test
