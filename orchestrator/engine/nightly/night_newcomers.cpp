#include "engine/nightly/night_newcomers.hpp"

#include <fmt/format.h>

#include "analysis/statistics.hpp"
#include "analysis/summary.hpp"
#include "base/git/git_command.hpp"
#include "base/sort_by.hpp"
#include "engine/compare/version_comparison.hpp"
#include "engine/inputs/blind_spots.hpp"
#include "engine/inputs/passing_cells.hpp"

namespace gpusweep {
namespace {

constexpr std::size_t most_nights_searched = 30;

// Whether `earlier` may be what tonight's experiment was before it was renamed or moved.
bool may_have_become(const experiment_info& earlier, const experiment_info& now,
                     const run_record& tonight) {
  if (earlier.name == now.name) return true;
  return tonight.find_experiment(earlier.name) == nullptr && !earlier.path.empty() &&
         (earlier.path == now.path || !std::filesystem::exists(earlier.path));
}

// One experiment's new cells, and an earlier night that had it.
class newcomer_judge {
 public:
  newcomer_judge(const experiment& of, const std::set<figure_name>& figures, judged_run& tonight)
      : of_(&of), figures_(&figures), tonight_(&tonight) {
    for (const figure_name& each : figures) cells_.insert(each.first);
  }

  // The newest in which none of its cells failed, or else just the newest.
  void find_night(shared_database& store, const std::vector<std::int64_t>& nights) {
    const cell_index now(&tonight_->run);
    for (const std::int64_t id :
         std::span(nights).first(std::min(most_nights_searched, nights.size()))) {
      run_record run = store.load(id, run_detail::summaries);
      std::erase_if(run.cells, [&](const cell_record& each) {
        const bool has_moved = now.find_cell(each.identity) == nullptr &&
                               cells_.contains({of_->info.name, each.identity.key}) &&
                               tonight_->run.find_experiment(each.identity.experiment) != nullptr;
        return !has_moved && !may_have_become(*run.find_experiment(each.identity.experiment),
                                              of_->info, tonight_->run);
      });
      if (run.cells.empty()) continue;
      const bool has_failure = std::ranges::any_of(run.cells, is_failure, &cell_record::status);
      if (!night_ || !has_failure) night_ = std::move(run);
      if (!has_failure) return;
    }
  }

  void judge(workspace& here, shared_database& store, const target& where,
             const std::vector<experiment>& all, const run_record& figures) {
    if (!night_) {
      tonight_->new_cells += cells_.size();
      return;
    }
    try {
      for (const diff_row& row : measure(here, store, where, all)) take(row);
      check_against_stored(figures);
    } catch (const input_error& error) {
      give_up(error.what());
    } catch (const environment_error& error) {
      give_up(error.what());
    }
  }

 private:
  std::vector<diff_row> measure(workspace& here, shared_database& store, const target& where,
                                std::vector<experiment> all) {
    if (night_->info.git_commit.empty() || tonight_->run.info.git_commit.empty())
      throw input_error("the runs weren't both made from a git repository");
    // Another that is new tonight may be what one of the night's experiments has become.
    const auto home_of = [](const experiment& each) {
      return repository_of(std::filesystem::absolute(each.info.path));
    };
    std::erase_if(all, [&](const experiment& each) {
      const auto is_its = [&](const cell_record& one) {
        return one.identity.experiment == each.info.name;
      };
      const bool is_rival =
          night_->find_experiment(each.info.name) == nullptr && home_of(each) == home_of(*of_);
      return each.info.name != of_->info.name && !is_rival &&
             std::ranges::none_of(night_->cells, is_its);
    });
    versions sources(here, std::move(all));
    comparison_settings settings;
    settings.cells = cells_;
    settings.targets = {where};
    settings.usual_margin = of_->info.measure.margin;
    settings.wait = here.settings().nightly.wait;
    const version before =
        sources.at(sources.repository().commit_named(night_->info.git_commit), side::a);
    const version now = sources.working_tree();
    if (const auto own = before.predecessors.find(of_->info.name); own != before.predecessors.end())
      former_ = night_->find_experiment(own->second->info.name);
    changed_input_ = changed_among(blind_spots(sources, before, now).shared_inputs(*of_), sources);
    const version_comparison sides(sources, before, now, settings);
    std::array judged{sides.judge(sides.measure(here, store, {where}).at(0))};
    std::vector<trouble> troubles;
    check_passing_cells(here, sources, before, now, settings, judged, troubles,
                        stored_figures::also_compared);
    return judged[0].rows;
  }

  // The first of these paths of the repository that the night had with other contents.
  [[nodiscard]] std::string changed_among(const std::vector<std::string>& paths,
                                          const versions& sources) const {
    if (former_ == nullptr) return "";
    const auto home = std::filesystem::path(of_->info.path).parent_path();
    for (const kernel_file& each : of_->info.files) {
      if (std::ranges::count(former_->files, each.digest, &kernel_file::digest) > 0) continue;
      std::string path = sources.in_repository(home / each.path);
      if (std::ranges::count(paths, path) > 0) return path;
    }
    return "";
  }

  // Under its own name, or under the only name that is gone.
  [[nodiscard]] const result* former_figure(const cell_record& now, const metric& measured) const {
    const cell_record* before =
        night_cells_->find_cell({former_->name, former_->plugin, now.identity.key, "", ""});
    if (before == nullptr) return nullptr;
    std::vector<const result*> found;
    for (const result& each : before->results) {
      if (!each.total || each.measured.unit != measured.unit) continue;
      if (each.measured.name == measured.name) return &each;
      if (each.measured.decides && now.find(each.measured.name) == nullptr) found.push_back(&each);
    }
    return found.size() == 1 ? found.front() : nullptr;
  }

  // Both sides had tonight's ignored inputs and tonight's machine, so only the night's own figures
  // can show what those have done.
  void check_against_stored(const run_record& figures) {
    const run_info& tonight = tonight_->run.info;
    if (former_ == nullptr || former_->method != of_->info.method ||
        night_->info.hardware != tonight.hardware || night_->info.power_mode != tonight.power_mode)
      return;
    night_cells_.emplace(&*night_);
    const cell_index cells(&figures);
    std::set<cell_name> reported;
    for (const change_record& each : tonight_->run.changes) {
      if (raises_alarm(each.verdict)) reported.emplace(each.experiment, each.cell);
    }
    for (const auto& [name, metric_name] : *figures_) {
      const cell_record* now = cells.find_cell({name.first, of_->info.plugin, name.second, "", ""});
      const result* after = now != nullptr ? now->find(metric_name) : nullptr;
      if (after != nullptr && after->total && !reported.contains(name)) check_figure(*now, *after);
    }
  }

  void check_figure(const cell_record& now, const result& figure) {
    const metric& measured = figure.measured;
    const cell_name name{now.identity.experiment, now.identity.key};
    const std::string cause =
        changed_input_.empty() ? "the code that git holds doesn't explain it"
                               : fmt::format("{} has changed, which git ignores", changed_input_);
    const result* former = former_figure(now, measured);
    if (former == nullptr) {
      if (!changed_input_.empty()) leave_out(name, cause);
      return;
    }
    const double before = former->total->value;
    const double after = figure.total->value;
    const double margin =
        std::max(of_->info.measure.margin_of(measured.name, now.identity.settings),
                 changed_input_.empty() ? 3 * spread_between_processes : 0);
    const bool may_be_worse =
        measured.is_direction_guessed() ||
        measured.better == (after > before ? direction::lower : direction::higher);
    if (!may_be_worse || !differ_by(before, after, margin)) return;
    tonight_->run.changes.push_back(
        {name.first, name.second, measured.name, measured.unit, before, after,
         change_verdict::not_compared,
         fmt::format("it has no history, and is worse than run {}'s {} of {}; {}", night_->info.id,
                     former->measured.name, former_->name, cause)});
  }

  // Then the new winner has been held against that one's history.
  [[nodiscard]] bool is_last_winner(const diff_row& row) const {
    return of_->tune && std::ranges::any_of(night_->cells, [&](const cell_record& each) {
             const result* figure = each.find(row.measured.name);
             return each.identity.experiment == row.experiment && each.identity.key == row.cell &&
                    row.measured.name == of_->tune->goal.objective.name && figure != nullptr &&
                    figure->total && figure->measured.unit == row.measured.unit;
           });
  }

  // It is new tonight, or it decided until a new figure took its place, as `wall_time` does.
  [[nodiscard]] bool is_unwatched(const diff_row& row) const {
    const cell_name name{row.experiment, row.cell};
    if (figures_->contains({name, row.measured.name})) return true;
    return cells_.contains(name) &&
           std::ranges::any_of(tonight_->run.cells, [&](const cell_record& each) {
             const result* figure = each.find(row.measured.name);
             return each.identity.experiment == row.experiment && each.identity.key == row.cell &&
                    figure != nullptr && !figure->measured.decides;
           });
  }

  void take(const diff_row& row) {
    const cell_name name{row.experiment, row.cell};
    const bool is_tonights = std::ranges::count(of_->cells, row.cell, &cell::key) > 0;
    const bool lacks_direction = row.outcome == verdict::not_compared && row.figures.p &&
                                 row.measured.is_direction_guessed() && !row.figures.within_margin;
    // Or the cell in its place is worse, but may do other work.
    const bool may_be_worse =
        lacks_direction || (!is_tonights && row.is_one_sided && row.a && row.b);
    if ((row.outcome == verdict::regressed || may_be_worse) && row.measured.decides &&
        (is_tonights ? is_unwatched(row) : !is_last_winner(row))) {
      change_record& made = tonight_->run.changes.emplace_back(change_record{
          row.experiment, row.cell, row.measured.name, row.measured.unit, row.a, row.b,
          may_be_worse ? change_verdict::not_compared : change_verdict::regressed,
          fmt::format("it has no history, and was measured beside run {}'s commit {:.7}{}{}",
                      night_->info.id, night_->info.git_commit, row.note.empty() ? "" : "; ",
                      row.note)});
      made.last_good_run = night_->info.id;
    } else if (row.outcome == verdict::not_compared || (row.outcome == verdict::broken && !row.b)) {
      leave_out(name, row.note);
    }
  }

  void give_up(const std::string& cause) {
    for (const cell_name& name : cells_) leave_out(name, cause);
  }

  // A cell that has taken no other's place is just new.
  void leave_out(const cell_name& name, const std::string& cause) {
    if (!cells_.contains(name) || !left_out_.insert(name).second) return;
    if (!lost_) lost_ = lost_figure();
    if (lost_->empty()) {
      ++tonight_->new_cells;
      return;
    }
    tonight_->run.changes.push_back({name.first,
                                     name.second,
                                     "",
                                     "",
                                     {},
                                     {},
                                     change_verdict::not_compared,
                                     fmt::format("it has no history, and run {}'s {} is gone; {}",
                                                 night_->info.id, *lost_, cause)});
  }

  // A run by hand watched nothing, and a new winner is meant to take the old one's place. It is
  // held against that one's history, unless a name has changed too.
  [[nodiscard]] std::string lost_figure() const {
    const auto has_same_names = [&](const cell_record& each) {
      return each.identity.experiment == of_->info.name &&
             (each.status != cell_status::ok ||
              each.find(of_->tune->goal.objective.name) != nullptr);
    };
    if (!night_->info.is_judged ||
        (of_->tune && std::ranges::any_of(night_->cells, has_same_names)))
      return "";
    const cell_index now(&tonight_->run);
    for (const cell_record& before : night_->cells) {
      const cell_record* after = now.find_cell(before.identity);
      for (const result& each : before.results) {
        if (!each.total || !each.measured.decides) continue;
        const result* same = after != nullptr ? after->find(each.measured.name) : nullptr;
        const bool is_kept = same != nullptr && same->measured.unit == each.measured.unit;
        if (after == nullptr || (after->status == cell_status::ok && !is_kept)) {
          return fmt::format("{} of {}, {}", each.measured.name, before.identity.experiment,
                             before.identity.key);
        }
      }
    }
    return "";
  }

  const experiment* of_;
  const std::set<figure_name>* figures_;
  judged_run* tonight_;
  std::set<cell_name> cells_;
  std::optional<run_record> night_;  // with only the cells that bear on the experiment
  std::optional<cell_index> night_cells_;
  const experiment_info* former_ = nullptr;  // the experiment as that night had it
  std::string changed_input_;                // that git ignores
  std::optional<std::string> lost_;
  std::set<cell_name> left_out_;
};

}  // namespace

void judge_newcomers(workspace& here, shared_database& store, const target& where,
                     const std::vector<experiment>& experiments, past_reader& past,
                     const std::vector<figure_name>& newcomers, judged_run& tonight) {
  std::map<std::string, std::set<figure_name>> by_experiment;
  for (const figure_name& each : newcomers) by_experiment[each.first.first].insert(each);
  for (const experiment& each : experiments) {
    const auto figures = by_experiment.find(each.info.name);
    if (figures == by_experiment.end()) continue;
    newcomer_judge judge(each, figures->second, tonight);
    judge.find_night(store, past.nights());
    judge.judge(here, store, where, experiments, past.run(tonight.run.info.id));
  }
  sort_by(tonight.run.changes, &change_record::verdict);
}

}  // namespace gpusweep
