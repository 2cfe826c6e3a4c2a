#include "store/merge.hpp"

#include <fmt/format.h>

#include "analysis/run_union.hpp"
#include "analysis/summary.hpp"
#include "model/conversion.hpp"
#include "store/findings/finding_tables.hpp"
#include "store/prune.hpp"
#include "store/reading/run_lookup.hpp"
#include "store/reading/run_reader.hpp"
#include "store/run_writer.hpp"

namespace gpusweep {
namespace {

// A CSV file has only the figures, and a copy of an unfinished run lacks its later rounds.
auto completeness_of(const run_record& run) {
  const std::size_t beside_figures =
      run.environment.size() + run.claims.size() + run.changes.size() + run.searches.size();
  std::size_t steps = 0;
  for (const cell_record& each : run.cells)
    steps +=
        static_cast<std::size_t>(each.rounds_done) + (each.status == cell_status::pending ? 0 : 1);
  const bool is_complete = run.info.status == run_status::complete;
  return std::tuple(beside_figures > 0, is_complete, is_complete ? 0 : steps, beside_figures);
}

void use_stored_units(connection& db, run_record& run) {
  for (cell_record& cell : run.cells) {
    std::multimap<std::string, std::string> units;
    db.each(
        "SELECT s.metric, s.unit FROM _cell c CROSS JOIN _series s ON s.cell = c.id AND s.target = "
        "? WHERE c.experiment = ? AND c.key = ? AND c.plugin = ?",
        {run.info.target, cell.identity.experiment, cell.identity.key, cell.identity.plugin},
        [&](sql_row& row) { units.insert({row.text(), row.text()}); });
    for (result& each : cell.results) {
      auto [stored, end] = units.equal_range(each.measured.name);
      while (stored != end && !convert_to(each, stored->second)) ++stored;
    }
  }
}

merge_outcome merge_into(connection& db, run_record stored, run_record run, bool replace) {
  const std::int64_t id = stored.info.id;
  if (stored.info.status == run_status::running) return merge_outcome::known;
  if (stored.info.target != run.info.target) {
    throw input_error(
        fmt::format("run {} has the same UUID, but the target {}; remove it, or leave out `_uuid`",
                    id, stored.info.target));
  }
  const bool gains_acceptances = add_acceptances(db, id, run.acceptances);
  run.acceptances = stored.acceptances = load_acceptances(db, id);
  const bool is_fuller = completeness_of(run) > completeness_of(stored);
  run_record& whole = is_fuller ? run : stored;
  const union_outcome found = unite(whole, is_fuller ? stored : run, replace && !is_fuller);
  if (!found.difference.empty() && !replace) {
    throw input_error(
        fmt::format("run {} is stored with other figures: {}. `import --replace` takes the file's",
                    id, found.difference));
  }
  const bool gains_branch = whole.info.git_branch.empty() && !run.info.git_branch.empty();
  if (gains_branch) {
    whole.info.git_branch = run.info.git_branch;
    whole.info.is_on_side_branch = run.info.is_on_side_branch;
  }
  if (!is_fuller && !found.changed && !gains_branch)
    return gains_acceptances ? merge_outcome::updated : merge_outcome::known;
  remove_run(db, id);
  run_writer::create(db, whole, id);
  return merge_outcome::updated;
}

void take_over(cell_record& to, result old, supersession& done) {
  if (to.status != cell_status::ok) {
    done.lost_rounds += old.rounds.size();
    return;
  }
  const result* known = to.find(old.measured.name);
  if (known == nullptr) {
    to.results.push_back(std::move(old));
    ++done.kept_results;
    return;
  }
  result& own = to.results[static_cast<std::size_t>(known - to.results.data())];
  std::erase_if(old.rounds, [&](const round_record& each) {
    return std::ranges::binary_search(own.rounds, each.round, {}, &round_record::round);
  });
  if (old.rounds.empty()) return;
  if (!convert_to(old, own.measured.unit)) {
    done.lost_rounds += old.rounds.size();
    return;
  }
  done.kept_rounds += old.rounds.size();
  own.rounds.insert(own.rounds.end(), old.rounds.begin(), old.rounds.end());
  std::ranges::sort(own.rounds, {}, &round_record::round);
  own.total = summarise(own.rounds, own.measured.summary);
  to.rounds_done = std::max(to.rounds_done, static_cast<int>(own.rounds.size()));
}

}  // namespace

merge_outcome merge_run(connection& db, run_record run, bool replace) {
  // No process is measuring the copy.
  if (run.info.status == run_status::running) run.info.status = run_status::interrupted;
  merge_outcome outcome = merge_outcome::added;
  db.write([&] {
    use_stored_units(db, run);
    if (const auto id = run_with_uuid(db, run.info.uuid)) {
      outcome = merge_into(db, load_run(db, *id, run_detail::everything), std::move(run), replace);
    } else {
      run_writer::create(db, run);
    }
  });
  return outcome;
}

std::vector<run_info> namesakes_of(connection& db, const run_record& run, bool any_date) {
  const run_info& info = run.info;
  std::vector<std::int64_t> ids;
  db.each(
      "SELECT id FROM _run INDEXED BY _run_by_target WHERE target = ?1 AND started_at BETWEEN ?2 "
      "AND "
      "?3 AND label IS ?4 AND uuid != ?5 AND source != 'measured' "
      "AND coalesce(git_commit = ?6, 1) AND coalesce(power_mode = ?7, 1) ORDER BY id",
      {info.target, any_date ? std::string() : info.started_at,
       any_date ? std::string("9") : info.started_at, or_null(info.label), info.uuid,
       or_null(info.git_commit), or_null(info.power_mode)},
      [&](sql_row& row) { ids.push_back(row.integer()); });
  std::erase_if(ids, [&](std::int64_t id) {
    return std::ranges::none_of(run.cells, [&](const cell_record& cell) {
      return db
          .integer(
              "SELECT 1 FROM _cell c CROSS JOIN _attempt a ON a.run = ? AND a.cell = c.id "
              "WHERE c.experiment = ? AND c.key = ? AND c.plugin = ?",
              {id, cell.identity.experiment, cell.identity.key, cell.identity.plugin})
          .has_value();
    });
  });
  return transformed(ids, [&](std::int64_t id) { return load_run_info(db, id); });
}

supersession supersede(connection& db, std::int64_t id, run_record& run) {
  run_record old = load_run(db, id, run_detail::everything);
  std::map<cell_name, std::size_t> positions;
  for (const cell_record& each : run.cells)
    positions.try_emplace({each.identity.experiment, each.identity.key}, positions.size());
  supersession done;
  for (cell_record& cell : old.cells) {
    const auto found = positions.find({cell.identity.experiment, cell.identity.key});
    if (found == positions.end()) {
      if (run.find_experiment(cell.identity.experiment) == nullptr)
        run.experiments.push_back(*old.find_experiment(cell.identity.experiment));
      done.kept_results += std::max<std::size_t>(1, cell.results.size());
      run.cells.push_back(std::move(cell));
      continue;
    }
    cell_record& own = run.cells[found->second];
    for (result& each : cell.results) {
      if (each.total) take_over(own, std::move(each), done);
    }
  }
  std::ranges::move(old.acceptances, std::back_inserter(run.acceptances));
  remove_run(db, id);
  return done;
}

bool continues_a_history(connection& db, const run_record& run) {
  if (run_with_uuid(db, run.info.uuid)) return false;
  return std::ranges::any_of(run.cells, [&](const cell_record& cell) {
    return db
        .integer(
            "SELECT 1 FROM _cell c CROSS JOIN _series s ON s.cell = c.id AND s.target = ? "
            "WHERE c.experiment = ? AND c.key = ? AND c.plugin = ?",
            {run.info.target, cell.identity.experiment, cell.identity.key, cell.identity.plugin})
        .has_value();
  });
}

fact_map facts_before(connection& db, const run_info& run) {
  fact_map facts;
  db.each(
      "SELECT key, value FROM _fact WHERE NOT EXISTS (SELECT 1 FROM _run WHERE uuid = ?) AND run = "
      "(SELECT id FROM _run WHERE target = ? ORDER BY started_at DESC, id DESC LIMIT 1)",
      {run.uuid, run.target}, [&](sql_row& row) { facts.insert({row.text(), row.text()}); });
  return facts;
}

}  // namespace gpusweep
