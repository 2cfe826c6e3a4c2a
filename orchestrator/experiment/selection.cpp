#include "experiment/selection.hpp"

#include <fmt/format.h>

namespace gpusweep {
namespace {

// The axes that the assignments make for one plugin, less those with a key that it lacks.
std::vector<axis> axes_for(const manifest& plugin, const std::vector<assignment>& assignments) {
  std::vector<axis> axes;
  for (const assignment& given : assignments) {
    if (!plugin.accepts(given.key)) continue;
    auto found = std::ranges::find(axes, plugin.canonical(given.key), &axis::name);
    if (found == axes.end())
      found = axes.insert(axes.end(), {plugin.canonical(given.key), nullptr, {}});
    for (choice& value : parse_alternatives(plugin, given))
      found->choices.push_back(std::move(value));
  }
  return axes;
}

// Each assignment must be valid for every plugin that has its key, and one must have it.
std::vector<assignment> validate(const std::vector<experiment>& experiments,
                                 const std::vector<std::string>& texts, std::string_view option) {
  std::vector<assignment> assignments;
  for (const std::string& text : texts) {
    const assignment given = parse_assignment(text, option);
    const auto takes_it = [&](const experiment& each) { return each.plugin->accepts(given.key); };
    const bool known = std::ranges::any_of(experiments, takes_it);
    try {
      for (const experiment& each : experiments) {
        if (!known || takes_it(each)) parse_alternatives(*each.plugin, given);
      }
    } catch (const input_error& error) {
      throw input_error(fmt::format("{} {}: {}", option, text, error.what()));
    }
    assignments.push_back(given);
  }
  return assignments;
}

bool applies_to_any(const std::vector<experiment>& experiments, const std::string& key) {
  return std::ranges::any_of(experiments, [&](const experiment& each) {
    const parameter* spec = each.plugin->find_parameter(key);
    if (spec == nullptr) return each.plugin->is_grid(key);
    return std::ranges::any_of(each.cells,
                               [&](const cell& one) { return one.find(spec->name) != nullptr; });
  });
}

// A winner holds only for the values that it was sought with.
void require_whole_search(const experiment& tuned, const std::vector<axis>& replacements) {
  std::set<std::string> given;
  for (const axis& each : replacements) given.merge(parameters_of(each));
  for (const std::string& name : split(tuned.tune->over, ',')) {
    if (given.contains(name)) continue;
    throw input_error(fmt::format("--set: {} has `tune`, so it needs a value for each of {}",
                                  tuned.info.name, replace_all(tuned.tune->over, ",", ", ")));
  }
}

void drop_empty(std::vector<experiment>& experiments, const std::vector<std::string>& texts,
                const std::string& option) {
  std::erase_if(experiments, [](const experiment& each) { return each.cells.empty(); });
  if (experiments.empty()) {
    throw input_error(fmt::format("{} {} matches no cell; `gpusweep plan` lists the cells", option,
                                  join(texts, " " + option + " ")));
  }
}

}  // namespace

void apply_set(std::vector<experiment>& experiments, const std::vector<std::string>& assignments) {
  if (assignments.empty()) return;
  const auto parsed = validate(experiments, assignments, "--set");
  for (experiment& each : experiments) {
    const std::vector<axis> replacements = axes_for(*each.plugin, parsed);
    if (each.tune) require_whole_search(each, replacements);
    each.tune = nullptr;
    expansion expanded = each.axes.expand_with(replacements);
    each.cells = std::move(expanded.cells);
    each.collapsed = expanded.collapsed;
  }
  drop_empty(experiments, assignments, "--set");
  for (const assignment& given : parsed) {
    if (!applies_to_any(experiments, given.key)) {
      throw input_error(
          fmt::format("--set {0}={1}: {0} applies to no cell", given.key, given.value));
    }
  }
}

void apply_only(std::vector<experiment>& experiments, const std::vector<std::string>& assignments) {
  if (assignments.empty()) return;
  const auto parsed = validate(experiments, assignments, "--only");
  for (experiment& each : experiments) {
    const bool has_all_keys = std::ranges::all_of(
        parsed, [&](const assignment& given) { return each.plugin->accepts(given.key); });
    const std::vector<axis> wanted = axes_for(*each.plugin, parsed);
    for (const axis& one : wanted) {
      if (each.tune && each.winners.empty() && each.tune->searches(one.name)) {
        throw input_error(fmt::format("--only: {} searches {}; narrow that axis in its file",
                                      each.info.name, one.name));
      }
    }
    const cell_filter filter = filter_of(wanted);
    std::erase_if(each.cells,
                  [&](const cell& one) { return !has_all_keys || !filter.matches(one); });
  }
  drop_empty(experiments, assignments, "--only");
}

}  // namespace gpusweep
