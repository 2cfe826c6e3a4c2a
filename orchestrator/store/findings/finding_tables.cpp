#include "store/findings/finding_tables.hpp"

#include <algorithm>
#include <map>

#include "analysis/findings/grouping.hpp"
#include "base/text.hpp"
#include "model/secrets/secrets.hpp"
#include "store/reading/row_readers.hpp"

#define SAME_ACCEPTANCE \
  "_acceptance WHERE run = ?1 AND experiment = ?2 AND cell = ?3 AND metric = ?4 AND level IS ?5"

namespace gpusweep {
namespace {

symptom read_symptom(sql_row& row) {
  return {read_named<finding_kind>(row),
          row.text(),
          row.text(),
          row.text(),
          row.text(),
          row.text(),
          row.text(),
          row.maybe_real(),
          row.maybe_real(),
          row.integer(),
          {row.text(), row.text()},
          row.text(),
          {read_named<change_cause>(row), row.text(), row.text()},
          split(row.text(), '\n'),
          row.text(),
          row.text(),
          {row.text(), row.text()}};
}

void insert_symptom(connection& db, std::int64_t finding, std::size_t position,
                    const symptom& each) {
  db.execute(
      "INSERT INTO _symptom VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, "
      "?, ?)",
      {finding,
       position,
       name_of(each.kind),
       each.target,
       or_null(each.side_branch),
       each.experiment,
       each.cell,
       each.metric,
       each.unit,
       each.before,
       each.after,
       each.run,
       each.since.at,
       or_null(each.since.commit),
       or_null(each.note),
       name_of(each.behind.cause),
       or_null(each.behind.first_bad_commit),
       or_null(each.behind.evidence),
       join(each.origins, "\n"),
       or_null(each.why),
       or_null(each.accepted_at),
       or_null(each.fixed.at),
       or_null(each.fixed.commit)});
}

void insert_finding(connection& db, const finding_record& each) {
  const symptom& worst = each.worst();
  const std::int64_t id = db.insert(
      "INSERT INTO _finding VALUES (nullif(?, 0), ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
      {each.id, name_of(each.status), name_of(worst.kind), join(each.targets, ", "),
       join(each.experiments, ", "), each.cells, worst.ratio(), each.since.at,
       or_null(each.since.commit), name_of(each.behind.cause),
       or_null(each.behind.first_bad_commit), or_null(each.behind.evidence), or_null(each.why),
       or_null(each.fixed.at), or_null(each.fixed.commit), or_null(worst.side_branch)});
  for (std::size_t i = 0; i < each.symptoms.size(); ++i)
    insert_symptom(db, id, i, each.symptoms[i]);
}

}  // namespace

std::vector<finding_record> load_findings(connection& db) {
  std::map<std::int64_t, std::vector<symptom>> by_id;
  db.each(
      "SELECT finding, kind, target, side_branch, experiment, cell, metric, unit, old_value, "
      "new_value, run, since, since_commit, note, cause, first_bad_commit, evidence, origins, why, "
      "accepted_at, fixed_at, fixed_commit FROM _symptom",
      {}, [&](sql_row& row) {
        std::vector<symptom>& own = by_id[row.integer()];
        own.push_back(read_symptom(row));
      });
  std::vector<finding_record> all;
  all.reserve(by_id.size());
  for (auto& [id, symptoms] : by_id) all.push_back(summed_up(id, std::move(symptoms)));
  std::ranges::sort(all, {},
                    [](const finding_record& each) { return std::tie(each.since.at, each.id); });
  return all;
}

void store_findings(connection& db, std::span<const finding_record> findings) {
  db.write([&] {
    db.script("DELETE FROM _symptom; DELETE FROM _finding");
    for (const finding_record& each : findings) insert_finding(db, each);
  });
}

std::vector<acceptance_record> load_acceptances(connection& db, std::int64_t run) {
  std::vector<acceptance_record> all;
  db.each("SELECT experiment, cell, metric, level, why, accepted_at FROM _acceptance WHERE run = ?",
          {run}, [&](sql_row& row) {
            all.push_back(
                {row.text(), row.text(), row.text(), row.maybe_real(), row.text(), row.text()});
          });
  return all;
}

bool add_acceptances(connection& db, std::int64_t run, std::span<const acceptance_record> all) {
  int added = 0;
  for (const acceptance_record& each : all) {
    const sql_values same{run,         each.experiment, each.cell,
                          each.metric, each.level,      each.accepted_at};
    db.execute("DELETE FROM " SAME_ACCEPTANCE " AND accepted_at < ?6", same);
    if (db.integer("SELECT 1 FROM " SAME_ACCEPTANCE " AND accepted_at >= ?6", same)) continue;
    added += db.execute("INSERT INTO _acceptance VALUES (?, ?, ?, ?, ?, ?, ?)",
                        {run, each.experiment, each.cell, each.metric, each.level, masked(each.why),
                         each.accepted_at});
  }
  return added > 0;
}

}  // namespace gpusweep
