#include "store/merge.hpp"

#include <fmt/format.h>

#include "store/run_reader.hpp"
#include "store/run_writer.hpp"

namespace gpusweep {
namespace {

std::int64_t progress_of(const run_record& run) {
  std::int64_t steps = run.info.status == run_status::complete ? 1 : 0;
  for (const cell_record& each : run.cells)
    steps += each.rounds_done + (each.status == cell_status::pending ? 0 : 1);
  return steps;
}

void remove_run(connection& db, std::int64_t id) {
  for (const char* table :
       {"_fact", "_experiment", "_source", "_attempt", "_newest", "_result", "_round", "_samples",
        "_series_value", "_attachment", "_claim", "_telemetry", "_change"}) {
    db.script(fmt::format("DELETE FROM {} WHERE run = {}", table, id));
  }
  db.execute("DELETE FROM _run WHERE id = ?", {id});
}

}  // namespace

merge_outcome merge_run(connection& db, run_record run) {
  // No process is measuring the copy.
  if (run.info.status == run_status::running) run.info.status = run_status::interrupted;
  merge_outcome outcome = merge_outcome::added;
  db.write([&] {
    if (const auto id = db.integer("SELECT id FROM _run WHERE uuid = ?", {run.info.uuid})) {
      if (load_run_info(db, *id).status != run_status::interrupted ||
          progress_of(load_run(db, *id, run_detail::summaries)) >= progress_of(run)) {
        outcome = merge_outcome::known;
        return;
      }
      remove_run(db, *id);
      outcome = merge_outcome::updated;
    }
    run_writer::create(db, run);
  });
  return outcome;
}

}  // namespace gpusweep
