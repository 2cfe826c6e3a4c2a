#include "store/upgrade/old_names.hpp"

#include <fmt/format.h>

#include "model/secrets/masked_names.hpp"
#include "store/identities.hpp"
#include "store/reading/run_reader.hpp"

namespace gpusweep {
namespace {

class name_rewriter {
 public:
  explicit name_rewriter(connection& db) : db_(&db) {}

  // `after` is `before`, in the same order and with other names.
  void rewrite(const run_record& before, const run_record& after) {
    const run_info& run = before.info;
    if (std::tie(run.label, run.device, run.hardware) !=
        std::tie(after.info.label, after.info.device, after.info.hardware)) {
      db_->execute("UPDATE _run SET label = ?, device = ?, hardware = ? WHERE id = ?",
                   {or_null(after.info.label), or_null(after.info.device),
                    or_null(after.info.hardware), run.id});
    }
    for (const auto& [key, value] : after.environment) {
      db_->execute("UPDATE _fact SET value = ?1 WHERE run = ?2 AND key = ?3 AND value != ?1",
                   {value, run.id, key});
    }
    for (std::size_t i = 0; i < before.experiments.size(); ++i) {
      db_->execute(
          "UPDATE _experiment SET name = ?1, description = ?2 WHERE run = ?3 AND name = ?4 "
          "AND (name != ?1 OR description IS NOT ?2)",
          {after.experiments[i].name, or_null(after.experiments[i].description), run.id,
           before.experiments[i].name});
    }
    for (std::size_t i = 0; i < before.cells.size(); ++i)
      rewrite_cell(run, before.cells[i], after.cells[i]);
  }

  // A measured run may have had the same names, and keeps them.
  void drop_old_rows() {
    if (old_series_.empty() && old_cells_.empty()) return;
    db_->script(fmt::format(
        "DELETE FROM _series WHERE id IN ({0}) AND id NOT IN "
        "(SELECT series FROM _result UNION SELECT series FROM _round);"
        "DELETE FROM _series WHERE cell IN ({1}) AND cell NOT IN (SELECT cell FROM _attempt);"
        "DELETE FROM _cell WHERE id IN ({1}) AND id NOT IN (SELECT cell FROM _attempt)",
        list_of(old_series_), list_of(old_cells_)));
  }

 private:
  static std::string list_of(const std::set<std::int64_t>& ids) {
    return join(transformed(ids, [](std::int64_t id) { return std::to_string(id); }), ",");
  }

  void rewrite_cell(const run_info& run, const cell_record& before, const cell_record& after) {
    const auto name_of_metric = [](const result& each) { return each.measured.name; };
    const bool is_same_cell = before.identity.experiment == after.identity.experiment &&
                              before.identity.settings == after.identity.settings;
    if (is_same_cell &&
        std::ranges::equal(before.results, after.results, {}, name_of_metric, name_of_metric))
      return;
    const std::int64_t from = cell_id(*db_, before.identity);
    const std::int64_t to = cell_id(*db_, after.identity);
    if (from != to) move_cell(run, from, to);
    for (std::size_t i = 0; i < before.results.size(); ++i) {
      const metric& measured = before.results[i].measured;
      const std::int64_t old_series = series_id(run, from, measured);
      db_->execute(
          "INSERT OR IGNORE INTO _series (cell, target, metric, unit, better, decides, summary) "
          "SELECT ?, target, ?, unit, better, decides, summary FROM _series WHERE id = ?",
          {to, after.results[i].measured.name, old_series});
      move_series(run, old_series, series_id(run, to, after.results[i].measured));
    }
  }

  std::int64_t series_id(const run_info& run, std::int64_t cell, const metric& measured) {
    return db_
        ->integer(
            "SELECT id FROM _series WHERE cell = ? AND target = ? AND metric = ? AND unit = ?",
            {cell, run.target, measured.name, measured.unit})
        .value_or(0);
  }

  void move_cell(const run_info& run, std::int64_t from, std::int64_t to) {
    old_cells_.insert(from);
    for (const char* sql : {"UPDATE _attempt SET cell = ? WHERE run = ? AND cell = ?",
                            "UPDATE _series_value SET cell = ? WHERE run = ? AND cell = ?",
                            "UPDATE _attachment SET cell = ? WHERE run = ? AND cell = ?",
                            "UPDATE _telemetry SET cell = ? WHERE run = ? AND cell = ?"})
      db_->execute(sql, {to, run.id, from});
    if (db_->execute("DELETE FROM _newest WHERE target = ? AND cell = ? AND run = ?",
                     {run.target, from, run.id}) == 0)
      return;
    db_->execute(
        "INSERT OR REPLACE INTO _newest SELECT ?1, ?2, ?3 WHERE NOT EXISTS ("
        "SELECT 1 FROM _newest n JOIN _run r ON r.id = n.run WHERE n.target = ?1 AND n.cell = ?2 "
        "AND (r.started_at > ?4 OR (r.started_at = ?4 AND r.id > ?3)))",
        {run.target, to, run.id, run.started_at});
  }

  void move_series(const run_info& run, std::int64_t from, std::int64_t to) {
    if (from == to) return;
    old_series_.insert(from);
    for (const char* sql : {"UPDATE _result SET series = ? WHERE run = ? AND series = ?",
                            "UPDATE _round SET series = ? WHERE run = ? AND series = ?",
                            "UPDATE _samples SET series = ? WHERE run = ? AND series = ?"})
      db_->execute(sql, {to, run.id, from});
  }

  connection* db_;
  std::set<std::int64_t> old_cells_;
  std::set<std::int64_t> old_series_;
};

}  // namespace

void mask_imported_names(connection& db) {
  name_rewriter rewriter(db);
  for (const run_info& each : list_runs(db)) {
    if (each.source != run_source::imported) continue;
    const run_record before = load_run(db, each.id, run_detail::summaries);
    run_record after = before;
    mask_names(after);
    rewriter.rewrite(before, after);
  }
  rewriter.drop_old_rows();
}

}  // namespace gpusweep
