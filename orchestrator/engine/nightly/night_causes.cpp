#include "engine/nightly/night_causes.hpp"

#include <fmt/format.h>
#include <cmath>

#include "base/git/git_command.hpp"
#include "base/sort_by.hpp"
#include "base/units.hpp"
#include "engine/compare/accepted_slowdowns.hpp"
#include "engine/compare/bisect_job.hpp"
#include "engine/inputs/passing_cells.hpp"
#include "engine/nightly/regression_shares.hpp"
#include "model/readable.hpp"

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

// The inputs that git ignores, and that the good run didn't have just as the later one or today.
std::vector<std::string> changed_inputs(const run_record& good, const run_record& later,
                                        const std::string& name, const versions& sources) {
  const experiment_info* before = good.find_experiment(name);
  std::set<std::string> paths;
  for (const experiment& today : sources.current()) {
    if (before == nullptr || today.info.name != name) continue;
    const auto home = std::filesystem::path(today.info.path).parent_path();
    const auto digests_in = [](const experiment_info& of) {
      std::set<std::pair<std::string, std::string>> all;
      for (const kernel_file& each : of.files) all.emplace(each.path, each.digest);
      return all;
    };
    for (const experiment_info* after : {later.find_experiment(name), &today.info}) {
      if (after == nullptr) continue;
      std::vector<std::pair<std::string, std::string>> differing;
      std::ranges::set_symmetric_difference(digests_in(*before), digests_in(*after),
                                            std::back_inserter(differing));
      for (const auto& [path, digest] : differing) paths.insert(sources.in_repository(home / path));
    }
  }
  std::vector<std::string> all;
  for (const auto& [path, outermost] : sources.repository().ignored_among(paths))
    all.push_back(path);
  return all;
}

std::optional<double> median_of(const std::optional<measured_side>& one,
                                const change_record& change) {
  const result* found = one ? one->cell.find(change.metric) : nullptr;
  if (found == nullptr || !found->total) return std::nullopt;
  const std::optional<double> factor = unit_factor(found->measured.unit, change.unit);
  return factor ? std::optional(found->total->value * *factor) : std::nullopt;
}

// A night reports medians where it goes by the history, and the judge's estimates where it diffs
// two runs. With two modes they lie far apart, so the row gets those that give the night's figure.
void match_statistic(diff_row& again, const measured_pair& pair, const change_record& change) {
  const std::optional<double> a = median_of(pair.a, change);
  const std::optional<double> b = median_of(pair.b, change);
  if (!a || !b || !again.b || !change.after || !again.figures.position.empty() ||
      std::abs(*again.b - *change.after) <= std::abs(*b - *change.after))
    return;
  again.a = a;
  again.b = b;
}

// The regressions of one run since one earlier run.
class cause_finder {
 public:
  cause_finder(workspace& here, shared_database& store, target where, run_record& tonight,
               deadline limit, sought_for when)
      : here_(&here), store_(&store), tonight_(&tonight), when_(when) {
    asked_.where = std::move(where);
    asked_.limit = limit;
    asked_.settings.targets = {asked_.where};
    asked_.settings.wait = here.settings().nightly.wait;
  }

  // A regression with several causes adds `further` changes.
  void find(std::int64_t good_run, std::vector<experiment> experiments, const regressions& changes,
            std::vector<change_record>& further) {
    const run_record good = store_->load(good_run, run_detail::summaries);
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

    std::vector<diff_row> rows = measure_again(sources, changes);
    const std::string facts = changed_facts(good, *tonight_);
    regressions of_code;
    for (change_record* each : changes) {
      const auto row = std::ranges::find_if(rows, std::bind_front(is_row_of, *each));
      each->behind = attribute(*each, row != rows.end() ? *row : diff_row(), facts,
                               changed_inputs(good, *tonight_, each->experiment, sources));
      if (each->behind->cause == change_cause::code) of_code.push_back(each);
    }
    if (of_code.empty()) return;
    std::string failure = "no single commit shows it";
    const bisection found = seek_commits(sources, of_code, failure);
    const announcements announced = read_trailers(sources, rows);
    for (change_record* each : of_code) {
      const experiment_info* of = tonight_->find_experiment(each->experiment);
      const double margin =
          (of != nullptr ? of->measure : measure_settings()).margin_of(each->metric);
      std::vector<change_record> shares = shares_of_commits(*each, found, failure, margin);
      const auto row = std::ranges::find_if(rows, std::bind_front(is_row_of, *each));
      if (const auto own = announced.find(static_cast<std::size_t>(row - rows.begin()));
          own != announced.end()) {
        std::ranges::move(accept_shares(shares, *row, own->second, margin),
                          std::back_inserter(tonight_->acceptances));
      }
      *each = shares.front();
      further.insert(further.end(), shares.begin() + 1, shares.end());
    }
  }

 private:
  announcements read_trailers(versions& sources, std::vector<diff_row>& rows) {
    try {
      return accept_slowdowns(*here_, *store_, sources, asked_.where, asked_.settings, asked_.good,
                              when_ == sought_for::earlier_night ? asked_.bad : "", rows);
    } catch (const environment_error& error) {
      inform(fmt::format("warning: Accept-Slowdown couldn't be checked: {}", error.what()));
      return {};
    }
  }

  std::vector<diff_row> measure_again(versions& sources, const regressions& changes) {
    const git_repository& repository = sources.repository();
    const version before = sources.at(repository.commit_named(asked_.good), side::a);
    const version now = when_ == sought_for::earlier_night
                            ? sources.at(repository.commit_named(asked_.bad), side::b)
                            : sources.working_tree();
    comparison_settings settings = asked_.settings;
    settings.measures_all = true;
    settings.cells = cells_of(changes);
    const version_comparison sides(sources, before, now, settings);
    const comparison_outcome outcome = sides.measure(*here_, *store_, {asked_.where}).at(0);
    if (outcome.runs.empty() && !outcome.trouble.empty()) throw environment_error(outcome.trouble);
    std::array judged{sides.judge(outcome)};
    std::vector<trouble> troubles;
    check_passing_cells(*here_, sources, before, now, settings, judged, troubles);
    const std::map<cell_name, measured_pair> pairs = sides.collect(outcome);
    std::vector<diff_row>& rows = judged[0].rows;
    for (const change_record* each : changes) {
      const auto row = std::ranges::find_if(rows, std::bind_front(is_row_of, *each));
      const auto pair = pairs.find({each->experiment, each->cell});
      if (row != rows.end() && pair != pairs.end()) match_statistic(*row, pair->second, *each);
    }
    return rows;
  }

  // Where both have changed, the cause is the one that accounts for more than half.
  [[nodiscard]] attribution attribute(const change_record& change, const diff_row& again,
                                      const std::string& facts,
                                      const std::vector<std::string>& inputs) const {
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
    // The night may have found its change at another position, whose figures don't compare.
    if (again.outcome == verdict::regressed &&
        (of_code >= of_machine || !again.figures.position.empty()))
      return {change_cause::code, "", figure};
    // That commit was measured with today's ignored inputs, so it doesn't show the machine alone.
    if (!inputs.empty()) {
      return {
          change_cause::unknown, "",
          fmt::format("the ignored input {}{} has changed, and with it {}", inputs.front(),
                      inputs.size() > 1 ? fmt::format(", like {} more,", inputs.size() - 1) : "",
                      figure)};
    }
    if (of_machine > 0.5) return {change_cause::machine, "", figure + "; " + facts};
    return {change_cause::unknown, "", figure + ", and today's code isn't clearly worse beside it"};
  }

  bisection seek_commits(versions& sources, const regressions& changes, std::string& failure) {
    bisection found;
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
    return found;
  }

  workspace* here_;
  shared_database* store_;
  run_record* tonight_;
  sought_for when_;  // since an earlier night, the working tree may have moved on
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
  std::vector<change_record> further;
  const deadline limit = after(here.settings().nightly.bisect);
  for (const auto& [good_run, changes] : by_good_run) {
    const auto give_up = [&, &left = changes](const std::exception& error) {
      for (change_record* each : left) each->behind->evidence = error.what();
    };
    try {
      cause_finder(here, store, where, tonight, limit, when)
          .find(good_run, experiments, changes, further);
    } catch (const input_error& error) {
      give_up(error);
    } catch (const environment_error& error) {
      give_up(error);
    }
  }
  std::ranges::move(further, std::back_inserter(tonight.changes));
  sort_by(tonight.changes, &change_record::verdict);
}

void confirm_by_commit(workspace& here, shared_database& store, const target& where,
                       const std::vector<experiment>& experiments, run_record& tonight,
                       const std::set<figure_name>& figures) {
  const auto is_same_code = [&](std::int64_t run) {
    return tonight.info.git_dirty == false &&
           store.load(run, run_detail::summaries).info.git_commit == tonight.info.git_commit;
  };
  run_record supposed{tonight.info, tonight.environment, tonight.experiments, {}, {}, {}, {}, {}};
  for (const change_record& each : tonight.changes) {
    if (each.verdict != change_verdict::unconfirmed ||
        !figures.contains({{each.experiment, each.cell}, each.metric}) || !each.last_good_run ||
        is_same_code(*each.last_good_run))
      continue;
    supposed.changes.emplace_back(each).verdict = change_verdict::regressed;
  }
  if (supposed.changes.empty()) return;
  find_causes(here, store, where, experiments, supposed, sought_for::tonight);
  std::set<figure_name> confirmed;
  const auto name = [](const change_record& of) {
    return figure_name{{of.experiment, of.cell}, of.metric};
  };
  for (const change_record& each : supposed.changes) {
    if (each.behind && each.behind->cause == change_cause::code) confirmed.insert(name(each));
  }
  std::erase_if(tonight.changes, [&](const change_record& each) {
    return each.verdict == change_verdict::unconfirmed && confirmed.contains(name(each));
  });
  for (const change_record& each : supposed.changes) {
    if (confirmed.contains(name(each)))
      tonight.changes.emplace_back(each).note += ", but a comparison of the two commits does";
  }
  std::ranges::move(supposed.acceptances, std::back_inserter(tonight.acceptances));
  sort_by(tonight.changes, &change_record::verdict);
}

}  // namespace gpusweep
