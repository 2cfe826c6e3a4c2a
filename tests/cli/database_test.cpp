#include <regex>

#include "model/text.hpp"
#include "support/catch.hpp"
#include "support/sandbox.hpp"

namespace gpusweep::test {
namespace {

constexpr const char* one_cell = "plugin: scripted\nmatrix: {}\nmeasure: {rounds: 2}";

TEST_CASE("a foreign or newer database is refused untouched") {
  sandbox box;
  box.write("text.db", "my notes\n");
  REQUIRE(box.query("PRAGMA journal_mode = WAL; CREATE TABLE runs (x)", "foreign.db") ==
          words{"wal"});
  box.sweep(one_cell, {"--db", "newer.db"});
  REQUIRE(box.query("PRAGMA user_version = 999", "newer.db").empty());

  for (const std::string file : {"text.db", "foreign.db", "newer.db"}) {
    const std::string before = read(box.path(file));
    for (const finished& refused :
         {box.sweep(one_cell, {"--db", file}), box.run({"runs", "--db", file})}) {
      CHECK(refused.status == 3);
      CHECK_THAT(refused.err,
                 has_text(file == "newer.db" ? "a newer gpusweep" : "not a gpusweep database"));
    }
    CHECK(read(box.path(file)) == before);
    CHECK_FALSE(fs::exists(box.path(file + "-wal")));
  }
}

TEST_CASE("a database that is missing or can't be made exits 3") {
  sandbox box;
  CHECK(box.run({"runs"}).status == 3);
  CHECK_FALSE(fs::exists(box.path("gpusweep.db")));
  const finished refused = box.sweep(one_cell, {"--db", "no/such/place.db"});
  CHECK(refused.status == 3);
  CHECK_THAT(refused.err, has_text("no/such/place.db"));
}

TEST_CASE("the stock shell reads every view, and the schema has nothing newer than SQLite 3.8.2") {
  sandbox box;
  box.sweep(one_cell);
  for (const std::string& view : box.query("SELECT name FROM sqlite_master WHERE type = 'view'")) {
    CHECK(box.shell("sqlite3 gpusweep.db 'SELECT * FROM " + view + "'").status == 0);
  }
  CHECK(
      box.shell("sqlite3 gpusweep.db \"SELECT value FROM latest WHERE metric = 'reading'\"").out ==
      "10.0\n");

  const std::string schema = std::regex_replace(
      join(box.query("SELECT sql FROM sqlite_master WHERE sql IS NOT NULL"), "\n"),
      std::regex("--.*"), "");
  const std::regex newer(
      R"(\b(OVER|FILTER|WITH|STRICT|GENERATED|RETURNING|TRUE|FALSE|iif|printf|json\w*\s*\()\b|->|DO UPDATE|VIEW \w+ *\()",
      std::regex::icase);
  CHECK_FALSE(std::regex_search(schema, newer));
}

TEST_CASE("eight runs at once share one new database") {
  sandbox box;
  box.write("sweep.yaml", "plugin: scripted\nmatrix: {id: {from: 1, to: 10, step: 1}}");
  std::vector<pid_t> writers(8);
  for (pid_t& writer : writers) writer = box.start({"run", "sweep.yaml", "--target", "cpu"});
  for (const pid_t writer : writers) {
    const finished done = box.finish(writer);
    CAPTURE(done.err);
    CHECK(done.status == 0);
  }
  CHECK(box.number("SELECT count(*) FROM rounds WHERE metric = 'reading'") == 800);
}

}  // namespace
}  // namespace gpusweep::test
