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

TEST_CASE("the upgrade of format 2 or 3 takes a refuted winner out of the view") {
  sandbox box;
  fs::copy_file(database_of_format(GENERATE(2, 3)), box.path("gpusweep.db"));
  REQUIRE(box.shell(R"(sqlite3 gpusweep.db "
INSERT INTO _run (id, uuid, target, started_at, status, kind, source)
  SELECT 900, 'later', target, '2999-01-01 00:00:00', 'complete', 'full', 'measured' FROM winners;
INSERT INTO _attempt (run, cell, position, status, rounds_done)
  SELECT 900, c.id, 0, 'wrong_result', 0 FROM winners w JOIN _cell c
  ON c.key = w.cell AND c.experiment = w.experiment")")
              .status == 0);
  REQUIRE(box.query("SELECT cell FROM winners") == words{"tile=5"});
  REQUIRE(box.run({"runs"}).status == 0);
  CHECK(box.query("SELECT cell FROM winners").empty());
  CHECK(box.query("SELECT cell, refuted_by FROM newest_winners") == words{"tile=5|900"});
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

TEST_CASE("a migration keeps every earlier backup, and makes none twice") {
  sandbox box;
  box.write("gpusweep.db.format1.bak", "the only copy of last year");
  for (int time = 0; time < 2; ++time) {
    fs::copy_file(database_of_format(1), box.path("gpusweep.db"),
                  fs::copy_options::overwrite_existing);
    REQUIRE(box.run({"runs"}).status == 0);
  }
  CHECK(read(box.path("gpusweep.db.format1.bak")) == "the only copy of last year");
  REQUIRE(box.shell("ls *.bak* | wc -l").out == "2\n");
  CHECK(box.query("PRAGMA user_version", "gpusweep.db.format1.2.bak") == words{"1"});
  CHECK(box.query("SELECT uuid FROM runs", "gpusweep.db.format1.2.bak") ==
        box.query("SELECT uuid FROM runs"));
}

TEST_CASE("remove erases a run from the backup too, which keeps its format and its other runs") {
  sandbox box;
  const int version = GENERATE(1, 2, 4);
  fs::copy_file(database_of_format(version), box.path("gpusweep.db"));
  CHECK(box.query("UPDATE _run SET label = 'hunter2' WHERE id = 1").empty());
  const words others =
      box.query("SELECT * FROM results WHERE run_id != 1 ORDER BY 1, cell, metric");
  REQUIRE(!others.empty());
  CHECK_THAT(box.run({"remove", "1"}).err, !has_text("backup"));
  const std::string backup = fmt::format("gpusweep.db.format{}.bak", version);
  CHECK(read(box.path(backup)).find("hunter2") == std::string::npos);
  CHECK(box.query("SELECT * FROM results ORDER BY 1, cell, metric", backup) == others);
  CHECK(box.query("PRAGMA user_version", backup) == words{std::to_string(version)});
  CHECK(box.query("PRAGMA foreign_key_check", backup).empty());
}

TEST_CASE("a database in a folder that may not be written is read, with all that its log holds") {
  sandbox box;
  const int version = GENERATE(1, format_version());
  const std::string beside = GENERATE("", "open.db-wal", "open.db-wal open.db-shm");
  const std::string folder_mode = GENERATE("555", "755");
  fs::copy_file(database_of_format(version), box.path("open.db"));
  fs::copy_file(build_directory() / "gpusweep", box.path("gpusweep"));
  // The files are copied while the shell has them open, as a backup or a crash leaves them.
  box.write("change.sql", fmt::format("PRAGMA journal_mode = WAL;\n"
                                      "UPDATE _run SET label = 'newest';\n"
                                      ".shell cp open.db {} shelf\n",
                                      beside));
  REQUIRE(box.shell("rm gpusweep.yaml && mkdir shelf && sqlite3 open.db <change.sql").status == 0);
  if (beside.empty())
    fs::copy_file(box.path("open.db"), box.path("shelf/open.db"),
                  fs::copy_options::overwrite_existing);
  const std::string before = box.shell("cksum shelf/*").out;

  const auto as_reader = [&](const std::string& command) {
    return box.shell_as_user(
        fmt::format("chmod 444 shelf/* && chmod {} shelf && ./gpusweep {}", folder_mode, command));
  };
  const finished listed = as_reader("sql 'SELECT DISTINCT label FROM runs' --db shelf/open.db");
  CAPTURE(version, beside, folder_mode, listed.err);
  CHECK_THAT(listed.out, has_text("newest"));
  CHECK(as_reader("import shelf/open.db --db mine.db").status == 0);
  CHECK(box.query("SELECT DISTINCT label FROM runs", "mine.db") == words{"newest"});
  CHECK_THAT(as_reader("remove 1 --db shelf/open.db").err, has_text("open.db: it is read-only"));
  CHECK(box.shell("cksum shelf/*").out == before);
  box.shell("chmod 755 shelf");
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
