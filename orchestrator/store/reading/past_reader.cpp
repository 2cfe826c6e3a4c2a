#include "store/reading/past_reader.hpp"

#include <utility>

#include "store/reading/row_readers.hpp"
#include "store/reading/run_reader.hpp"

namespace gpusweep {

past_reader::past_reader(connection& db, const std::vector<run_info>& line)
    : db_(&db), run_(line.back()), histories_(db, line) {
  std::set<std::int64_t> ids;
  const auto earlier = std::span(line).first(line.size() - 1);
  const bool has_judged = std::ranges::any_of(earlier, &run_info::is_judged);
  std::optional<std::int64_t> seed;  // which the jobs of one night share
  for (const run_info& each : earlier) {
    ids.insert(each.id);
    if (each.is_judged && (std::exchange(seed, each.seed) != each.seed || !seed))
      last_night_.clear();
    if (each.is_judged) last_night_.push_back(each.id);
    if (each.is_judged || !has_judged) nights_.push_back(each.id);
  }
  std::ranges::reverse(nights_);
  read_series();
  db.each(
      "SELECT c.experiment, c.cell, c.metric, c.run, c.verdict FROM _change c JOIN _run r ON r.id "
      "= c.run "
      "WHERE r.target = ?",
      {run_.target}, [&](sql_row& row) {
        auto& of_series = verdicts_[series_key{row.text(), row.text(), row.text()}];
        if (const std::int64_t id = row.integer(); ids.contains(id))
          of_series.insert({id, read_named<change_verdict>(row)});
      });
  // In a merged database, last_good_run may be another database's id.
  db.each(
      "SELECT c.experiment, c.cell, q.id, r.id FROM _change c JOIN _run r ON r.id = c.run "
      "JOIN _run q ON q.id = c.last_good_run WHERE r.target = ?1 AND q.target = ?1 AND c.metric = "
      "'' AND q.kind = 'confirmation' AND q.git_commit IS r.git_commit",
      {run_.target}, [&](sql_row& row) {
        auto& of_cell = retries_[cell_name{row.text(), row.text()}];
        of_cell.insert({row.integer(), row.integer()});
      });
}

void past_reader::read_series() {
  for (const series_info& each : list_series(*db_, run_.target)) {
    series_[{each.cell.plugin,
             each.measured.unit,
             {each.cell.experiment, each.cell.key, each.measured.name}}] = each;
  }
}

void past_reader::add_retries(const std::set<cell_name>& cells, std::int64_t repeat) {
  for (const cell_name& each : cells) retries_[each][repeat] = run_.id;
  runs_.erase(run_.id);
  read_series();
}

series_history past_reader::history(const cell_identity& cell, const metric& measured) {
  const series_key key{cell.experiment, cell.key, measured.name};
  series_history read = histories_.read(series_.at({cell.plugin, measured.unit, key}),
                                        retries_[{cell.experiment, cell.key}]);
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
  if (runs_.contains(id)) return runs_[id];
  run_record loaded = load_run(*db_, id, run_detail::rounds);
  std::optional<cell_index> repeated;
  for (cell_record& cell : loaded.cells) {
    if (!is_failure(cell.status)) continue;
    for (const auto& [repeat, night] : retries_[{cell.identity.experiment, cell.identity.key}]) {
      if (night != id) continue;
      if (!repeated) repeated.emplace(&run(repeat));
      if (const cell_record* again = repeated->find_cell(cell.identity)) cell = *again;
    }
  }
  return runs_[id] = std::move(loaded);
}

const run_record* past_reader::previous(const std::string& experiment) {
  const auto [found, is_new] = previous_.try_emplace(experiment);
  if (is_new) {
    const std::vector<const run_info*> runs = histories_.runs_with(experiment);
    const auto judged = std::ranges::find_if(runs, &run_info::is_judged);
    if (runs.size() > 1) found->second = (judged != runs.end() ? *judged : runs[1])->id;
  }
  return found->second ? &run(*found->second) : nullptr;
}

}  // namespace gpusweep
