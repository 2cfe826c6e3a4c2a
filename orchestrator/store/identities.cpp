#include "store/identities.hpp"

#include "base/units.hpp"

namespace gpusweep {

std::int64_t text_id(connection& db, const std::string& text) {
  if (const auto id = db.integer("SELECT id FROM _text WHERE text = ?", {text})) return *id;
  return db.insert("INSERT INTO _text (text) VALUES (?)", {text});
}

std::int64_t cell_id(connection& db, const cell_identity& cell) {
  std::optional<std::int64_t> id;
  bool is_current = false;
  // One key has more settings than before only if its plugin has gained a parameter.
  db.each(
      "SELECT id, length(settings) >= length(?) FROM _cell "
      "WHERE experiment = ? AND key = ? AND plugin = ?",
      {cell.settings, cell.experiment, cell.key, cell.plugin}, [&](sql_row& row) {
        id = row.integer();
        is_current = row.integer() != 0;
      });
  if (id && is_current) return *id;

  value_map values = parse_settings(cell.settings);
  if (values.contains("blocks") && values.contains("threads"))
    values.emplace("grid", values["blocks"] + "x" + values["threads"]);
  return db.insert(
      "INSERT OR REPLACE INTO _cell (id, experiment, key, plugin, settings, params, kernel, grid, "
      "blocks, threads, memory, streams, elements) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
      {id, cell.experiment, cell.key, cell.plugin, cell.settings, cell.params,
       or_null(values["kernel"]), or_null(values["grid"]), or_null(values["blocks"]),
       or_null(values["threads"]), or_null(values["memory"]), or_null(values["streams"]),
       or_null(values["elements"])});
}

stored_series series_for(connection& db, std::int64_t cell, const run_info& run,
                         const metric& measured) {
  const std::string& target = run.target;
  std::optional<std::int64_t> id;
  double factor = 1;
  bool is_current = true;
  db.each(
      "SELECT id, unit, better = ? AND decides = ? AND summary = ? AND origin = ? FROM _series "
      "WHERE cell = ? AND target = ? AND metric = ?",
      {name_of(measured.better), measured.decides ? 1 : 0, name_of(measured.summary),
       name_of(measured.origin), cell, target, measured.name},
      [&](sql_row& row) {
        const std::int64_t candidate = row.integer();
        const std::optional<double> to_its_unit = unit_factor(measured.unit, row.text());
        if (id || !to_its_unit) return;
        id = candidate;
        factor = *to_its_unit;
        is_current = row.integer() != 0;
      });
  if (!is_current) {
    db.execute(
        "UPDATE _series SET better = ?1, decides = ?2, summary = ?5, origin = ?6 WHERE id = ?3 "
        "AND NOT EXISTS (SELECT 1 FROM _result v JOIN _run r ON r.id = v.run "
        "WHERE v.series = ?3 AND r.started_at > ?4)",
        {name_of(measured.better), measured.decides ? 1 : 0, id, run.started_at,
         name_of(measured.summary), name_of(measured.origin)});
  }
  if (id) return {*id, factor};
  id = db.insert(
      "INSERT INTO _series (cell, target, metric, unit, better, decides, summary, origin) "
      "VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
      {cell, target, measured.name, measured.unit, name_of(measured.better),
       measured.decides ? 1 : 0, name_of(measured.summary), name_of(measured.origin)});
  return {*id, 1};
}

}  // namespace gpusweep
