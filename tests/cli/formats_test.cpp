#include <fmt/format.h>

#include "store/database.hpp"
#include "support/catch.hpp"
#include "support/sandbox.hpp"

namespace gpusweep::test {
namespace {

fs::path database_of_format(int version) {
  return source_directory() / fmt::format("tests/data/formats/{}.db", version);
}

TEST_CASE("a database of each format opens whole") {
  for (int version = 1; version <= format_version(); ++version) {
    sandbox box;
    for (const char* name : {"gpusweep.db", "untouched.db"})
      fs::copy_file(database_of_format(version), box.path(name));
    CHECK(box.run({"export", "-o", "all.json"}).status == 0);
    for (const std::string& view :
         box.query("SELECT name FROM sqlite_master WHERE type = 'view'", "untouched.db")) {
      const words columns =
          box.query(fmt::format("SELECT name FROM pragma_table_info('{}')", view), "untouched.db");
      const std::string rows =
          fmt::format("SELECT {0} FROM {1} ORDER BY {0}", join(columns, ", "), view);
      CAPTURE(version, view);
      CHECK(!box.query(rows).empty());
      CHECK(box.query(rows) == box.query(rows, "untouched.db"));
    }
  }
}

TEST_CASE("format 1 knew an unverified cell by its note") {
  sandbox box;
  fs::copy_file(database_of_format(1), box.path("gpusweep.db"));
  CHECK(
      box.query("UPDATE _attempt SET detail = 'unverified: no check' WHERE position = 0").empty());
  CHECK_THAT(box.run({"export", "--format", "json"}).out, has_text(R"("verified":false)"));
  CHECK(box.query("SELECT DISTINCT position FROM _attempt WHERE NOT verified") == words{"0"});
}

TEST_CASE("an older database that may not be written still opens") {
  sandbox box;
  fs::copy_file(database_of_format(1), box.path("gpusweep.db"));
  fs::copy_file(build_directory() / "gpusweep", box.path("gpusweep"));
  const finished listed =
      box.shell_as_user("rm gpusweep.yaml && chmod 444 gpusweep.db && ./gpusweep runs");
  CAPTURE(listed.err);
  CHECK(listed.status == 0);
  CHECK(read(box.path("gpusweep.db")) == read(database_of_format(1)));
}

TEST_CASE("the migrations still give the newest format's schema") {
  const sandbox box;
  fs::copy_file(database_of_format(format_version()), box.path("kept.db"));
  open_for_writing(box.path("gpusweep.db"));
  const std::string schema = "SELECT sql FROM sqlite_master WHERE sql IS NOT NULL ORDER BY name";
  CHECK(box.query(schema) == box.query(schema, "kept.db"));
}

TEST_CASE("an older database is read through a copy, and stays as it was") {
  const sandbox box;
  fs::copy_file(database_of_format(format_version()), box.path("board.db"));
  const std::string before = read(box.path("board.db"));
  std::vector<embedded_file> longer = embedded::migrations();
  longer.push_back({"later.sql", "CREATE TABLE _later AS SELECT id FROM _run"});

  connection db = open_unchanged(box.path("board.db"), box.path("spare.db"), longer);
  CHECK(db.integer("SELECT count(*) FROM _later") > 0);
  CHECK(read(box.path("board.db")) == before);
  CHECK(!fs::exists(box.path("board.db.format" + std::to_string(format_version()) + ".bak")));
}

}  // namespace
}  // namespace gpusweep::test
