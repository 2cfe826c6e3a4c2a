#include "engine/tune/replay.hpp"

#include <fmt/format.h>

#include "analysis/judge/finals.hpp"
#include "engine/tune/tuning_history.hpp"
#include "search/searcher.hpp"
#include "store/reading/run_reader.hpp"

namespace gpusweep {
namespace {

std::string experiment_in(const run_record& run, const std::string& wanted) {
  const std::vector<std::string> names = transformed(run.experiments, &experiment_info::name);
  if (wanted.empty() && names.size() == 1) return names.front();
  if (std::ranges::count(names, wanted) > 0) return wanted;
  throw input_error(fmt::format("choose one of run {}'s experiments with --experiment: {}",
                                run.info.id, join(names, ", ")));
}

metric objective_in(const run_record& run, const std::string& wanted) {
  std::set<std::string> names;
  for (const cell_record& cell : run.cells) {
    for (const auto& [measured, total, rounds] : cell.results) {
      if (!total || measured.better == direction::neither) continue;
      if (wanted.empty() ? measured.decides : measured.name == wanted) return measured;
      names.insert(measured.name);
    }
  }
  if (names.empty()) throw input_error(fmt::format("run {} has no figure to seek", run.info.id));
  throw input_error(fmt::format("choose one of run {}'s metrics with --metric: {}", run.info.id,
                                join({names.begin(), names.end()}, ", ")));
}

}  // namespace

table replay(connection& db, const replay_request& asked) {
  run_record run = load_run(db, asked.run, run_detail::summaries);
  const std::string name = experiment_in(run, asked.experiment);
  std::erase_if(run.cells, [&](const cell_record& each) {
    return each.identity.experiment != name || each.status == cell_status::pending;
  });
  tuning_goal goal;
  goal.objective = objective_in(run, asked.metric);
  const auto values = transformed(
      run.cells, [](const cell_record& each) { return parse_settings(each.identity.settings); });
  const search::space all = search::space_of(values);
  std::map<search::point, const cell_record*> cells;
  for (std::size_t i = 0; i < run.cells.size(); ++i) cells[all.listed[i]] = &run.cells[i];

  const auto over = transformed(all.dimensions, [](auto& each) { return each[0].begin()->first; });
  tuning_history history(name, goal, join(over, ","));
  if (!asked.is_cold) history.read(db, run.info.target);
  search::searcher seeker(all, asked.seed, history.nearest(run.info.target, values.front()));

  table rows{{"step", "cell", "value", "best"}, {}};
  std::optional<merit> best;
  std::optional<double> best_value;
  while (rows.rows.size() < asked.tries) {
    const std::optional<search::point> next = seeker.propose();
    if (!next) break;
    const cell_record& found = *cells.at(*next);
    const std::optional<merit> earned = merit_of(goal, found);
    seeker.hear(*next, earned);
    std::optional<double> value;
    if (earned) value = found.find(goal.objective.name)->total->value;
    if (earned && (!best || *earned < *best)) {
      best = earned;
      best_value = value;
    }
    rows.rows.push_back(
        {std::ssize(rows.rows) + 1, found.identity.key, maybe(value), maybe(best_value)});
  }
  return rows;
}

}  // namespace gpusweep
