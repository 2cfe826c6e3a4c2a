#include <algorithm>
#include <array>
#include <iterator>

#include "analysis/findings/slowdowns.hpp"
#include "analysis/history/change_points.hpp"
#include "analysis/statistics.hpp"
#include "store/findings/watched_history.hpp"
#include "store/reading/history_reader.hpp"
#include "store/reading/row_readers.hpp"
#include "store/sample_codec.hpp"

namespace gpusweep {
namespace {

// From the rounds' values where the samples have been pruned.
std::optional<double> mean_in_run(connection& db, std::int64_t series, std::int64_t run) {
  std::vector<double> values;
  db.each("SELECT data FROM _samples WHERE run = ? AND series = ?", {run, series},
          [&](sql_row& row) {
            std::ranges::copy(decode_samples(row.text()), std::back_inserter(values));
          });
  if (values.empty()) {
    db.each("SELECT value FROM _round WHERE run = ? AND series = ?", {run, series},
            [&](sql_row& row) { values.push_back(row.real()); });
  }
  return values.empty() ? std::nullopt : std::optional(mean(values));
}

bool is_move(const change_record& change) {
  constexpr std::array verdicts{change_verdict::regressed, change_verdict::accepted,
                                change_verdict::improved, change_verdict::not_compared};
  return change.before && change.after && std::ranges::count(verdicts, change.verdict) > 0;
}

class slowdown_reader {
 public:
  slowdown_reader(connection& db, const watched_history& watched)
      : db_(&db), watched_(&watched), reader_(db, watched.runs) {
    for (const run_info* each : reader_.runs_with(watched.experiment)) runs_[each->id] = each;
    for (const auto& [run, change] : watched.changes) {
      if (runs_.contains(run) && is_move(change))
        changes_[{change.cell, change.metric, change.unit}].emplace(runs_[run], &change);
    }
    for (const auto& [run, accepted] : watched.acceptances) {
      if (runs_.contains(run))
        acceptances_[{accepted.cell, accepted.metric}].emplace(runs_[run], &accepted);
    }
  }

  std::vector<symptom> read() {
    const bool may_have_change_points = watched_->runs.size() >= 2 * shortest_segment &&
                                        !std::ranges::all_of(watched_->runs, &run_info::is_judged);
    if (!may_have_change_points && changes_.empty()) return {};
    for (const series_info& each : series()) {
      const auto reported =
          changes_.extract({each.cell.key, each.measured.name, each.measured.unit});
      const bool is_watched = each.measured.decides && each.measured.better != direction::neither;
      if (reported || (is_watched && may_have_change_points))
        add(reader_.read(each), reported ? reported.mapped() : by_run<change_record>());
    }
    // `nightly` may have held a cell that is gone against those that took its place.
    for (const auto& [name, reported] : changes_) {
      const change_record& first = *reported.begin()->second;
      const bool rises =
          (first.after > first.before) == (first.verdict != change_verdict::improved);
      add({{0,
            watched_->target,
            {watched_->experiment, "", first.cell, "", ""},
            {first.metric, first.unit, rises ? direction::lower : direction::higher}},
           measure_settings().margin,
           {}},
          reported);
    }
    return std::move(symptoms_);
  }

 private:
  // The reader's runs lie in one array in the order of time, so their addresses have that order.
  template <class Record>
  using by_run = std::multimap<const run_info*, const Record*>;

  [[nodiscard]] std::vector<series_info> series() const {
    std::vector<series_info> all;
    db_->each("SELECT s.id, s.target, " GPUSWEEP_CELL_COLUMNS ", " GPUSWEEP_METRIC_COLUMNS
              " FROM _cell c CROSS JOIN _series s ON s.cell = c.id AND s.target = ? "
              "WHERE c.experiment = ?",
              {watched_->target, watched_->experiment}, [&](sql_row& row) {
                all.push_back({row.integer(), row.text(), read_identity(row), read_metric(row)});
              });
    return all;
  }

  void add(series_history history, const by_run<change_record>& reported) {
    figure_past past{std::move(history), {}, {}};
    std::vector<history_point>& points = past.history.points;
    const auto place_of = [&](const run_info* run) {
      return std::ranges::lower_bound(points, run, {}, &history_point::run);
    };
    const auto index_of = [&](const run_info* run) {
      return static_cast<std::size_t>(place_of(run) - points.begin());
    };
    for (const auto& [run, change] : reported) {
      // The figure may be that of a repeat, where the night's own run failed.
      if (const auto at = place_of(run); at == points.end() || at->run != run)
        points.insert(
            at, {run, at == points.begin() ? 1 : at[-1].method, change->after.value_or(0), {}});
      past.reported.push_back({index_of(run), change});
    }
    if (points.empty()) return;
    const series_info& of = past.history.series;
    for (const auto& [run, accepted] : acceptances_[{of.cell.key, of.measured.name}])
      past.acceptances.push_back({index_of(run), accepted});
    std::ranges::move(
        slowdowns_in(past, [&](const run_info& run) { return mean_in_run(*db_, of.id, run.id); }),
        std::back_inserter(symptoms_));
  }

  connection* db_;
  const watched_history* watched_;
  history_reader reader_;
  std::map<std::int64_t, const run_info*> runs_;
  std::map<std::array<std::string, 3>, by_run<change_record>> changes_;  // by cell, metric and unit
  std::map<std::array<std::string, 2>, by_run<acceptance_record>> acceptances_;
  std::vector<symptom> symptoms_;
};

}  // namespace

std::vector<symptom> read_slowdowns(connection& db, const watched_history& watched) {
  return slowdown_reader(db, watched).read();
}

}  // namespace gpusweep
