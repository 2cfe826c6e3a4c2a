#include "store/prune.hpp"

namespace gpusweep {

std::int64_t raw_bytes_of(connection& db, std::int64_t run, raw_data which) {
  return db
      .integer(
          "SELECT (SELECT total(length(data)) FROM _samples WHERE run = ?1) + ?2 * ("
          "(SELECT total(length(data)) FROM _attachment WHERE run = ?1) + "
          "(SELECT 8 * count(*) FROM _series_value WHERE run = ?1))",
          {run, std::int64_t{which == raw_data::all ? 1 : 0}})
      .value_or(0);
}

void drop_raw_data(connection& db, std::span<const std::int64_t> runs, raw_data which) {
  if (runs.empty()) return;
  db.write([&] {
    for (const std::int64_t run : runs) {
      db.execute("DELETE FROM _samples WHERE run = ?", {run});
      if (which == raw_data::samples) continue;
      db.execute("DELETE FROM _series_value WHERE run = ?", {run});
      db.execute("DELETE FROM _attachment WHERE run = ?", {run});
    }
  });
  db.script("VACUUM");
}

}  // namespace gpusweep
