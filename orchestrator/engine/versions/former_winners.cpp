#include "engine/versions/former_winners.hpp"

#include "base/git/git.hpp"
#include "engine/versions/counterparts.hpp"
#include "experiment/matrix/cell_space.hpp"
#include "store/database.hpp"
#include "store/reading/run_reader.hpp"

namespace gpusweep {
namespace {

constexpr std::size_t most_searches_read = 20;
constexpr std::size_t most_candidates = 32;
constexpr std::size_t most_points_tested = 4096;

// The cells of today's that stand where a search's winner stood on that target.
std::vector<std::string> heirs_of(const choice& fixed, const experiment& today,
                                  const std::string& target_name) {
  std::vector<std::string> keys = successors_of({"", fixed}, *today.plugin, today.cells);
  if (!today.tune) return keys;
  const auto own = today.winners.find(target_name);
  std::erase_if(keys, [&](const std::string& key) {
    return own == today.winners.end() || !own->second.contains(key);
  });
  return keys;
}

bool has_same_sources(const experiment_info& one, const experiment_info& other) {
  const auto digests = [](const experiment_info& of) {
    std::map<std::string, std::string> all;
    for (const kernel_file& each : of.files) all[each.path] = each.digest;
    return all;
  };
  return one.text && other.text && *one.text == *other.text && digests(one) == digests(other);
}

// None if they are too many to measure.
std::optional<std::vector<cell>> all_cells_of(const cell_space& space) {
  const search::space& points = space.points();
  std::vector<search::point> all(1);
  for (const search::dimension& choices : points.dimensions) {
    if (all.size() * choices.size() > most_points_tested) return std::nullopt;
    std::vector<search::point> longer;
    for (const search::point& start : all) {
      for (std::uint32_t i = 0; i < choices.size(); ++i) longer.emplace_back(start).push_back(i);
    }
    all = std::move(longer);
  }
  std::set<search::point> admitted;
  for (search::point& each : all) {
    const auto holds = [&](const search::constraint& rule) { return rule.holds(each); };
    if (std::ranges::all_of(points.constraints, holds) && points.admits(each))
      admitted.insert(each);
    if (admitted.size() > most_candidates) return std::nullopt;
  }
  return transformed(admitted, [&](const search::point& each) { return space.cell_at(each); });
}

// A version's search for one winner, on one target.
struct former_search {
  version* of;
  std::shared_ptr<const experiment> own;
  std::string name;  // today's
  std::string target;
  std::vector<std::string> heirs;

  [[nodiscard]] bool is_still_measured(const std::string& settings) const {
    return std::ranges::any_of(heirs, [&](const std::string& key) {
      const cell_version& twin = of->cells.at({name, key});
      return twin.of && !twin.is_borrowed && twin.which.settings_text() == settings;
    });
  }

  void add(cell former, bool is_candidate) const {
    if (is_still_measured(former.settings_text())) return;
    // It may be today's winner on another target.
    if (of->cells.contains({name, former.key})) former.key += " winner=former";
    const cell_name added{name, former.key};
    of->former_winners[added].targets.insert(target);
    of->former_winners[added].heirs.insert(heirs.begin(), heirs.end());
    of->dropped[added] = {own, std::move(former), "", false, false, is_candidate};
  }

  // Only a search tells which cells keep its bounds. The two sides' candidates have different keys,
  // since a cell that wins on neither side may be as slow as it likes.
  void add_candidates(const cell_space& space, bool is_base) const {
    const auto all = own->tune->goal.bounds.empty() ? all_cells_of(space) : std::nullopt;
    if (!all) {
      for (const std::string& key : heirs) of->untuned[{name, key}].insert(target);
      return;
    }
    for (cell each : *all) {
      each.key += is_base ? " winner=possible" : " winner=next";
      add(std::move(each), true);
    }
  }
};

}  // namespace

const std::vector<past_winner>& former_winners::all_of(const std::string& name) {
  const auto [known, is_new] = by_experiment_.try_emplace(name);
  if (is_new && std::filesystem::exists(here_->database_path())) {
    connection db = open_existing(here_->database_path());
    known->second = load_past_winners(db, name);
  }
  return known->second;
}

bool former_winners::has_searched(std::int64_t run, const experiment_info& own) {
  const auto [known, is_new] = by_run_.try_emplace(run);
  if (is_new) {
    connection db = open_existing(here_->database_path());
    known->second = load_run(db, run, run_detail::summaries).experiments;
  }
  const auto stored = std::ranges::find(known->second, own.name, &experiment_info::name);
  return stored != known->second.end() && has_same_sources(*stored, own);
}

// The newest search of just these sources, which may have come before they were committed. Failing
// that, the newest that the commit's history had seen.
const past_winner* former_winners::choose(const std::vector<const past_winner*>& all,
                                          const experiment& own, const version& made) {
  if (is_shipped(*own.plugin)) {
    for (const past_winner* each : std::span(all).first(std::min(most_searches_read, all.size()))) {
      if (has_searched(each->run, own.info)) return each;
    }
  }
  const std::string& commit = made.commit->hash;
  const auto [known, is_new] = strangers_.try_emplace({own.info.name, commit});
  if (is_new) {
    std::set<std::string> commits;
    for (const past_winner& each : all_of(own.info.name)) commits.insert(each.commit);
    known->second = ancestry_of(repository_, commit, commits).strangers;
  }
  const std::set<std::string>& strangers = known->second;
  const auto found = std::ranges::find_if(all, [&](const past_winner* each) {
    return !strangers.contains(each->commit) && (each->commit != commit || !each->is_dirty);
  });
  return found != all.end() ? *found : nullptr;
}

void former_winners::add_to(version& made, const experiment& today, bool is_base) {
  const auto earlier = made.predecessors.find(today.info.name);
  if (earlier == made.predecessors.end() || !earlier->second->tune) return;
  const experiment& own = *earlier->second;
  std::map<std::string, std::map<std::string, std::vector<const past_winner*>>> searches;
  for (const past_winner& each : all_of(own.info.name))
    searches[each.fixed][each.target].push_back(&each);
  // Today's search is then the version's too.
  const bool is_as_today =
      has_same_sources(own.info, today.info) && !made.own_plugins.contains(own.plugin->name);
  for (const choice& fixed : own.tune->groups) {
    const cell_space space(own.axes, own.tune->searched, fixed);
    auto& by_target = searches[cell{"", fixed}.settings_text()];
    for (const auto& [target_name, keys] : today.winners) by_target[target_name];
    if (by_target.empty()) by_target[every_target];
    for (const auto& [target_name, all] : by_target) {
      const former_search search{&made, earlier->second, today.info.name, target_name,
                                 heirs_of(fixed, today, target_name)};
      if (search.heirs.empty()) continue;
      const past_winner* won = all.empty() ? nullptr : choose(all, own, made);
      if (const auto point = won != nullptr ? space.point_of(won->settings) : std::nullopt) {
        search.add(space.cell_at(*point), false);
      } else if (!is_as_today) {
        search.add_candidates(space, is_base);
      }
    }
  }
}

}  // namespace gpusweep
