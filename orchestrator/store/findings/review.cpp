#include "store/findings/review.hpp"

#include <fmt/format.h>
#include <sqlite3.h>
#include <algorithm>
#include <iterator>
#include <set>

#include "analysis/findings/grouping.hpp"
#include "analysis/history/history_line.hpp"
#include "base/error.hpp"
#include "base/utc.hpp"
#include "model/readable.hpp"
#include "store/findings/finding_tables.hpp"
#include "store/findings/watched_history.hpp"
#include "store/reading/row_readers.hpp"
#include "store/reading/run_reader.hpp"

namespace gpusweep {
namespace {

using histories_by_experiment = std::map<std::string, watched_history>;

// As for a night's baseline, runs by hand count only before the first night, and with uncommitted
// changes only if there are no others.
void keep_runs_that_count(std::vector<run_info>& runs) {
  const auto is_by_hand = [](const run_info& each) {
    return !each.is_judged && each.source == run_source::measured;
  };
  const auto is_draft = [](const run_info& each) {
    return !each.is_judged && each.git_dirty.value_or(false);
  };
  runs.erase(
      std::remove_if(std::ranges::find_if(runs, &run_info::is_judged), runs.end(), is_by_hand),
      runs.end());
  if (!std::ranges::all_of(runs, is_draft)) std::erase_if(runs, is_draft);
}

// All but the runs. Each query reads the target's rows once, for all of its experiments.
void read_records(connection& db, const std::string& target, histories_by_experiment& into) {
  const auto each_row = [&](const char* sql, const auto& take) {
    db.each(sql, {target}, [&](sql_row& row) {
      const std::int64_t run = row.integer();
      const auto found = into.find(row.text());
      if (found != into.end()) take(found->second, run, row);
    });
  };
  each_row(
      "SELECT c.run, c.experiment, c.cell, c.metric, c.unit, c.old_value, c.new_value, c.verdict, "
      "c.note, coalesce(c.cause, 'unknown'), c.first_bad_commit, c.evidence "
      "FROM _run r CROSS JOIN _change c ON c.run = r.id WHERE r.target = ?",
      [](watched_history& to, std::int64_t run, sql_row& row) {
        to.changes.emplace_back(
            run, change_record{to.experiment, row.text(), row.text(), row.text(), row.maybe_real(),
                               row.maybe_real(), read_named<change_verdict>(row), row.text(),
                               attribution{read_named<change_cause>(row), row.text(), row.text()}});
      });
  each_row(
      "SELECT a.run, a.experiment, a.cell, a.metric, a.level, a.why, a.accepted_at "
      "FROM _run r CROSS JOIN _acceptance a ON a.run = r.id WHERE r.target = ? ORDER BY "
      "a.accepted_at",
      [](watched_history& to, std::int64_t run, sql_row& row) {
        to.acceptances.emplace_back(
            run, acceptance_record{to.experiment, row.text(), row.text(), row.maybe_real(),
                                   row.text(), row.text()});
      });
  each_row(
      "SELECT a.run, c.experiment, c.key, a.status || coalesce(': ' || a.detail, '') FROM _run r "
      "CROSS JOIN _attempt a ON a.run = r.id AND a.status NOT IN ('ok', 'unsupported', 'pending') "
      "CROSS JOIN _cell c ON c.id = a.cell WHERE r.target = ? AND r.kind = 'full'",
      [](watched_history& to, std::int64_t run, sql_row& row) {
        to.failures.emplace_back(run, failure_record{row.text(), "", row.text()});
      });
  each_row(
      "SELECT c.run, c.experiment, c.cell, c.claim, c.unit, c.bound, c.value FROM _run r CROSS "
      "JOIN "
      "_claim c ON c.run = r.id AND c.verdict = 'fails' WHERE r.target = ? AND r.kind = 'full'",
      [](watched_history& to, std::int64_t run, sql_row& row) {
        claim_record claim;
        for (std::string* text : {&claim.cell, &claim.claim, &claim.unit, &claim.bound})
          *text = row.text();
        to.failures.emplace_back(
            run, failure_record{claim.cell, claim.as_metric(),
                                fmt::format("{}: {}, claimed {}", claim.claim,
                                            readable(row.real(), claim.unit), claim.bound)});
      });
}

// Those that measured the experiment, or in which `nightly` found it gone.
std::vector<run_info> runs_of(connection& db, const watched_history& watched,
                              const std::map<std::int64_t, const run_info*>& of_target) {
  std::set<const run_info*> found;
  const auto add = [&](std::int64_t id) {
    if (const auto run = of_target.find(id); run != of_target.end()) found.insert(run->second);
  };
  db.each("SELECT run FROM _experiment WHERE name = ?", {watched.experiment},
          [&](sql_row& row) { add(row.integer()); });
  for (const auto& [run, change] : watched.changes) add(run);
  return transformed(found, [](const run_info* each) { return *each; });
}

// The main line has findings, and so has each side branch that `nightly` watches.
void add_symptoms(connection& db, watched_history& watched, const std::vector<run_info>& runs,
                  std::vector<symptom>& to) {
  std::set<std::string> lines;
  for (const run_info& each : runs) {
    if (each.is_judged || !each.is_on_side_branch) lines.insert(line_of(each));
  }
  for (const std::string& line : lines) {
    watched.runs = runs_on_line(runs, line);
    keep_runs_that_count(watched.runs);
    for (const auto read : {read_slowdowns, read_failures}) {
      for (symptom& each : read(db, watched)) {
        if (each.side_branch == line) to.push_back(std::move(each));
      }
    }
  }
}

void review_target(connection& db, const std::string& target, histories_by_experiment& histories,
                   const std::vector<run_info>& all_runs, std::vector<symptom>& to) {
  std::map<std::int64_t, const run_info*> runs;
  for (const run_info& each : all_runs) {
    if (each.target == target && each.status == run_status::complete && each.kind == run_kind::full)
      runs[each.id] = &each;
  }
  read_records(db, target, histories);
  for (auto& [name, watched] : histories) {
    add_symptoms(db, watched, runs_of(db, watched, runs), to);
    watched = {};
  }
}

// A target's later runs may show that an experiment which failed there has been renamed.
void add_failing(const std::vector<finding_record>& findings,
                 std::map<std::string, histories_by_experiment>& stale) {
  for (const finding_record& finding : findings) {
    for (const symptom& each : finding.symptoms) {
      if (each.kind != finding_kind::regression && !each.is_fixed() && stale.contains(each.target))
        stale[each.target].try_emplace(
            each.experiment, watched_history{each.target, each.experiment, {}, {}, {}, {}});
    }
  }
}

bool may_write(connection& db) {
  return sqlite3_db_readonly(db.handle(), "main") == 0 && db.integer("PRAGMA query_only") == 0;
}

finding_record finding_with(connection& db, std::int64_t id) {
  for (finding_record& each : load_findings(db)) {
    if (each.id == id) return std::move(each);
  }
  throw input_error(fmt::format("there is no finding {}; `gpusweep findings` lists them", id));
}

}  // namespace

void review_findings(connection& db) {
  if (!db.integer("SELECT 1 FROM _unreviewed")) return;
  db.write([&] {
    std::map<std::string, histories_by_experiment> stale;
    db.each("SELECT target, experiment FROM _unreviewed", {}, [&](sql_row& row) {
      const watched_history made{row.text(), row.text(), {}, {}, {}, {}};
      histories_by_experiment& of_target = stale[made.target];
      of_target[made.experiment] = made;
    });
    const std::vector<finding_record> earlier = load_findings(db);
    add_failing(earlier, stale);
    std::vector<symptom> symptoms;
    for (const finding_record& each : earlier) {
      std::ranges::copy_if(each.symptoms, std::back_inserter(symptoms), [&](const symptom& one) {
        return !stale.contains(one.target) || !stale[one.target].contains(one.experiment);
      });
    }
    const std::vector<run_info> runs = list_runs(db);
    for (auto& [target, histories] : stale) review_target(db, target, histories, runs, symptoms);
    store_findings(db, findings_of(std::move(symptoms), earlier));
    db.script("DELETE FROM _unreviewed");
  });
}

std::vector<finding_record> findings_on_line(connection& db, const std::string& side_branch) {
  if (may_write(db)) review_findings(db);
  std::vector<finding_record> all = load_findings(db);
  std::erase_if(all, [&](const finding_record& each) {
    return !each.worst().side_branch.empty() && each.worst().side_branch != side_branch;
  });
  return all;
}

finding_record accept_finding(connection& db, std::int64_t id, const std::string& why) {
  finding_record accepted;
  db.write([&] {
    review_findings(db);
    const finding_record found = finding_with(db, id);
    if (found.status == finding_status::fixed)
      throw input_error(fmt::format("finding {} is fixed, so there is nothing to accept", id));
    const std::string now = utc_now();
    for (const symptom& each : found.symptoms) {
      if (each.is_fixed() && !each.is_accepted()) continue;
      const acceptance_record made{each.experiment, each.cell, each.metric, each.after, why, now};
      add_acceptances(db, each.run, {&made, 1});
    }
    review_findings(db);
    accepted = finding_with(db, id);
  });
  return accepted;
}

}  // namespace gpusweep
