#include "store/newest_runs.hpp"

#include <map>

namespace gpusweep {

std::vector<newest_run> newest_runs(connection& db, const std::string& target) {
  std::vector<newest_run> all;
  std::map<std::string, std::size_t> positions;
  db.each(
      "SELECT e.name, r.id, r.kind = 'full' FROM _run r CROSS JOIN _experiment e ON e.run = r.id "
      "WHERE r.target = ? AND r.status = 'complete' AND r.kind != 'confirmation' "
      "ORDER BY r.kind = 'full' DESC, r.started_at DESC, r.id DESC, e.position",
      {target}, [&](sql_row& row) {
        const std::string name = row.text();
        const std::int64_t run = row.integer();
        const auto [found, is_new] = positions.try_emplace(name, all.size());
        if (is_new) all.push_back({name, run, std::nullopt});
        newest_run& known = all[found->second];
        if (!is_new && !known.previous && row.integer() != 0) known.previous = run;
      });
  return all;
}

}  // namespace gpusweep
