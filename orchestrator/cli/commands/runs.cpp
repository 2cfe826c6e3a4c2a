#include <iostream>
#include <limits>

#include "cli/command.hpp"
#include "model/readable.hpp"
#include "store/database.hpp"
#include "store/reading/run_reader.hpp"

namespace gpusweep {
namespace {

table exact_rows(connection& db, const std::vector<run_info>& runs) {
  table rows{{"id", "uuid", "label", "target", "device", "started_at", "status", "kind", "source",
              "git_commit", "git_dirty", "seed", "ok", "unsupported", "failed", "pending", "detail",
              "git_branch"},
             {}};
  for (const run_info& run : runs) {
    const cell_counts cells = count_cells(db, run.id);
    rows.rows.push_back(
        {run.id, run.uuid, maybe(run.label), run.target, maybe(run.device), run.started_at,
         name_of(run.status), name_of(run.kind), name_of(run.source), maybe(run.git_commit),
         maybe(std::optional<std::int64_t>(run.git_dirty)), maybe(run.seed), cells.ok,
         cells.unsupported, cells.failed, cells.pending, maybe(run.detail), maybe(run.git_branch)});
  }
  return rows;
}

table readable_rows(connection& db, const std::vector<run_info>& runs) {
  table rows{{"id", "label", "started (UTC)", "target", "device", "status", "kind", "source",
              "commit", "branch", "ok", "unsupported", "failed", "pending"},
             {}};
  const auto unless_zero = [](std::int64_t count) { return count == 0 ? field() : field(count); };
  for (const run_info& run : runs) {
    const cell_counts cells = count_cells(db, run.id);
    rows.rows.push_back(
        {run.id, maybe(run.label), readable_time(run.started_at), run.target, maybe(run.device),
         name_of(run.status), run.kind == run_kind::full ? field() : name_of(run.kind),
         run.source == run_source::measured ? field() : name_of(run.source),
         maybe(short_commit(run)), run.is_on_side_branch ? run.git_branch : field(), cells.ok,
         unless_zero(cells.unsupported), unless_zero(cells.failed), unless_zero(cells.pending)});
  }
  drop_empty_columns(rows);
  return rows;
}

exit_status runs(workspace& here, const arguments& given) {
  const auto limit = given.integer("--limit", 1, std::numeric_limits<int>::max());
  connection db = open_existing(here.database_path());
  std::vector<run_info> all = list_runs(db);
  if (given.has("--target")) {
    const std::string target = resolve_target(db, given.one("--target"));
    std::erase_if(all, [&](const run_info& run) { return run.target != target; });
  }
  if (limit && *limit < std::ssize(all)) all.erase(all.begin(), all.end() - *limit);
  print_table(std::cout,
              is_for_people(given.style()) ? readable_rows(db, all) : exact_rows(db, all),
              given.style());
  return exit_status::ok;
}

}  // namespace

command runs_command() {
  return {"runs",
          "List the stored runs, oldest first",
          {"runs --target orin --limit 10"},
          {{"--target", arity::one, "NAME", "Only this target's runs"},
           {"--limit", arity::one, "N", "Only the newest N"}},
          runs};
}

}  // namespace gpusweep
