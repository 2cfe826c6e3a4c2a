#include "store/reading/run_lookup.hpp"

#include <fmt/format.h>
#include <algorithm>
#include <map>
#include <set>

#include "store/reading/run_reader.hpp"

namespace gpusweep {
namespace {

std::optional<std::int64_t> small_number(std::string_view text) {
  if (!is_digits(text) || text.size() > 15) return std::nullopt;
  return std::stoll(std::string(text));
}

std::optional<std::int64_t> steps_back(const std::string& name) {
  if (name == "latest") return 0;
  if (!name.starts_with("latest~")) return std::nullopt;
  if (const auto steps = small_number(name.substr(name.find('~') + 1))) return steps;
  throw input_error(json_quote(name) + " is no run; write latest~1 for the one before the latest");
}

std::optional<std::int64_t> nth_latest(connection& db, const std::string& target,
                                       std::int64_t steps, latest_means latest,
                                       std::optional<std::string> branch) {
  const auto nth = [&](std::int64_t offset, const std::optional<std::string>& side) {
    return db.integer(
        "SELECT id FROM _run INDEXED BY _run_by_target WHERE target = ?1 AND "
        "CASE WHEN ?2 THEN status = 'complete' AND kind = 'full' ELSE status != 'complete' END "
        "AND (?4 IS NULL OR NOT side_branch OR git_branch = ?4) "
        "ORDER BY started_at DESC, id DESC LIMIT 1 OFFSET ?3",
        {target, latest == latest_means::complete ? 1 : 0, offset, side});
  };
  if (!branch || !nth(0, branch)) {
    const std::optional<std::int64_t> newest = nth(0, std::nullopt);
    if (!newest) return std::nullopt;
    branch = load_run_info(db, *newest).git_branch;
  }
  return nth(steps, branch);
}

std::optional<std::int64_t> newest_labelled(connection& db, const std::string& target,
                                            const std::string& label) {
  return db.integer(
      "SELECT id FROM _run WHERE label = ? AND +target = ? ORDER BY started_at DESC, id DESC LIMIT "
      "1",
      {label, target});
}

[[noreturn]] void no_such_label(connection& db, const std::string& label) {
  std::vector<std::string> labels{"latest"};
  db.each("SELECT DISTINCT label FROM _run WHERE label IS NOT NULL", {},
          [&](sql_row& row) { labels.push_back(row.text()); });
  std::erase(labels, label);
  throw input_error("no run has the label " + json_quote(label) + suggest(label, labels));
}

const run_info& only_one(const std::vector<run_info>& matches, const std::string& name) {
  if (matches.size() == 1) return matches.front();
  const auto spellings = transformed(matches, [&](auto& run) { return run.target + "@" + name; });
  throw input_error(fmt::format("{} is ambiguous, since several targets have such a run; write {}",
                                name, join(spellings, " or ")));
}

}  // namespace

std::int64_t find_run(connection& db, const std::string& target, const std::string& name,
                      latest_means latest, const std::optional<std::string>& branch) {
  if (const auto id = small_number(name)) {
    const run_info run = load_run_info(db, *id);
    if (target.empty() || run.target == target) return *id;
    throw input_error(fmt::format("run {} is of target {}, not {}", *id, run.target, target));
  }

  const auto steps = steps_back(name);
  std::vector<run_info> matches;
  for (const std::string& each : target.empty() ? list_targets(db) : std::vector{target}) {
    const auto id =
        steps ? nth_latest(db, each, 0, latest, branch) : newest_labelled(db, each, name);
    if (id) matches.push_back(load_run_info(db, *id));
  }
  if (!steps) {
    if (matches.empty()) no_such_label(db, name);
    return only_one(matches, name).id;
  }

  // Reference figures imported beside one's own measurements don't make `latest` ambiguous.
  const auto is_measured = [](const run_info& run) { return run.source == run_source::measured; };
  if (std::ranges::count_if(matches, is_measured) == 1)
    std::erase_if(matches, std::not_fn(is_measured));
  if (!matches.empty()) {
    if (const auto id = nth_latest(db, only_one(matches, name).target, *steps, latest, branch))
      return *id;
  }
  throw input_error(
      fmt::format("there is no {}: it counts only {} runs, of this branch and the main line. "
                  "`gpusweep runs` lists all",
                  name, latest == latest_means::complete ? "complete, full" : "unfinished"));
}

std::optional<std::int64_t> run_with_uuid(connection& db, const std::string& uuid) {
  return db.integer("SELECT id FROM _run WHERE uuid = ?", {uuid});
}

std::vector<std::string> list_targets(connection& db) {
  return db.distinct("SELECT min(target) FROM _run WHERE target > max(?1, ?2)", "");
}

bool has_target(connection& db, const std::string& target) {
  return db.integer("SELECT 1 FROM _run WHERE target = ? LIMIT 1", {target}).has_value();
}

void require_target(connection& db, const std::string& target) {
  if (!has_target(db, target)) {
    throw input_error("the database has no target " + json_quote(target) +
                      suggest(target, list_targets(db)));
  }
}

std::vector<newest_run> newest_runs(connection& db, const std::string& target,
                                    const std::vector<run_info>& among) {
  std::set<std::int64_t> ids;
  for (const run_info& each : among) ids.insert(each.id);
  std::vector<newest_run> all;
  std::map<std::string, std::size_t> positions;
  db.each(
      "SELECT e.name, r.id, r.kind = 'full' FROM _run r CROSS JOIN _experiment e ON e.run = r.id "
      "WHERE r.target = ? AND r.status = 'complete' AND r.kind IN ('full', 'partial') "
      "ORDER BY r.kind = 'full' DESC, r.started_at DESC, r.id DESC, e.position",
      {target}, [&](sql_row& row) {
        const std::string name = row.text();
        const std::int64_t run = row.integer();
        if (!ids.contains(run)) return;
        const auto [found, is_new] = positions.try_emplace(name, all.size());
        if (is_new) all.push_back({name, run, std::nullopt});
        newest_run& known = all[found->second];
        if (!is_new && !known.previous && row.integer() != 0) known.previous = run;
      });
  return all;
}

}  // namespace gpusweep
