#include "store/run_writer.hpp"

#include <fmt/format.h>

#include "analysis/summary.hpp"
#include "analysis/true_bandwidth.hpp"
#include "base/system/host.hpp"
#include "base/text.hpp"
#include "base/utc.hpp"
#include "model/secrets/concealed_text.hpp"
#include "model/secrets/secrets.hpp"
#include "store/findings/finding_tables.hpp"
#include "store/identities.hpp"
#include "store/sample_codec.hpp"
#include "store/searches.hpp"

namespace gpusweep {

run_writer run_writer::create(connection& db, const run_record& run,
                              std::optional<std::int64_t> id) {
  run_writer writer(db, run.info);
  const run_info& info = run.info;
  const std::string owner = info.status == run_status::running ? process_identity() : "";
  db.write([&] {
    writer.run_.id = db.insert(
        "INSERT INTO _run (id, uuid, label, target, device, hardware, power_mode, started_at, "
        "finished_at, status, kind, source, git_commit, git_dirty, seed, detail, owner, "
        "git_branch, "
        "side_branch, judged) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        {id,
         info.uuid,
         or_null(info.label),
         info.target,
         or_null(info.device),
         or_null(info.hardware),
         or_null(info.power_mode),
         info.started_at,
         or_null(info.finished_at),
         name_of(info.status),
         name_of(info.kind),
         name_of(info.source),
         or_null(info.git_commit),
         std::optional<int>(info.git_dirty),
         info.seed,
         or_null(masked(info.detail)),
         or_null(owner),
         or_null(info.git_branch),
         info.is_on_side_branch ? 1 : 0,
         info.is_judged ? 1 : 0});
    for (const auto& [key, value] : run.environment)
      db.execute("INSERT INTO _fact VALUES (?, ?, ?)",
                 {writer.id(), key, concealed_fact(key, value)});
    for (std::size_t i = 0; i < run.experiments.size(); ++i)
      writer.insert_experiment(run.experiments[i], i);
    writer.add_cells(run.cells);
    writer.insert_claims(run.claims);
    add_changes(db, writer.id(), run.changes);
    store_searches(db, writer.id(), run.searches);
    add_acceptances(db, writer.id(), run.acceptances);
  });
  return writer;
}

run_writer run_writer::resume(connection& db, const run_info& run) {
  run_writer writer(db, run);
  db.write([&] {
    mark_abandoned_runs(db);
    if (db.execute(
            "UPDATE _run SET status = 'running', finished_at = NULL, detail = NULL, owner = ? "
            "WHERE id = ? AND status = 'interrupted'",
            {process_identity(), run.id}) == 0) {
      throw input_error(fmt::format("another gpusweep is still measuring run {}", run.id));
    }
    db.each("SELECT cell FROM _attempt WHERE run = ? ORDER BY position", {run.id},
            [&](sql_row& row) { writer.cells_.push_back(row.integer()); });
  });
  return writer;
}

void run_writer::add_facts(const fact_map& facts) {
  ticks_ = clock_ticks(facts);
  db_->write([&] {
    for (const auto& [key, value] : facts) {
      db_->execute("INSERT OR IGNORE INTO _fact VALUES (?, ?, ?)", {id(), key, value});
    }
    db_->execute(
        "UPDATE _run SET device = ?, hardware = ?, power_mode = ? "
        "WHERE id = ? AND device IS NULL",
        {or_null(fact_or_empty(facts, "device")), or_null(hardware_of(facts)),
         or_null(fact_or_empty(facts, "power_mode")), id()});
  });
}

void run_writer::add_cells(std::span<const cell_record> cells) {
  db_->write([&] {
    for (const cell_record& each : cells) insert_cell(each);
  });
}

void run_writer::add_round(std::size_t position, const manifest& plugin, int round,
                           const round_outcome& outcome, cell_status status) {
  const std::int64_t cell = cells_.at(position);
  const bool measured = outcome.status == cell_status::ok;
  db_->write([&] {
    insert_records(cell, plugin, round, outcome);
    for (const metric& each : plugin.metrics) {
      // So that `latest` shows a cell that never ran.
      if (!measured && (each.decides || &each == &plugin.metrics.front()))
        series_for(*db_, cell, run_, each);
    }
    if (!outcome.sensors.empty()) insert_telemetry(cell, round, outcome.sensors);
    db_->execute(
        "UPDATE _attempt SET status = ?, detail = ?, rounds_done = ?, verified = ?, "
        "resolved_blocks = coalesce(?, resolved_blocks), "
        "resolved_threads = coalesce(?, resolved_threads) WHERE run = ? AND cell = ?",
        {name_of(status), or_null(outcome.detail), measured ? round : round - 1,
         outcome.verified ? 1 : 0, or_null(fact_or_empty(outcome.facts, "resolved_blocks")),
         or_null(fact_or_empty(outcome.facts, "resolved_threads")), id(), cell});
    if (measured) withhold_bandwidth(cell, plugin);
    if (status == cell_status::ok) summarise_cell(cell, plugin);
    if (status != cell_status::pending) point_latest_at(cell);
  });
}

void run_writer::add_to_round(std::size_t position, const manifest& plugin, int round,
                              const round_outcome& outcome) {
  if (outcome.samples.empty() && outcome.attachments.empty()) return;
  const std::int64_t cell = cells_.at(position);
  db_->write([&] {
    insert_records(cell, plugin, round, outcome);
    withhold_bandwidth(cell, plugin);
  });
}

void run_writer::set_owed_passes(std::size_t position, const owed_passes& owed) {
  db_->execute("UPDATE _attempt SET owed_passes = ?, memos = ? WHERE run = ? AND cell = ?",
               {join(owed.names, ","), or_null(owed.memos), id(), cells_.at(position)});
}

std::vector<std::optional<owed_passes>> run_writer::load_owed_passes() const {
  std::vector<std::optional<owed_passes>> all;
  db_->each(
      "SELECT owed_passes IS NULL, owed_passes, memos FROM _attempt WHERE run = ? "
      "ORDER BY position",
      {id()}, [&](sql_row& row) {
        std::optional<owed_passes>& own = all.emplace_back();
        if (row.integer() != 0) return;
        const std::string names = row.text();
        own = {names.empty() ? std::vector<std::string>() : split(names, ','), row.text()};
      });
  return all;
}

void run_writer::set_facts(const fact_map& facts) {
  db_->write([&] {
    for (const auto& [key, value] : facts)
      db_->execute("INSERT OR REPLACE INTO _fact VALUES (?, ?, ?)", {id(), key, value});
  });
}

void run_writer::end_cell(std::size_t position, const manifest& plugin) {
  const std::int64_t cell = cells_.at(position);
  db_->write([&] {
    db_->execute("UPDATE _attempt SET status = 'ok' WHERE run = ? AND cell = ?", {id(), cell});
    summarise_cell(cell, plugin);
    point_latest_at(cell);
  });
}

void run_writer::start_over(std::size_t position) {
  const std::int64_t cell = cells_.at(position);
  db_->write([&] {
    for (const char* table : {"_result", "_round", "_samples"}) {
      db_->script(fmt::format(
          "DELETE FROM {} WHERE run = {} AND series IN (SELECT id FROM _series WHERE cell = {})",
          table, id(), cell));
    }
    for (const char* table : {"_series_value", "_attachment", "_telemetry"})
      db_->script(fmt::format("DELETE FROM {} WHERE run = {} AND cell = {}", table, id(), cell));
    db_->execute(
        "UPDATE _attempt SET status = 'pending', detail = NULL, rounds_done = 0, "
        "owed_passes = '', memos = NULL WHERE run = ? AND cell = ?",
        {id(), cell});
  });
}

void run_writer::complete(std::span<const claim_record> claims, const fact_map& facts) {
  db_->write([&] {
    insert_claims(claims);
    set_facts(facts);
    finish(run_status::complete, "");
  });
}

void run_writer::interrupt(const std::string& cause) {
  db_->write([&] { finish(run_status::interrupted, cause); });
}

void run_writer::finish(run_status status, const std::string& detail) {
  db_->execute("UPDATE _run SET status = ?, detail = ?, finished_at = ?, owner = NULL WHERE id = ?",
               {name_of(status), or_null(masked_output(detail)), utc_now(), id()});
}

// A pass that failed leaves only its attachments, such as its log.
void run_writer::insert_records(std::int64_t cell, const manifest& plugin, int round,
                                const round_outcome& outcome) {
  for (const auto& [name, data] : outcome.attachments) insert_attachment(cell, {name, round, data});
  if (outcome.status != cell_status::ok) return;
  for (const metric& each : plugin.metrics) {
    const auto samples = outcome.samples.find(each.name);
    if (samples != outcome.samples.end())
      insert_round(series_for(*db_, cell, run_, each),
                   make_round(round, samples->second, each.summary));
  }
  for (const metric& each : outcome.parts)
    insert_round(series_for(*db_, cell, run_, each),
                 make_round(round, outcome.samples.at(each.name), each.summary));
  for (const auto& [name, values] : outcome.series) insert_series(cell, {name, round, values});
}

void run_writer::insert_telemetry(std::int64_t cell, int round, const telemetry& read) {
  db_->execute("INSERT INTO _telemetry VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
               {id(), cell, round, read.sm_clock_mhz, read.memory_clock_mhz, read.temperature_c,
                read.power_w, or_null(read.throttle), or_null(read.power_mode)});
}

void run_writer::insert_experiment(const experiment_info& experiment, std::size_t position) {
  if (experiment.text && !texts_.contains(experiment.text))
    texts_[experiment.text] = text_id(*db_, conceal_text(*experiment.text).text);
  const sql_value text = experiment.text ? sql_value(texts_[experiment.text]) : sql_value();
  db_->execute("INSERT INTO _experiment VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
               {id(), experiment.name, position, experiment.plugin, experiment.method,
                or_null(experiment.description), or_null(experiment.path), text,
                experiment.measure.to_json()});
  for (const kernel_file& each : experiment.files) {
    const sql_value source =
        each.is_source && each.bytes ? sql_value(text_id(*db_, *each.bytes)) : sql_value();
    db_->execute("INSERT INTO _source VALUES (?, ?, ?, ?, ?)",
                 {id(), experiment.name, each.path, each.digest, source});
  }
}

void run_writer::insert_cell(const cell_record& record) {
  const std::int64_t cell = cell_id(*db_, record.identity);
  db_->execute("INSERT INTO _attempt VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, NULL)",
               {id(), cell, cells_.size(), name_of(record.status),
                or_null(masked_output(record.detail)), or_null(record.resolved_blocks),
                or_null(record.resolved_threads), record.rounds_done, record.verified ? 1 : 0,
                record.rounds_done == 0 ? sql_value(std::string_view("")) : sql_value()});
  cells_.push_back(cell);
  for (const result& each : record.results) {
    const stored_series series = series_for(*db_, cell, run_, each.measured);
    for (const round_record& round : each.rounds) insert_round(series, round);
    if (!each.total || record.status != cell_status::ok) continue;
    result converted{each.measured, each.total, {}};
    converted.scale(series.factor);
    insert_summary(series.id, *converted.total);
  }
  for (const series_record& each : record.series) insert_series(cell, each);
  for (const attachment& each : record.attachments)
    insert_attachment(cell, each.name == "log"
                                ? attachment{each.name, each.round, masked_output(each.data)}
                                : each);
  for (const telemetry& each : record.sensors) insert_telemetry(cell, each.round, each);
  if (record.status != cell_status::pending) point_latest_at(cell);
}

void run_writer::insert_claims(std::span<const claim_record> claims) {
  for (std::size_t i = 0; i < claims.size(); ++i) {
    const claim_record& each = claims[i];
    db_->execute(
        "INSERT INTO _claim VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        {id(), i, each.experiment, each.claim, each.cell, each.unit, each.value, each.ci_low,
         each.ci_high, each.bound, name_of(each.verdict), or_null(each.note)});
  }
}

void run_writer::insert_round(const stored_series& series, const round_record& round) {
  db_->execute("INSERT INTO _round VALUES (?, ?, ?, ?)",
               {id(), series.id, round.round, round.value * series.factor});
  if (round.samples.empty()) return;
  const auto samples = transformed(round.samples, [&](double one) { return one * series.factor; });
  db_->execute("INSERT INTO _samples VALUES (?, ?, ?, ?)",
               {id(), series.id, round.round, sql_value::blob{encode_samples(samples)}});
}

void run_writer::insert_summary(std::int64_t series, const summary& total) {
  db_->execute("INSERT OR REPLACE INTO _result VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
               {id(), series, total.value, total.ci_low, total.ci_high, total.p99, total.rounds,
                total.samples, total.resolution});
}

void run_writer::insert_series(std::int64_t cell, const series_record& series) {
  for (std::size_t i = 0; i < series.values.size(); ++i) {
    db_->execute("INSERT INTO _series_value VALUES (?, ?, ?, ?, ?, ?)",
                 {id(), cell, series.name, series.round, i + 1, series.values[i]});
  }
}

void run_writer::insert_attachment(std::int64_t cell, const attachment& attached) {
  db_->execute("INSERT OR REPLACE INTO _attachment VALUES (?, ?, ?, ?, ?)",
               {id(), cell, attached.name, attached.round, sql_value::blob{attached.data}});
}

// Counters come only with the first round, perhaps before the run was resumed, and each later round
// brings a bandwidth and a detail of its own. So all of it is read from what is stored.
void run_writer::withhold_bandwidth(std::int64_t cell, const manifest& plugin) {
  if (plugin.find_metric("bandwidth") == nullptr || plugin.metrics_of_pass("counters").empty())
    return;
  cell_record stored;
  fact_map facts;
  db_->each("SELECT key, value FROM _fact WHERE run = ?", {id()}, [&](sql_row& row) {
    std::string& value = facts[row.text()];
    value = row.text();
  });
  db_->each(
      "SELECT settings, detail FROM _attempt a JOIN _cell c ON c.id = a.cell "
      "WHERE run = ? AND cell = ?",
      {id(), cell}, [&](sql_row& row) {
        stored.identity.settings = row.text();
        stored.detail = row.text();
      });
  std::vector<std::int64_t> doubted;
  // The newest round is the one that is sure to have both a time and a rate.
  db_->each(
      "SELECT s.id, s.metric, r.value, max(r.round) FROM _series s "
      "CROSS JOIN _round r ON r.run = ? AND r.series = s.id "
      "WHERE s.cell = ? AND s.target = ? GROUP BY s.id",
      {id(), cell, run_.target}, [&](sql_row& row) {
        const std::int64_t series = row.integer();
        result& newest = stored.results.emplace_back();
        newest.measured.name = row.text();
        newest.total.emplace().value = row.real();
        if (rests_on_stated_bytes(newest.measured.name)) doubted.push_back(series);
      });
  if (!withhold_false_bandwidth(stored, facts)) return;
  for (const std::int64_t series : doubted) {
    for (const char* table : {"_result", "_round", "_samples"})
      db_->script(
          fmt::format("DELETE FROM {} WHERE run = {} AND series = {}", table, id(), series));
  }
  db_->execute("UPDATE _attempt SET detail = ? WHERE run = ? AND cell = ?",
               {stored.detail, id(), cell});
}

void run_writer::summarise_cell(std::int64_t cell, const manifest& plugin) {
  std::map<std::pair<std::int64_t, std::string>, std::vector<round_record>> rounds;
  db_->each(
      "SELECT s.id, s.metric, r.round, r.value, b.data FROM _series s "
      "CROSS JOIN _round r ON r.run = ? AND r.series = s.id "
      "CROSS JOIN _samples b ON b.run = r.run AND b.series = r.series AND b.round = r.round "
      "WHERE s.cell = ? AND s.target = ?",
      {id(), cell, run_.target}, [&](sql_row& row) {
        auto& of_series = rounds[{row.integer(), row.text()}];
        of_series.push_back({row.small_integer(), row.real(), decode_samples(row.text())});
      });
  for (const auto& [series, each] : rounds)
    insert_summary(series.first, ticks_.summary_of(each, plugin, series.second));
}

void run_writer::point_latest_at(std::int64_t cell) {
  if (run_.kind != run_kind::full) return;
  db_->execute(
      "INSERT OR REPLACE INTO _newest SELECT ?1, ?2, ?3 WHERE NOT EXISTS ("
      "  SELECT 1 FROM _newest n JOIN _run r ON r.id = n.run WHERE n.target = ?1 AND n.cell = ?2"
      "  AND CASE WHEN r.side_branch != ?5 THEN ?5 "
      "  ELSE r.started_at > ?4 OR (r.started_at = ?4 AND r.id > ?3) END)",
      {run_.target, cell, id(), run_.started_at, run_.is_on_side_branch ? 1 : 0});
}

void add_changes(connection& db, std::int64_t run, std::span<const change_record> changes) {
  db.write([&] {
    for (std::size_t i = 0; i < changes.size(); ++i) {
      const change_record& each = changes[i];
      const attribution behind = each.behind.value_or(attribution());
      db.execute(
          "INSERT OR REPLACE INTO _change VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
          {run, i, each.experiment, each.cell, each.metric, each.unit, each.before, each.after,
           name_of(each.verdict), or_null(masked_output(each.note)),
           or_null(each.behind ? name_of(behind.cause) : ""), or_null(behind.first_bad_commit),
           or_null(masked_output(behind.evidence)), each.last_good_run});
    }
  });
}

void mark_judged(connection& db, std::int64_t run) {
  db.execute("UPDATE _run SET judged = 1 WHERE id = ?", {run});
}

void mark_abandoned_runs(connection& db) {
  std::vector<std::pair<std::int64_t, std::string>> abandoned;
  db.each("SELECT id, owner FROM _run WHERE status = 'running'", {}, [&](sql_row& row) {
    const std::int64_t id = row.integer();
    if (const std::string owner = row.text(); has_ended(owner)) abandoned.emplace_back(id, owner);
  });
  for (const auto& [id, owner] : abandoned) {
    db.execute(
        "UPDATE _run SET status = 'interrupted', owner = NULL "
        "WHERE id = ? AND status = 'running' AND owner IS ?",
        {id, or_null(owner)});
  }
}

}  // namespace gpusweep
