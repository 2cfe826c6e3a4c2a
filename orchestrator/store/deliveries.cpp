#include "store/deliveries.hpp"

namespace gpusweep {

void owe_findings_of(connection& db, std::int64_t run) {
  db.execute("INSERT OR IGNORE INTO _undelivered VALUES (?)", {run});
}

std::vector<std::int64_t> undelivered_runs(connection& db) {
  std::vector<std::int64_t> runs;
  db.each("SELECT run FROM _undelivered ORDER BY run", {},
          [&](sql_row& row) { runs.push_back(row.integer()); });
  return runs;
}

void mark_delivered(connection& db, std::int64_t run) {
  db.execute("DELETE FROM _undelivered WHERE run = ?", {run});
}

}  // namespace gpusweep
