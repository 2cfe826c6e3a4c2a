#include "store/reading/run_reader.hpp"

#include <fmt/format.h>

#include "analysis/judge/executions.hpp"
#include "base/system/host.hpp"
#include "store/findings/finding_tables.hpp"
#include "store/reading/row_readers.hpp"
#include "store/sample_codec.hpp"
#include "store/searches.hpp"

#define RUN_COLUMNS                                                                              \
  "id, uuid, label, target, device, hardware, power_mode, started_at, finished_at, git_commit, " \
  "detail, git_branch, status, kind, source, git_dirty, seed, side_branch, judged, owner"

namespace gpusweep {
namespace {

run_info read_run(sql_row& row) {
  run_info run;
  run.id = row.integer();
  for (std::string* text :
       {&run.uuid, &run.label, &run.target, &run.device, &run.hardware, &run.power_mode,
        &run.started_at, &run.finished_at, &run.git_commit, &run.detail, &run.git_branch})
    *text = row.text();
  run.status = read_named<run_status>(row);
  run.kind = read_named<run_kind>(row);
  run.source = read_named<run_source>(row);
  if (const auto dirty = row.maybe_integer()) run.git_dirty = *dirty != 0;
  run.seed = row.maybe_integer();
  run.is_on_side_branch = row.integer() != 0;
  run.is_judged = row.integer() != 0;
  if (run.status == run_status::running && has_ended(row.text()))
    run.status = run_status::interrupted;
  return run;
}

std::vector<change_record> load_changes(connection& db, std::int64_t run) {
  std::vector<change_record> all;
  db.each(
      "SELECT experiment, cell, metric, unit, old_value, new_value, verdict, note, last_good_run, "
      "cause, first_bad_commit, evidence FROM _change WHERE run = ? ORDER BY position",
      {run}, [&](sql_row& row) {
        all.push_back({row.text(), row.text(), row.text(), row.text(), row.maybe_real(),
                       row.maybe_real(), read_named<change_verdict>(row), row.text()});
        all.back().last_good_run = row.maybe_integer();
        if (const auto cause = find_named<change_cause>(row.text()))
          all.back().behind = {*cause, row.text(), row.text()};
      });
  return all;
}

class run_loader {
 public:
  run_loader(connection& db, run_record& into) : db_(&db), run_(&into), id_(into.info.id) {}

  void load_experiments() {
    std::map<std::int64_t, std::shared_ptr<const std::string>> texts;
    db_->each(
        "SELECT name, plugin, method, description, path, measure, t.id, t.text FROM _experiment e "
        "LEFT JOIN _text t ON t.id = e.text WHERE run = ? ORDER BY position",
        {id_}, [&](sql_row& row) {
          experiment_info experiment{row.text(),
                                     row.text(),
                                     row.small_integer(),
                                     row.text(),
                                     row.text(),
                                     nullptr,
                                     measure_settings::from_json(row.text()),
                                     {}};
          if (const auto text = row.maybe_integer()) {
            if (!texts[*text]) texts[*text] = std::make_shared<const std::string>(row.text());
            experiment.text = texts[*text];
          }
          run_->experiments.push_back(std::move(experiment));
        });
    for (experiment_info& each : run_->experiments) {
      db_->each(
          "SELECT path, digest, t.id, t.text FROM _source s LEFT JOIN _text t ON t.id = s.text "
          "WHERE run = ? AND experiment = ? ORDER BY path",
          {id_, each.name}, [&](sql_row& row) {
            kernel_file& file = each.files.emplace_back(
                kernel_file{row.text(), row.text(), nullptr, row.maybe_integer().has_value()});
            if (file.is_source) file.bytes = std::make_shared<const std::string>(row.text());
          });
    }
  }

  void load_cells() {
    db_->each("SELECT c.id, " GPUSWEEP_CELL_COLUMNS
              ", status, detail, resolved_blocks, resolved_threads, rounds_done, verified "
              "FROM _attempt a JOIN _cell c ON c.id = a.cell WHERE run = ? ORDER BY position",
              {id_}, [&](sql_row& row) {
                cells_[row.integer()] = run_->cells.size();
                cell_record& cell = run_->cells.emplace_back();
                cell.identity = read_identity(row);
                cell.status = read_named<cell_status>(row);
                for (auto* text : {&cell.detail, &cell.resolved_blocks, &cell.resolved_threads})
                  *text = row.text();
                cell.rounds_done = row.small_integer();
                cell.verified = row.integer() != 0;
                cell.is_questioned = has_questioned_mark(cell.detail);
              });
  }

  void load_results() {
    db_->each("SELECT s.id, s.cell, " GPUSWEEP_METRIC_COLUMNS ", " GPUSWEEP_SUMMARY_COLUMNS
              " FROM _attempt a CROSS JOIN _series s ON s.cell = a.cell AND s.target = ? "
              "LEFT JOIN _result v ON v.run = a.run AND v.series = s.id "
              "WHERE a.run = ? AND (a.status != 'ok' OR v.value IS NOT NULL) "
              "AND " GPUSWEEP_IS_SERIES_OF_ATTEMPT " ORDER BY s.id",
              {run_->info.target, id_}, [&](sql_row& row) {
                const std::int64_t series = row.integer();
                const std::size_t cell = cells_.at(row.integer());
                auto& results = run_->cells[cell].results;
                series_[series] = {cell, results.size()};
                results.push_back({read_metric(row), read_summary(row), {}});
              });
  }

  void load_rounds() {
    db_->each("SELECT series, round, value FROM _round WHERE run = ? ORDER BY series, round", {id_},
              [&](sql_row& row) {
                auto& rounds = result_of(row.integer()).rounds;
                rounds.push_back({row.small_integer(), row.real(), {}});
              });
  }

  void load_samples(bool only_for_judge) {
    for (const auto& [series, place] : series_) {
      result& each = result_of(series);
      if (only_for_judge && !is_judged_by_samples(each.measured)) continue;
      db_->each("SELECT round, data FROM _samples WHERE run = ? AND series = ?", {id_, series},
                [&](sql_row& row) {
                  const auto round = std::ranges::lower_bound(each.rounds, row.small_integer(), {},
                                                              &round_record::round);
                  if (round != each.rounds.end()) round->samples = decode_samples(row.text());
                });
    }
  }

  void load_telemetry() {
    db_->each(
        "SELECT cell, round, sm_clock_mhz, memory_clock_mhz, temperature_c, power_w, throttle, "
        "power_mode FROM _telemetry WHERE run = ? ORDER BY cell, round",
        {id_}, [&](sql_row& row) {
          auto& all = run_->cells[cells_.at(row.integer())].sensors;
          all.push_back({row.small_integer(), row.maybe_real(), row.maybe_real(), row.maybe_real(),
                         row.maybe_real(), row.text(), row.text()});
        });
  }

  void load_raw_data() {
    db_->each(
        "SELECT cell, name, round, position, value FROM _series_value WHERE run = ? "
        "ORDER BY cell, name, round, position",
        {id_}, [&](sql_row& row) {
          auto& all = run_->cells[cells_.at(row.integer())].series;
          series_record series{row.text(), row.small_integer(), {}};
          if (row.integer() == 1 || all.empty()) all.push_back(std::move(series));
          all.back().values.push_back(row.real());
        });
    db_->each(
        "SELECT cell, name, round, data FROM _attachment WHERE run = ? "
        "ORDER BY cell, name, round",
        {id_}, [&](sql_row& row) {
          auto& all = run_->cells[cells_.at(row.integer())].attachments;
          all.push_back({row.text(), row.small_integer(), row.text()});
        });
  }

  void load_facts_and_claims() {
    db_->each("SELECT key, value FROM _fact WHERE run = ?", {id_},
              [&](sql_row& row) { run_->environment.insert({row.text(), row.text()}); });
    db_->each(
        "SELECT experiment, claim, cell, unit, value, ci_low, ci_high, bound, verdict, note "
        "FROM _claim WHERE run = ? ORDER BY position",
        {id_}, [&](sql_row& row) {
          run_->claims.push_back({row.text(), row.text(), row.text(), row.text(), row.maybe_real(),
                                  row.maybe_real(), row.maybe_real(), row.text(),
                                  read_named<claim_verdict>(row), row.text()});
        });
  }

 private:
  result& result_of(std::int64_t series) {
    const auto [cell, position] = series_.at(series);
    return run_->cells[cell].results[position];
  }

  connection* db_;
  run_record* run_;
  std::int64_t id_;
  std::unordered_map<std::int64_t, std::size_t> cells_;
  std::unordered_map<std::int64_t, std::pair<std::size_t, std::size_t>> series_;
};

}  // namespace

run_record load_run(connection& db, std::int64_t id, run_detail detail) {
  run_record run;
  db.read([&] {
    run.info = load_run_info(db, id);
    run_loader loader(db, run);
    loader.load_experiments();
    loader.load_facts_and_claims();
    loader.load_cells();
    loader.load_results();
    loader.load_telemetry();
    run.changes = load_changes(db, id);
    run.searches = load_searches(db, id);
    run.acceptances = load_acceptances(db, id);
    if (detail == run_detail::summaries) return;
    loader.load_rounds();
    loader.load_samples(detail == run_detail::rounds);
    if (detail == run_detail::everything) loader.load_raw_data();
  });
  return run;
}

run_info load_run_info(connection& db, std::int64_t id) {
  std::optional<run_info> run;
  db.each("SELECT " RUN_COLUMNS " FROM _run WHERE id = ?", {id},
          [&](sql_row& row) { run = read_run(row); });
  if (!run) throw input_error(fmt::format("there is no run {}; `gpusweep runs` lists them", id));
  return *run;
}

std::vector<run_info> list_runs(connection& db) {
  std::vector<run_info> runs;
  db.each("SELECT " RUN_COLUMNS " FROM _run ORDER BY started_at, id", {},
          [&](sql_row& row) { runs.push_back(read_run(row)); });
  return runs;
}

cell_counts count_cells(connection& db, std::int64_t run) {
  cell_counts counts;
  db.each(
      "SELECT total(status = 'ok'), total(status = 'unsupported'), "
      "total(status NOT IN ('ok', 'unsupported', 'pending')), total(status = 'pending') "
      "FROM _attempt WHERE run = ?",
      {run},
      [&](sql_row& row) { counts = {row.integer(), row.integer(), row.integer(), row.integer()}; });
  return counts;
}

}  // namespace gpusweep
