#include "engine/stored_winners.hpp"

#include <fmt/format.h>

#include "experiment/cell_space.hpp"
#include "report/progress_bar.hpp"
#include "store/database.hpp"
#include "store/searches.hpp"

namespace gpusweep {
namespace {

using winner_index = std::map<std::array<std::string, 3>, std::string>;

// Each winner's settings, by experiment, fixed settings and target.
winner_index read_winners(workspace& here) {
  winner_index all;
  if (!std::filesystem::exists(here.database_path())) return all;
  connection db = open_existing(here.database_path());
  for (const winner& each : load_winners(db))
    all[{each.search.experiment, each.search.fixed, each.target}] = each.settings;
  return all;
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
      const auto which = found != all.end() ? space.point_of(found->second) : std::nullopt;
      if (!which) continue;
      cell made = space.cell_at(*which);
      own.insert(made.key);
      if (keys.insert(made.key).second) tuned.cells.push_back(std::move(made));
    }
  }
}

}  // namespace

void use_winners(workspace& here, std::vector<experiment>& experiments,
                 const std::vector<target>& targets) {
  if (std::ranges::none_of(experiments, [](const auto& each) { return each.tune != nullptr; }))
    return;
  const winner_index all = read_winners(here);
  std::vector<std::string> lacks;
  for (experiment& each : experiments) {
    if (!each.tune) continue;
    fill_with_winners(each, all, targets);
    for (const auto& [name, keys] : each.winners) {
      const std::size_t wanted = each.tune->groups.size();
      if (keys.size() >= wanted) continue;
      lacks.push_back(
          fmt::format("{0}: {1} has {2} on {3}; `gpusweep tune {4} --target {3}` seeks them",
                      each.where, each.info.name,
                      keys.empty() ? "no winners"
                                   : fmt::format("only {} of its {} winners", keys.size(), wanted),
                      name, each.info.path));
    }
  }
  std::erase_if(experiments, [](const experiment& each) { return each.cells.empty(); });
  if (experiments.empty()) throw input_error(join(lacks, "\n"));
  for (const std::string& each : lacks) inform("warning: " + each);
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
