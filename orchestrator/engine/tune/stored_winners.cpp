#include "engine/tune/stored_winners.hpp"

#include <fmt/format.h>
#include <utility>

#include "base/git/git.hpp"
#include "experiment/matrix/cell_space.hpp"
#include "report/progress_bar.hpp"
#include "store/database.hpp"
#include "store/reading/run_reader.hpp"
#include "store/searches.hpp"
#include "support/system.hpp"

namespace gpusweep {
namespace {

using winner_index = std::map<std::array<std::string, 3>, winner>;

// By experiment, fixed settings and target.
winner_index read_winners(workspace& here, const std::filesystem::path& file) {
  winner_index all;
  if (!std::filesystem::exists(here.database_path())) return all;
  connection db = open_existing(here.database_path());
  for (const winner& each :
       load_winners(db, checked_out_at(std::filesystem::absolute(file).parent_path())))
    all[{each.search.experiment, each.search.fixed, each.target}] = each;
  return all;
}

void warn_of_outdated(const winner& won) {
  inform(
      fmt::format("warning: {} on {}: the matrix no longer allows the winner {}, which is left out",
                  won.search.experiment, won.target, won.search.cell));
}

void warn_of_unverified(const winner& won) {
  inform(
      fmt::format("warning: {} on {}: the winner {} is unverified; give its kernel a `check`, "
                  "and tune again",
                  won.search.experiment, won.target, won.search.cell));
}

// Each combination of the axes that aren't searched, as a search_record names it.
std::map<std::string, const choice*> groups_by_text(const experiment& tuned) {
  std::map<std::string, const choice*> all;
  if (!tuned.tune) return all;
  for (const choice& fixed : tuned.tune->groups) all[cell{"", fixed}.settings_text()] = &fixed;
  return all;
}

// Where an experiment may be today. A run stores the path as it was typed, which may have been from
// the project's directory.
std::vector<std::filesystem::path> places_for(workspace& here, const experiment_info& stored) {
  std::vector<std::filesystem::path> places{stored.path, here.settings().directory / stored.path};
  std::ranges::copy(here.settings().experiments, std::back_inserter(places));
  std::erase_if(places, [](const auto& each) { return !sdk::file_exists(each); });
  return places;
}

std::optional<experiment> experiment_today(workspace& here, const experiment_info& stored) {
  for (const std::filesystem::path& place : places_for(here, stored)) {
    for (experiment& each : load_experiments({place}, here.plugins())) {
      if (each.info.name == stored.name) return std::move(each);
    }
  }
  return std::nullopt;
}

bool allows(const experiment& tuned, const std::map<std::string, const choice*>& groups,
            const winner& won) {
  const auto group = groups.find(won.search.fixed);
  return group != groups.end() &&
         cell_space(tuned.axes, tuned.tune->searched, *group->second).point_of(won.settings);
}

// A winner that the file's matrix no longer holds is none.
void fill_with_winners(experiment& tuned, const winner_index& all,
                       const std::vector<target>& targets) {
  tuned.cells.clear();
  std::set<std::string> keys;
  for (const choice& fixed : tuned.tune->groups) {
    const cell_space space(tuned.axes, tuned.tune->searched, fixed);
    for (const target& where : targets) {
      std::set<std::string>& own = tuned.winners[where.name];
      const auto found = all.find({tuned.info.name, cell{"", fixed}.settings_text(), where.name});
      const auto which = found != all.end() ? space.point_of(found->second.settings) : std::nullopt;
      if (found != all.end() && !which) warn_of_outdated(found->second);
      if (!which) continue;
      if (!found->second.verified) warn_of_unverified(found->second);
      cell made = space.cell_at(*which);
      own.insert(made.key);
      if (keys.insert(made.key).second) tuned.cells.push_back(std::move(made));
    }
  }
}

}  // namespace

checked_out checked_out_at(const std::filesystem::path& directory) {
  const std::optional<git_position> at = read_git_position(directory);
  return {at ? at->branch : "", [at, directory](const std::string& commit) {
            return at && has_commit(directory, commit) &&
                   ancestry_of(directory, at->commit, {commit}).strangers.empty();
          }};
}

std::vector<gap> take_winners(workspace& here, std::vector<experiment>& experiments,
                              const std::vector<target>& targets) {
  if (std::ranges::none_of(experiments, [](const auto& each) { return each.tune != nullptr; }))
    return {};
  const winner_index all = read_winners(here, experiments.front().info.path);
  std::vector<gap> gaps;
  for (experiment& each : experiments) {
    if (!each.tune) continue;
    fill_with_winners(each, all, targets);
    for (const auto& [name, keys] : each.winners) {
      const std::size_t wanted = each.tune->groups.size();
      if (keys.size() >= wanted) continue;
      gaps.push_back(
          {name, each.info.name, "winners",
           fmt::format("{0}: {1} has {2} on {3}; `gpusweep tune {4} --target {3}` seeks them",
                       each.where, each.info.name,
                       keys.empty() ? "no winners"
                                    : fmt::format("only {} of its {} winners", keys.size(), wanted),
                       name, each.info.path),
           keys.empty()});
    }
  }
  std::erase_if(experiments, [](const experiment& each) { return each.cells.empty(); });
  return gaps;
}

std::vector<winner> allowed_winners(workspace& here, std::vector<winner> all,
                                    const std::vector<experiment>& known, bool takes_unchecked) {
  std::map<std::string, std::vector<winner>> by_experiment;
  for (winner& each : std::exchange(all, {}))
    by_experiment[each.search.experiment].push_back(std::move(each));
  connection db = open_existing(here.database_path());
  for (auto& [name, own] : by_experiment) {
    const auto given =
        std::ranges::find(known, name, [](const experiment& each) { return each.info.name; });
    const experiment_info stored =
        *load_run(db, own.front().run, run_detail::summaries).find_experiment(name);
    const std::optional<experiment> today =
        given != known.end() ? *given : experiment_today(here, stored);
    // A database may be taken to where a program is built, without the files.
    const bool is_unknown = !today && !sdk::file_exists(stored.path);
    if (is_unknown && !takes_unchecked) {
      inform(fmt::format(
          "warning: there is no {} here to check the winners of {} by, so they are left out; "
          "--unchecked writes them as they are",
          stored.path, name));
      continue;
    }
    const auto groups = today ? groups_by_text(*today) : std::map<std::string, const choice*>();
    for (winner& each : own) {
      if (!is_unknown && !(today && allows(*today, groups, each))) {
        warn_of_outdated(each);
        continue;
      }
      if (!each.verified) warn_of_unverified(each);
      all.push_back(std::move(each));
    }
  }
  return all;
}

std::vector<experiment> as_on_target(std::vector<experiment> experiments, const std::string& name) {
  std::erase_if(experiments, [&](experiment& each) {
    const auto own = each.winners.find(name);
    if (own == each.winners.end()) return false;
    std::erase_if(each.cells, [&](const cell& one) { return !own->second.contains(one.key); });
    return each.cells.empty();
  });
  return experiments;
}

}  // namespace gpusweep
