#include "store/searches.hpp"

#include "store/reading/row_readers.hpp"

#define SEARCH_COLUMNS                                                                        \
  "s.job, s.experiment, s.fixed, s.sizes, s.searched, s.metric, s.unit, s.better, s.budget, " \
  "s.stage, s.tried, s.seconds, s.finalists, s.cell, s.value, s.ci_low, s.ci_high, s.note"

namespace gpusweep {
namespace {

search_record read_search(sql_row& row) {
  return {row.text(),       row.text(),
          row.text(),       row.text(),
          row.text(),       row.text(),
          row.text(),       read_named<direction>(row),
          row.text(),       read_named<search_stage>(row),
          row.integer(),    row.real(),
          row.text(),       row.text(),
          row.maybe_real(), row.maybe_real(),
          row.maybe_real(), row.text()};
}

}  // namespace

void store_searches(connection& db, std::int64_t run, std::span<const search_record> searches) {
  for (const search_record& each : searches) {
    db.execute(
        "INSERT OR REPLACE INTO _search VALUES ("
        "(SELECT id FROM _search WHERE run = ?1 AND experiment = ?3 AND fixed = ?4), "
        "?1, ?2, ?3, ?4, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        {run, each.job, each.experiment, each.fixed, each.sizes, each.over, each.metric, each.unit,
         name_of(each.better), each.budget, name_of(each.stage), each.tried, each.seconds,
         each.finalists, or_null(each.cell), each.value, each.ci_low, each.ci_high,
         or_null(each.note)});
  }
}

std::vector<search_record> load_searches(connection& db, std::int64_t run) {
  std::vector<search_record> all;
  db.each("SELECT " SEARCH_COLUMNS " FROM _search s WHERE run = ? ORDER BY id", {run},
          [&](sql_row& row) { all.push_back(read_search(row)); });
  return all;
}

std::vector<winner> load_winners(connection& db, const checked_out& line) {
  enum class kinship : std::uint8_t { own, inherited, foreign };
  const auto kinship_of = [&](const std::string& branch, const std::string& commit, bool is_dirty) {
    if (branch.empty()) return kinship::inherited;
    if (branch == line.branch) return kinship::own;
    return !is_dirty && line.has_merged(commit) ? kinship::inherited : kinship::foreign;
  };
  std::vector<winner> all;
  std::map<std::array<std::string, 3>, std::pair<kinship, std::int64_t>> closest;
  const auto key_of = [](const winner& won) {
    return std::array{won.search.experiment, won.search.fixed, won.target};
  };
  db.each(
      "SELECT w.target, w.device, " SEARCH_COLUMNS
      ", w.settings, (SELECT min(a.verified) FROM _cell c CROSS JOIN _attempt a ON a.run = "
      "w.run_id AND a.cell = c.id WHERE c.experiment = w.experiment AND c.key = w.cell), "
      "w.run_id, w.side_branch, r.git_commit, coalesce(r.git_dirty, 0) FROM newest_winners w CROSS "
      "JOIN _run r ON r.id = w.run_id CROSS JOIN _search s ON s.run = w.run_id AND s.experiment = "
      "w.experiment AND s.fixed = w.fixed ORDER BY w.started_at DESC, w.run_id DESC, s.id",
      {}, [&](sql_row& row) {
        all.push_back({row.text(), row.text(), read_search(row), row.text(), row.integer() != 0,
                       row.integer()});
        const std::string branch = row.text();
        const std::string commit = row.text();
        const std::pair found{kinship_of(branch, commit, row.integer() != 0), all.back().run};
        auto& known = closest.try_emplace(key_of(all.back()), found).first->second;
        if (found.first < known.first) known = found;
      });
  std::erase_if(all,
                [&](const winner& each) { return closest.at(key_of(each)).second != each.run; });
  return all;
}

std::vector<past_winner> load_past_winners(connection& db, const std::string& experiment) {
  std::vector<past_winner> all;
  db.each(
      "SELECT r.id, r.target, s.fixed, c.settings, r.git_commit, coalesce(r.git_dirty, 0) FROM "
      "_search s CROSS JOIN _run r ON r.id = s.run CROSS JOIN _experiment e ON e.run = s.run AND "
      "e.name = s.experiment CROSS JOIN _cell c ON c.experiment = s.experiment AND c.key = s.cell "
      "AND c.plugin = e.plugin WHERE s.experiment = ? AND s.stage = 'won' "
      "ORDER BY r.started_at DESC, r.id DESC",
      {experiment}, [&](sql_row& row) {
        all.push_back(
            {row.integer(), row.text(), row.text(), row.text(), row.text(), row.integer() != 0});
      });
  return all;
}

std::optional<std::int64_t> run_that_refutes(connection& db, const winner& won) {
  return db.integer(
      "SELECT refuted_by FROM newest_winners WHERE run_id = ? AND experiment = ? AND fixed = ? "
      "AND refuted_by IS NOT NULL",
      {won.run, won.search.experiment, won.search.fixed});
}

std::vector<std::int64_t> runs_of_job(connection& db, const std::string& job) {
  std::vector<std::int64_t> ids;
  db.each("SELECT DISTINCT run FROM _search WHERE job = ? ORDER BY run", {job},
          [&](sql_row& row) { ids.push_back(row.integer()); });
  return ids;
}

std::vector<std::int64_t> runs_to_learn_from(connection& db, const std::string& experiment) {
  constexpr int most_searches = 8;
  constexpr int most_others = 2;
  std::vector<std::int64_t> ids;
  std::map<std::pair<std::string, bool>, int> counts;
  db.each(
      "SELECT r.id, r.target, r.kind = 'tuning' FROM _experiment e CROSS JOIN _run r ON r.id = "
      "e.run WHERE e.name = ? AND r.kind IN ('full', 'partial', 'tuning') "
      "ORDER BY r.started_at DESC, r.id DESC",
      {experiment}, [&](sql_row& row) {
        const std::int64_t id = row.integer();
        const std::pair<std::string, bool> kind{row.text(), row.integer() != 0};
        if (++counts[kind] <= (kind.second ? most_searches : most_others)) ids.push_back(id);
      });
  return ids;
}

}  // namespace gpusweep
