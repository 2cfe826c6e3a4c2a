#include "store/reading/history_reader.hpp"

#include "analysis/summary.hpp"
#include "store/reading/row_readers.hpp"
#include "store/reading/run_reader.hpp"

#define SERIES_COLUMNS "s.id, s.target, " GPUSWEEP_CELL_COLUMNS ", " GPUSWEEP_METRIC_COLUMNS
#define SERIES_AND_CELLS "SELECT " SERIES_COLUMNS " FROM _series s JOIN _cell c ON c.id = s.cell "

namespace gpusweep {
namespace {

constexpr int recent_runs = 30;

series_info read_series(sql_row& row) {
  return {row.integer(), row.text(), read_identity(row), read_metric(row)};
}

}  // namespace

std::vector<series_info> list_series(connection& db, const std::string& target) {
  std::vector<series_info> all;
  db.each(target.empty() ? SERIES_AND_CELLS
              "WHERE ? = '' ORDER BY c.experiment, s.target, c.id, s.id"
                         : SERIES_AND_CELLS "WHERE s.target = ? ORDER BY c.experiment, c.id, s.id",
          {target}, [&](sql_row& row) { all.push_back(read_series(row)); });
  return all;
}

std::vector<latest_result> load_latest(connection& db, const std::string& target,
                                       const std::string& side_branch) {
  std::vector<latest_result> all;
  // With max(), SQLite takes the other columns from the row that has the maximum.
  db.each("SELECT " SERIES_COLUMNS ", n.run, a.status, " GPUSWEEP_SUMMARY_COLUMNS
          " FROM (SELECT cell, run, max(rank) FROM ("
          "  SELECT cell, run, '' AS rank FROM _newest WHERE target = ?1 UNION ALL"
          "  SELECT t.cell, t.run, r.started_at || substr('000000000' || r.id, -10)"
          "  FROM _run r CROSS JOIN _attempt t ON t.run = r.id WHERE r.target = ?1"
          "  AND r.git_branch = ?2 AND r.kind = 'full' AND t.status != 'pending') GROUP BY cell) n "
          "CROSS JOIN _cell c ON c.id = n.cell "
          "CROSS JOIN _series s ON s.cell = n.cell AND s.target = ?1 "
          "CROSS JOIN _attempt a ON a.run = n.run AND a.cell = n.cell "
          "LEFT JOIN _result v ON v.run = n.run AND v.series = s.id "
          "WHERE " GPUSWEEP_IS_SERIES_OF_ATTEMPT " ORDER BY c.id, s.id",
          {target, side_branch}, [&](sql_row& row) {
            all.push_back(
                {read_series(row), row.integer(), read_named<cell_status>(row), read_summary(row)});
          });
  return all;
}

std::vector<std::string> hardware_of_target(connection& db, const std::string& target) {
  return db.distinct("SELECT min(hardware) FROM _run WHERE hardware > ?1 AND target = ?2", target);
}

std::optional<std::int64_t> night_that_retired(connection& db, const std::string& experiment,
                                               const run_info& last) {
  return db.integer(
      "SELECT r.id FROM (SELECT id FROM _run WHERE target = ?1 AND started_at > ?2 AND judged "
      "ORDER BY started_at LIMIT 1) r WHERE EXISTS (SELECT 1 FROM _change WHERE run = r.id AND "
      "experiment = ?3 AND verdict = 'removed') OR EXISTS (SELECT 1 FROM _experiment old "
      "CROSS JOIN _experiment new ON new.run = r.id AND new.plugin = old.plugin "
      "WHERE old.run = ?4 AND old.name = ?3 AND NOT EXISTS (SELECT 1 FROM _experiment e "
      "CROSS JOIN _run q ON q.id = e.run WHERE e.name = new.name AND q.target = ?1 "
      "AND q.judged AND q.started_at <= ?2))",
      {last.target, last.started_at, experiment, last.id});
}

history_reader::history_reader(connection& db, std::vector<run_info> runs)
    : db_(&db), runs_(std::move(runs)) {
  std::erase_if(runs_, [](const run_info& run) {
    return run.status != run_status::complete || run.kind != run_kind::full;
  });
  for (const run_info& run : runs_) by_id_[run.id] = &run;
}

const std::unordered_map<std::int64_t, int>& history_reader::methods_of(
    const std::string& experiment) {
  const auto [found, is_new] = methods_.try_emplace(experiment);
  auto& methods = found->second;
  if (is_new) {
    db_->each("SELECT run, method FROM _experiment WHERE name = ?", {experiment},
              [&](sql_row& row) { methods.insert({row.integer(), row.small_integer()}); });
  }
  return methods;
}

std::vector<const run_info*> history_reader::runs_with(const std::string& experiment) {
  const auto& methods = methods_of(experiment);
  std::vector<const run_info*> found;
  for (const run_info& run : runs_) {
    if (methods.contains(run.id)) found.push_back(&run);
  }
  std::ranges::reverse(found);
  return found;
}

series_history history_reader::read(const series_info& series,
                                    const std::map<std::int64_t, std::int64_t>& retries) {
  series_history history{series, 0, {}};
  const auto& methods = methods_of(series.cell.experiment);
  db_->each("SELECT run, value FROM _result WHERE series = ?", {series.id}, [&](sql_row& row) {
    const std::int64_t id = row.integer();
    const auto run = by_id_.find(retries.contains(id) ? retries.at(id) : id);
    if (run != by_id_.end())
      history.points.push_back({run->second, methods.at(run->first), row.real(), {}});
  });
  // Imports bring old runs with new ids; `runs_` is in the order of time.
  std::ranges::sort(history.points, {}, &history_point::run);
  if (history.points.empty()) return history;
  db_->each("SELECT measure FROM _experiment WHERE run = ? AND name = ?",
            {history.points.back().run->id, series.cell.experiment}, [&](sql_row& row) {
              history.margin = measure_settings::from_json(row.text())
                                   .margin_of(series.measured.name, series.cell.settings);
            });
  if (series.cell.plugin.empty() || series.measured.unit != "us") return history;
  std::int64_t newest = history.points.back().run->id;
  for (const auto& [retry, failed] : retries) {
    if (failed == newest) newest = retry;
  }
  db_->each("SELECT resolution FROM _result WHERE run = ? AND series = ?", {newest, series.id},
            [&](sql_row& row) { history.resolution = row.maybe_real().value_or(finest_tick_us); });
  return history;
}

recent_history::recent_history(connection& db, const run_info& before)
    : db_(&db), target_(before.target) {
  std::vector<std::int64_t> runs;
  db.each(
      "SELECT id FROM _run INDEXED BY _run_by_target WHERE target = ?1 AND started_at <= ?2 "
      "AND (started_at < ?2 OR id < ?3) AND status = 'complete' AND kind = 'full' AND power_mode "
      "IS ?4 AND (NOT side_branch OR git_branch = ?6) "
      "ORDER BY started_at DESC, id DESC LIMIT ?5",
      {before.target, before.started_at, before.id, or_null(before.power_mode), recent_runs,
       before.git_branch},
      [&](sql_row& row) { runs.push_back(row.integer()); });
  std::ranges::reverse(runs);
  for (const std::int64_t run : runs) {
    db.each("SELECT series, value FROM _result WHERE run = ?", {run}, [&](sql_row& row) {
      auto& values = by_series_[row.integer()];
      values.emplace_back(run, row.real());
    });
    // The experiment's file, and then those that it names.
    db.each(
        "SELECT name, '', coalesce(text, 0) || '' FROM _experiment WHERE run = ?1 UNION ALL "
        "SELECT experiment, path, digest FROM _source WHERE run = ?1 ORDER BY 1, 2",
        {run}, [&](sql_row& row) {
          std::string& version = versions_[{run, row.text()}];
          version += row.text();
          version += row.text();
        });
  }
}

values_by_version recent_history::values(const cell_identity& cell, const metric& measured) const {
  const auto series = db_->integer(
      "SELECT s.id FROM _cell c JOIN _series s ON s.cell = c.id WHERE c.experiment = ? AND c.key = "
      "? "
      "AND c.plugin = ? AND s.target = ? AND s.metric = ? AND s.unit = ?",
      {cell.experiment, cell.key, cell.plugin, target_, measured.name, measured.unit});
  const auto found = by_series_.find(series.value_or(0));
  if (found == by_series_.end()) return {};
  std::map<std::string, std::vector<double>> by_version;
  for (const auto& [run, value] : found->second) {
    const auto version = versions_.find({run, cell.experiment});
    by_version[version != versions_.end() ? version->second : ""].push_back(value);
  }
  return transformed(by_version, [](const auto& each) { return each.second; });
}

}  // namespace gpusweep
