#include <fmt/format.h>
#include <set>

#include "cli/command.hpp"
#include "model/readable.hpp"
#include "store/database.hpp"
#include "store/erasure.hpp"
#include "store/findings/review.hpp"
#include "store/prune.hpp"
#include "store/reading/run_reader.hpp"
#include "store/upgrade/backup.hpp"

namespace gpusweep {
namespace {

void remove_from_backup(const std::filesystem::path& file, const std::set<std::string>& uuids) {
  try {
    change_backup(file, [&](connection& db) {
      for (const run_info& each : list_runs(db)) {
        if (uuids.contains(each.uuid)) remove_run(db, each.id);
      }
      drop_unused_rows(db);
      review_findings(db);
    });
  } catch (const environment_error& error) {
    inform(fmt::format(
        "the backup {} may still hold what was removed, so delete it if that must go ({})",
        file.string(), error.what()));
  }
}

exit_status remove_runs(workspace& here, const arguments& given) {
  if (!given.has("RUN")) throw input_error("name the runs to remove; `gpusweep runs` lists them");
  connection db = open_to_change(here.database_path());
  std::vector<std::string> removed;
  std::set<std::string> uuids;
  db.write([&] {
    // All are looked up first, since removing one changes what `latest` means.
    std::set<std::int64_t> ids;
    for (const std::string& name : given.all("RUN")) ids.insert(resolve_run(db, name));
    for (const std::int64_t id : ids) {
      const run_info run = load_run_info(db, id);
      removed.push_back(describe_run(run));
      uuids.insert(run.uuid);
      remove_run(db, id);
    }
    drop_unused_rows(db);
    review_findings(db);
  });
  for (const std::string& each : removed) inform("removed " + each);
  for (const auto& each : backups_of(db.path())) remove_from_backup(each, uuids);
  try {
    erase_deleted_bytes(db);
  } catch (const environment_error& error) {
    throw environment_error(fmt::format(
        "{}. So the file may still hold the removed text; once that is mended, run the SQL "
        "`VACUUM; PRAGMA wal_checkpoint(TRUNCATE)` on it with sqlite3",
        error.what()));
  }
  return exit_status::ok;
}

}  // namespace

command remove_command() {
  return {"remove",
          "Delete runs from the database, for good",
          {"remove 12", "remove orin@latest"},
          {{"RUN", arity::many, "", "An id, a label, latest or latest~N; TARGET@ may go in front"}},
          remove_runs};
}

}  // namespace gpusweep
