#include "store/past_reader.hpp"

#include "store/row_readers.hpp"
#include "store/run_reader.hpp"

namespace gpusweep {

past_reader::past_reader(connection& db, run_info run)
    : db_(&db), run_(std::move(run)), histories_(db) {
  for (const series_info& each : list_series(db, run_.target)) {
    series_[{each.cell.plugin, {each.cell.experiment, each.cell.key, each.measured.name}}] = each;
  }
  db.each(
      "SELECT c.experiment, c.cell, c.metric, c.run, c.verdict FROM _change c JOIN _run r ON r.id "
      "= c.run "
      "WHERE r.target = ?",
      {run_.target}, [&](sql_row& row) {
        auto& of_series = verdicts_[series_key{row.text(), row.text(), row.text()}];
        of_series.insert({row.integer(), read_named<change_verdict>(row)});
      });
}

series_history past_reader::history(const cell_identity& cell, const metric& measured) {
  const series_key key{cell.experiment, cell.key, measured.name};
  series_history read = histories_.read(series_.at({cell.plugin, key}));
  while (!read.points.empty() && read.points.back().run->id != run_.id) read.points.pop_back();
  const auto& verdicts = verdicts_[key];
  for (history_point& point : read.points) {
    if (const auto found = verdicts.find(point.run->id); found != verdicts.end())
      point.verdict = found->second;
  }
  return read;
}

bool past_reader::is_broken(const std::string& experiment, const std::string& cell,
                            const std::string& metric) {
  bool broken = false;
  for (const auto& [id, verdict] : verdicts_[{experiment, cell, metric}]) {
    if (verdict != change_verdict::unconfirmed) broken = verdict == change_verdict::broken;
  }
  return broken;
}

const run_record& past_reader::run(std::int64_t id) {
  if (!runs_.contains(id)) runs_[id] = load_run(*db_, id, run_detail::rounds);
  return runs_[id];
}

const run_record* past_reader::previous(const std::string& experiment) {
  const auto [found, is_new] = previous_.try_emplace(experiment);
  if (is_new) {
    found->second = db_->integer(
        "SELECT r.id FROM _run r INDEXED BY _run_by_target "
        "CROSS JOIN _experiment e ON e.run = r.id AND e.name = ?4 "
        "WHERE r.target = ?1 AND r.started_at <= ?2 AND (r.started_at < ?2 OR r.id < ?3) "
        "AND r.status = 'complete' AND r.kind = 'full' ORDER BY r.started_at DESC, r.id DESC LIMIT "
        "1",
        {run_.target, run_.started_at, run_.id, experiment});
  }
  return found->second ? &run(*found->second) : nullptr;
}

}  // namespace gpusweep
