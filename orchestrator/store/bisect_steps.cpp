#include "store/bisect_steps.hpp"

namespace gpusweep {

void add_bisect_step(connection& db, const std::string& search, const std::string& step,
                     std::int64_t run) {
  db.write([&] {
    db.execute("INSERT OR REPLACE INTO _bisect_step SELECT ?, ?, uuid FROM _run WHERE id = ?",
               {search, step, run});
  });
}

std::map<std::string, std::int64_t> bisect_steps(connection& db, const std::string& search) {
  std::map<std::string, std::int64_t> runs;
  db.each("SELECT s.step, r.id FROM _bisect_step s JOIN _run r ON r.uuid = s.run WHERE search = ?",
          {search}, [&](sql_row& row) { runs.insert({row.text(), row.integer()}); });
  return runs;
}

void end_bisect(connection& db, const std::string& search) {
  db.write([&] { db.execute("DELETE FROM _bisect_step WHERE search = ?", {search}); });
}

}  // namespace gpusweep
