#include "cli/comparison_options.hpp"

#include "base/quantity.hpp"
#include "cli/experiment_options.hpp"
#include "engine/tune/stored_winners.hpp"
#include "experiment/selection.hpp"

namespace gpusweep {
namespace {

// Of the experiments that have every parameter that the assignments name.
std::set<std::string> names_matching(const std::vector<experiment>& experiments,
                                     const std::vector<std::string>& assignments) {
  std::set<std::string> names;
  for (const experiment& each : experiments) {
    const auto is_known = [&](const std::string& text) {
      return each.plugin->accepts(parse_assignment(text, "--only").key);
    };
    if (std::ranges::all_of(assignments, is_known)) names.insert(each.info.name);
  }
  return names;
}

}  // namespace

option margin_option() {
  return {"--margin", arity::one, "SHARE",
          "Between two versions, instead of each experiment's own (2%)"};
}

option output_change_option() {
  return {"--allow-output-change", arity::flag, "",
          "Between two versions, compare the times of kernels whatever they write"};
}

comparison_settings comparison_settings_from(const arguments& given) {
  comparison_settings made;
  made.compares_outputs = !given.has("--allow-output-change");
  made.margin = given.parsed("--margin", parse_fraction);
  if (const auto rounds =
          given.integer("--rounds", fewest_rounds_to_judge, measure_settings::most_rounds))
    made.most_rounds = static_cast<int>(*rounds);
  return made;
}

asked_experiments experiments_to_compare(workspace& here, const arguments& given) {
  std::vector<experiment> experiments = experiments_as_set(here, given);
  asked_experiments made;
  made.listing.paths = named_paths(given);
  for (const experiment& each : experiments) made.listing.names.insert(each.info.name);
  // An experiment that --only leaves out is no gap.
  if (given.has("--only")) {
    const std::set<std::string> names = names_matching(experiments, given.all("--only"));
    if (!names.empty())
      std::erase_if(experiments,
                    [&](const experiment& each) { return !names.contains(each.info.name); });
  }
  made.gaps = take_winners(here, experiments, chosen_targets(here, given));
  if (experiments.empty()) return made;
  apply_only(experiments, given.all("--only"));
  made.sources = std::make_unique<versions>(here, std::move(experiments),
                                            cell_choice{given.all("--set"), given.all("--only")});
  return made;
}

}  // namespace gpusweep
