#include "engine/night_causes.hpp"

#include <fmt/format.h>
#include <cmath>

#include "base/git_command.hpp"
#include "engine/bisect_job.hpp"
#include "engine/passing_cells.hpp"
#include "model/readable.hpp"
#include "report/bisect_report.hpp"
#include "store/run_reader.hpp"

namespace gpusweep {
namespace {

using regressions = std::vector<change_record*>;

bool is_row_of(const change_record& change, const diff_row& row) {
  return row.experiment == change.experiment && row.cell == change.cell &&
         row.measured.name == change.metric;
}

std::set<cell_name> cells_of(const regressions& changes) {
  std::set<cell_name> cells;
  for (const change_record* each : changes) cells.emplace(each->experiment, each->cell);
  return cells;
}

std::string changed_facts(run_record good, run_record tonight) {
  good.experiments.clear();
  tonight.experiments.clear();
  std::vector<std::string> all;
  for (const auto& [key, before, after] : environment_changes(good, tonight)) {
    if (key == "commit") continue;
    all.push_back(fmt::format("{} went from {} to {}", key, before.empty() ? "-" : before,
                              after.empty() ? "-" : after));
  }
  return all.empty() ? "no recorded fact has changed" : join(all, ", ");
}

// The regressions of one run since one earlier run.
class cause_finder {
 public:
  cause_finder(workspace& here, shared_database& store, target where, const run_record& tonight,
               deadline limit, bool is_earlier_night)
      : here_(&here), store_(&store), tonight_(&tonight), is_earlier_night_(is_earlier_night) {
    asked_.where = std::move(where);
    asked_.limit = limit;
    asked_.settings.targets = {asked_.where};
    asked_.settings.wait = here.settings().nightly.wait;
  }

  void find(std::int64_t good_run, std::vector<experiment> experiments,
            const regressions& changes) {
    const run_record good = load(good_run, run_detail::summaries);
    if (good.info.git_commit.empty() || tonight_->info.git_commit.empty())
      throw input_error("the runs weren't both made from a git repository");
    if (good.info.git_dirty.value_or(false))
      throw input_error(fmt::format("run {} had changes that weren't committed", good_run));
    const std::set<cell_name> cells = cells_of(changes);
    // The others stay, since a cell may have come from one of them.
    const auto is_sought = [&](const experiment& each) {
      return std::ranges::count(cells, each.info.name, &cell_name::first) > 0;
    };
    const auto first = std::ranges::find_if(experiments, is_sought);
    if (first == experiments.end()) throw input_error("the job no longer has that experiment");
    const auto home_of = [](const experiment& each) {
      return repository_of(std::filesystem::absolute(each.info.path));
    };
    std::erase_if(experiments, [&, home = home_of(*first)](const experiment& each) {
      return home_of(each) != home;
    });
    versions sources(*here_, std::move(experiments));
    asked_.good = good.info.git_commit;
    asked_.bad = tonight_->info.git_commit;

    const std::vector<diff_row> rows = measure_again(sources, cells);
    const std::string facts = changed_facts(good, *tonight_);
    regressions of_code;
    for (change_record* each : changes) {
      const auto row = std::ranges::find_if(rows, std::bind_front(is_row_of, *each));
      each->behind = attribute(*each, row != rows.end() ? *row : diff_row(), facts);
      if (each->behind->cause == change_cause::code) of_code.push_back(each);
    }
    if (!of_code.empty()) name_commits(sources, of_code);
  }

 private:
  run_record load(std::int64_t id, run_detail detail) {
    return store_->with([&](connection& db) { return load_run(db, id, detail); });
  }

  std::vector<diff_row> measure_again(versions& sources, const std::set<cell_name>& cells) {
    const git_repository& repository = sources.repository();
    const version before = sources.at(repository.commit_named(asked_.good), side::a);
    const version now = is_earlier_night_ ? sources.at(repository.commit_named(asked_.bad), side::b)
                                          : sources.working_tree();
    comparison_settings settings = asked_.settings;
    settings.measures_all = true;
    settings.cells = cells;
    const version_comparison sides(sources, before, now, settings);
    const comparison_outcome outcome = sides.measure(*here_, *store_, {asked_.where}).at(0);
    if (outcome.runs.empty() && !outcome.trouble.empty()) throw environment_error(outcome.trouble);
    std::array judged{sides.judge(outcome)};
    std::vector<trouble> troubles;
    check_passing_cells(*here_, sources, before, now, settings, judged, troubles);
    return judged[0].rows;
  }

  // Where both have changed, the cause is the one that accounts for more than half.
  [[nodiscard]] attribution attribute(const change_record& change, const diff_row& again,
                                      const std::string& facts) const {
    const std::string commit = fmt::format("commit {:.7}", asked_.good);
    const bool is_same_code = asked_.good == asked_.bad && tonight_->info.git_dirty == false;
    if (again.outcome == verdict::not_compared && !is_same_code)
      return {change_cause::unknown, "", commit + " can't be compared: " + again.note};
    if (!again.a || !change.before || !change.after)
      return {change_cause::unknown, "", commit + " gives no such figure tonight"};
    const std::string figure =
        fmt::format("{} gives {} tonight", commit, readable(*again.a, change.unit));
    const double whole = *change.after - *change.before;
    const double of_machine = (*again.a - *change.before) / whole;
    const double of_code = (again.b.value_or(*again.a) - *again.a) / whole;
    if (again.outcome == verdict::regressed && of_code >= of_machine)
      return {change_cause::code, "", figure};
    if (of_machine > 0.5) return {change_cause::machine, "", figure + "; " + facts};
    return {change_cause::unknown, "", figure + ", and today's code isn't clearly worse beside it"};
  }

  void name_commits(versions& sources, const regressions& changes) {
    bisection found;
    std::string failure = "no single commit shows it";
    try {
      asked_.settings.cells = cells_of(changes);
      if (std::chrono::steady_clock::now() > asked_.limit)
        throw input_error("there is no time to bisect");
      found = bisect(*here_, *store_, sources, asked_);
      if (found.slowed.empty() && tonight_->info.git_dirty.value_or(false))
        failure = "the working tree has changes that aren't committed";
    } catch (const input_error& error) {
      failure = error.what();
    } catch (const environment_error& error) {
      failure = error.what();
    }
    for (change_record* change : changes) {
      std::vector<std::string> blamed;
      const auto sought = std::ranges::find_if(found.slowed, std::bind_front(is_row_of, *change));
      for (const culprit& each : found.culprits) {
        if (sought == found.slowed.end() ||
            std::ranges::none_of(each.slowed, std::bind_front(bears_on, *sought)))
          continue;
        if (blamed.empty()) change->behind->first_bad_commit = each.first_bad();
        blamed.push_back(describe_commits(each));
      }
      change->behind->evidence += "; " + (blamed.empty() ? failure : join(blamed, ", and again "));
    }
  }

  workspace* here_;
  shared_database* store_;
  const run_record* tonight_;
  bool is_earlier_night_;  // so the working tree may have moved on
  bisect_request asked_;
};

}  // namespace

void find_causes(workspace& here, shared_database& store, const target& where,
                 const std::vector<experiment>& experiments, run_record& tonight, sought_for when) {
  std::map<std::int64_t, regressions> by_good_run;
  for (change_record& each : tonight.changes) {
    if (each.verdict != change_verdict::regressed || each.behind) continue;
    each.behind = {change_cause::unknown, "", "no earlier run is known to be good"};
    if (each.last_good_run) by_good_run[*each.last_good_run].push_back(&each);
  }
  const deadline limit = after(here.settings().nightly.bisect);
  for (const auto& [good_run, changes] : by_good_run) {
    const auto give_up = [&, &left = changes](const std::exception& error) {
      for (change_record* each : left) each->behind->evidence = error.what();
    };
    try {
      cause_finder(here, store, on_node_of(where, tonight.environment), tonight, limit,
                   when == sought_for::earlier_night)
          .find(good_run, experiments, changes);
    } catch (const input_error& error) {
      give_up(error);
    } catch (const environment_error& error) {
      give_up(error);
    }
  }
}

}  // namespace gpusweep
