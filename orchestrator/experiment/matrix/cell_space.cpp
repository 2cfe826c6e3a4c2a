#include "experiment/matrix/cell_space.hpp"

#include <set>

namespace gpusweep {
namespace {

using name_set = std::set<std::string>;

choice joined(choice first, const choice& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

choice first_choices(choice fixed, const std::vector<axis>& searched) {
  for (const axis& each : searched) fixed = joined(std::move(fixed), each.choices.front());
  return fixed;
}

// The parameters of which it depends on a searched axis whether they apply.
name_set conditional_in(const manifest& plugin, const std::vector<axis>& searched) {
  name_set open;
  for (const axis& each : searched) open.merge(parameters_of(each));
  name_set conditional;
  for (const parameter& spec : plugin.parameters) {
    for (const condition& each : spec.applies_when) {
      const auto decides_it = [&](const parameter& other) {
        return (other.name == each.parameter || (each.of_any_kernel && other.names_kernel)) &&
               (open.contains(other.name) || conditional.contains(other.name));
      };
      if (std::ranges::any_of(plugin.parameters, decides_it)) conditional.insert(spec.name);
    }
  }
  return conditional;
}

search::dimension dimension_of(const axis& source) {
  return transformed(source.choices, [](const choice& settings) {
    value_map values;
    for (const setting_ptr& each : settings) values[each->name] = each->text;
    return values;
  });
}

}  // namespace

cell_space::cell_space(const matrix& whole, const std::vector<axis>& searched, choice fixed)
    : whole_(&whole),
      searched_(&searched),
      fixed_(std::move(fixed)),
      points_{transformed(searched, dimension_of),
              whole.rules().constraints(make_cell(whole.plugin(), first_choices(fixed_, searched)),
                                        searched, conditional_in(whole.plugin(), searched)),
              std::bind_front(&cell_space::admits, this),
              {}},
      finder_(points_.dimensions) {
  std::erase_if(points_.constraints, [](const auto& each) { return each.dimensions.empty(); });
}

cell cell_space::cell_at(const search::point& which) const {
  choice settings = fixed_;
  for (std::size_t d = 0; d < which.size(); ++d)
    settings = joined(std::move(settings), (*searched_)[d].choices[which[d]]);
  return make_cell(whole_->plugin(), settings);
}

bool cell_space::admits(search::point& candidate) const {
  const cell made = cell_at(candidate);
  for (std::size_t d = 0; d < candidate.size(); ++d) {
    const auto applies = [&](const setting_ptr& each) { return made.find(each->name) != nullptr; };
    if (std::ranges::none_of((*searched_)[d].choices[candidate[d]], applies)) candidate[d] = 0;
  }
  return whole_->allows(made);
}

std::optional<search::point> cell_space::point_of(const std::string& settings_text) const {
  const value_map values = parse_settings(settings_text);
  std::optional<search::point> found = finder_.find(values);
  if (!found || !admits(*found)) return std::nullopt;
  cell today = cell_at(*found);
  // A cell that was stored before its plugin gained a parameter ran as that one's default does.
  std::erase_if(today.settings, [&](const setting_ptr& each) {
    const parameter* known = whole_->plugin().find_parameter(each->name);
    return known != nullptr && !known->is_in_key(*each) && !values.contains(each->name);
  });
  return today.settings_text() == settings_text ? found : std::nullopt;
}

std::vector<choice> groups_of(const matrix& whole, const std::vector<axis>& searched,
                              const std::vector<axis>& others) {
  name_set open = conditional_in(whole.plugin(), searched);
  for (const axis& each : searched) open.merge(parameters_of(each));
  std::vector<choice> groups;
  name_set seen;
  for_each_combination(others, [&](choice fixed) {
    const cell example = make_cell(whole.plugin(), first_choices(fixed, searched));
    std::erase_if(fixed, [&](const setting_ptr& each) {
      return example.find(each->name) == nullptr && !open.contains(each->name);
    });
    const auto holds = [](const search::constraint& each) { return each.holds({}); };
    if (std::ranges::all_of(whole.rules().constraints(example, {}, open), holds) &&
        seen.insert(cell{"", fixed}.settings_text()).second)
      groups.push_back(std::move(fixed));
  });
  return groups;
}

}  // namespace gpusweep
