// What a run keeps of a file's own kernels.
#include "support/own_kernels.hpp"
#include "support/sandbox.hpp"

namespace gpusweep::test {
namespace {

constexpr const char* two_block_sizes = R"(
plugin: compiling
kernels: {Mine: {source: k.cu, defines: [THREADS]}}
matrix: {kernel: Mine, THREADS: [1Ki, 2Ki]}
measure: {rounds: 2})";

TEST_CASE("an own kernel is unsupported on the CPU, beside a built-in one that runs") {
  sandbox box;
  box.write("k.cu", "");
  CHECK(
      box.sweep("kernels: {k: {source: k.cu}}\nmatrix: {kernel: [k, empty]}\nmeasure: {rounds: 1}")
          .status == 0);
  CHECK(box.query("SELECT cell, status FROM cells ORDER BY cell") ==
        words{"kernel=empty|ok", "kernel=k|unsupported"});
}

TEST_CASE("sources are stored with the run, exported, and named by a diff") {
  SKIP_WITHOUT_COMPILERS();
  sandbox box;
  const std::string latin1 = "// caf\xE9\n__global__ void Mine() { (void)THREADS; }";
  box.write("k.cu", latin1);
  REQUIRE(box.sweep(two_block_sizes).status == 0);
  box.write("k.cu", "__global__ void Mine() { (void)THREADS; }");
  REQUIRE(box.sweep(two_block_sizes).status == 0);
  CHECK(box.query("SELECT path, text FROM sources WHERE run_id = 1") == words{"k.cu|" + latin1});
  CHECK_THAT(box.run({"diff", "1", "2"}).out, has_text("k.cu of sweep"));

  box.write("runs.json", box.run({"export", "--format", "json"}).out);
  REQUIRE(box.run({"import", "runs.json", "--db", "copy.db"}).status == 0);
  CHECK(box.query("SELECT * FROM sources", "copy.db") == box.query("SELECT * FROM sources"));

  REQUIRE(box.run({"export", "-o", "runs.csv"}).status == 0);
  REQUIRE(box.run({"import", "runs.csv", "--db", "rows.db"}).status == 0);
  const std::string results =
      "SELECT plugin, cell, kernel, metric, value FROM results ORDER BY 2, 4";
  CHECK(box.query(results, "rows.db") == box.query(results));

  const finished chosen =
      box.run({"history", "--only", "kernel=mine", "--only", "THREADS=2^11", "--format", "csv"});
  CHECK_THAT(chosen.out, has_text("THREADS=2048") && !has_text("THREADS=1024"));
}

TEST_CASE("a resumed run compiles the sources that it began with") {
  SKIP_WITHOUT_COMPILERS();
  sandbox box;
  box.write("k.cu", "__global__ void Mine() { (void)THREADS; }");
  REQUIRE(box.sweep(two_block_sizes).status == 0);
  REQUIRE(
      box.shell(
             "sqlite3 gpusweep.db \"UPDATE _run SET status = 'interrupted'; DELETE FROM _result; "
             "UPDATE _attempt SET status = 'pending', rounds_done = 1; DELETE FROM _round WHERE "
             "round = 2; "
             "DELETE FROM _samples WHERE round = 2\"")
          .status == 0);
  box.write("k.cu", "no longer C++");
  fs::remove_all(box.path("cache"));
  CHECK(box.run({"run", "--resume", "1"}).status == 0);
  CHECK(box.query("SELECT DISTINCT status, rounds_done FROM cells") == words{"ok|2"});
}

}  // namespace
}  // namespace gpusweep::test
