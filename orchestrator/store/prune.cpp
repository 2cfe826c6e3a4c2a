#include "store/prune.hpp"

#include <fmt/format.h>

#include "store/reading/run_reader.hpp"

// The judge needs the samples of a printed metric or a wall time that has several in a round.
#define DROPPABLE_SAMPLES                                                                   \
  "_samples WHERE run = ?1 AND series NOT IN (SELECT series FROM _result v JOIN _series s " \
  "ON s.id = v.series WHERE v.run = ?1 AND v.samples > v.rounds "                           \
  "AND (s.origin != 'measured' OR s.metric = 'wall_time'))"

namespace gpusweep {

std::int64_t raw_bytes_of(connection& db, std::int64_t run, raw_data which) {
  return db
      .integer("SELECT (SELECT total(length(data)) FROM " DROPPABLE_SAMPLES
               ") + ?2 * ("
               "(SELECT total(length(data)) FROM _attachment WHERE run = ?1) + "
               "(SELECT 8 * count(*) FROM _series_value WHERE run = ?1))",
               {run, std::int64_t{which == raw_data::all ? 1 : 0}})
      .value_or(0);
}

void drop_raw_data(connection& db, std::span<const std::int64_t> runs, raw_data which) {
  if (runs.empty()) return;
  db.write([&] {
    for (const std::int64_t run : runs) {
      db.execute("DELETE FROM " DROPPABLE_SAMPLES, {run});
      if (which == raw_data::samples) continue;
      db.execute("DELETE FROM _series_value WHERE run = ?", {run});
      db.execute("DELETE FROM _attachment WHERE run = ?", {run});
    }
  });
  db.script("VACUUM");
}

void remove_run(connection& db, std::int64_t id) {
  db.write([&] {
    const run_info run = load_run_info(db, id);
    if (run.status == run_status::running)
      throw input_error(fmt::format("run {} is still being measured", id));
    std::vector<std::int64_t> cells;
    db.each("SELECT cell FROM _attempt WHERE run = ?", {id},
            [&](sql_row& row) { cells.push_back(row.integer()); });
    for (const char* table : {"_fact", "_experiment", "_source", "_attempt", "_newest", "_result",
                              "_round", "_samples", "_series_value", "_attachment", "_claim",
                              "_telemetry", "_change", "_undelivered", "_search", "_acceptance"})
      db.script(fmt::format("DELETE FROM {} WHERE run = {}", table, id));
    db.execute("DELETE FROM _run WHERE id = ?", {id});
    for (const std::int64_t cell : cells) {
      db.execute(
          "INSERT OR IGNORE INTO _newest SELECT ?1, ?2, r.id FROM _run r INDEXED BY _run_by_target "
          "CROSS JOIN _attempt a ON a.run = r.id AND a.cell = ?2 "
          "WHERE r.target = ?1 AND r.kind = 'full' AND a.status != 'pending' ORDER BY "
          "r.side_branch, r.started_at "
          "DESC, r.id DESC LIMIT 1",
          {run.target, cell});
      // A series without a result is kept only for a cell that has failed or is pending.
      db.execute(
          "DELETE FROM _series WHERE cell = ?2 AND +target = ?1 AND NOT EXISTS (SELECT 1 FROM "
          "_result WHERE series = _series.id) "
          "AND NOT EXISTS (SELECT 1 FROM _run r CROSS JOIN _attempt a ON a.run = r.id AND a.cell = "
          "?2 WHERE r.target = ?1 AND a.status != 'ok')",
          {run.target, cell});
    }
  });
}

}  // namespace gpusweep
