#include "experiment/matrix/requirements.hpp"

#include <fmt/format.h>

#include "base/quantity.hpp"
#include "protocol/worker.hpp"

namespace gpusweep {
namespace {

sdk::expression parsed_rule(const std::string& text) {
  try {
    return sdk::expression(text);
  } catch (const std::invalid_argument& error) {
    throw input_error(error.what());
  }
}

// A misspelt word would equal nothing, and the rule would keep or drop every cell.
void require_possible_word(const parameter& spec, const std::string& word) {
  if (spec.is_own && spec.type == parameter_type::text) return;
  if (const setting_ptr value = spec.parse(word); value->wire != word) {
    throw input_error(
        fmt::format("in a rule, that value of {} is written {}", spec.name,
                    split_quantity(value->wire) ? value->wire : "'" + value->wire + "'"));
  }
}

void refuse_unquoted_word(const std::string& name, const manifest& plugin) {
  for (const parameter& spec : plugin.parameters) {
    if (std::ranges::count(spec.words, name) > 0)
      throw input_error(fmt::format("{0} is a value of {1}; write '{0}'", name, spec.name));
  }
}

std::string without_dimension(const std::string& name) {
  return name.substr(0, name.find('.'));
}

// A rule, with its operands ready for each choice of the dimensions that it reads.
struct quick_test {
  struct varying {
    std::size_t operand;
    std::size_t dimension;
    std::vector<sdk::operand> by_choice;
    std::size_t current = SIZE_MAX;
  };

  sdk::expression test;
  std::vector<sdk::operand> operands;
  std::vector<varying> inputs;

  bool operator()(const search::point& candidate) {
    for (varying& each : inputs) {
      if (std::exchange(each.current, candidate[each.dimension]) != candidate[each.dimension])
        operands[each.operand] = each.by_choice[each.current];
    }
    try {
      return test.evaluate(operands, sdk::arithmetic::whole) != 0;
    } catch (const std::invalid_argument&) {
      return true;
    }
  }
};

}  // namespace

requirements::variable requirements::variable_named(const std::string& name,
                                                    const manifest& plugin) {
  const std::string whole = without_dimension(name);
  if (plugin.is_grid(whole)) throw input_error("a rule names blocks and threads, not grid");
  if (plugin.find_parameter(whole) == nullptr) refuse_unquoted_word(name, plugin);
  const parameter& spec = plugin.parameter_named(whole);
  variable made{spec.name, spec.type == parameter_type::dimensions, {}, spec.is_own, {}};
  if (name == whole) return made;
  const std::string_view ending = std::string_view(name).substr(whole.size());
  if (!made.has_dimensions || (ending != ".x" && ending != ".y" && ending != ".z"))
    throw input_error(fmt::format("{} has no {}", spec.name, ending));
  made.dimension = static_cast<std::size_t>(ending[1] - 'x');
  return made;
}

requirements::requirements(const yaml::node& section, const manifest& plugin) {
  if (section.type == yaml::kind::null) return;
  for (const yaml::node* item : section.as_list()) {
    rule made{*item, item->read("a rule", parsed_rule), {}};
    item->locate([&] {
      for (const std::string& name : made.test.variables())
        made.variables.push_back(variable_named(name, plugin));
      for (const auto& [name, word] : made.test.compared_words())
        require_possible_word(plugin.parameter_named(without_dimension(name)), word);
    });
    rules_.push_back(std::move(made));
  }
}

bool requirements::variable::has_value(const setting* given) const {
  return given != nullptr && (!may_be_unset || given->text != protocol::unset_define);
}

const sdk::operand& requirements::variable::value_of(const setting& given) const {
  if (const auto known = by_text.find(given.wire); known != by_text.end()) return known->second;
  sdk::operand made(given.wire);
  if (std::vector<std::string> sizes = split(given.wire, ',');
      has_dimensions && is_digits(sizes.front())) {
    sizes.resize(3, "1");
    made = sdk::operand(dimension ? sizes.at(*dimension) : join(sizes, " * "));
    made.word = given.wire;
  }
  return by_text.emplace(given.wire, std::move(made)).first->second;
}

bool requirements::holds(const rule& one, const cell& candidate) {
  std::vector<sdk::operand> values;
  values.reserve(one.variables.size());
  for (const variable& each : one.variables) {
    const setting* given = candidate.find(each.parameter);
    if (!each.has_value(given)) return true;
    values.push_back(each.value_of(*given));
  }
  try {
    return one.test.evaluate(values, sdk::arithmetic::whole) != 0;
  } catch (const std::invalid_argument& error) {
    one.source.fail(fmt::format("{} (in the cell {})", error.what(), candidate.key));
  }
}

std::optional<search::constraint> requirements::constraint_of(const rule& one, const cell& example,
                                                              const std::vector<axis>& searched) {
  quick_test made{one.test, {}, {}};
  std::set<std::size_t> dimensions;
  for (const variable& each : one.variables) {
    const setting* usual = example.find(each.parameter);
    if (!each.has_value(usual)) return std::nullopt;
    made.operands.push_back(each.value_of(*usual));
    for (std::size_t d = 0; d < searched.size(); ++d) {
      if (!parameters_of(searched[d]).contains(each.parameter)) continue;
      dimensions.insert(d);
      made.inputs.push_back({made.operands.size() - 1, d, {}});
      for (const choice& settings : searched[d].choices) {
        const setting* given = cell{"", settings}.find(each.parameter);
        if (!each.has_value(given)) return std::nullopt;
        made.inputs.back().by_choice.push_back(each.value_of(*given));
      }
    }
  }
  return search::constraint{{dimensions.begin(), dimensions.end()}, std::move(made)};
}

std::vector<search::constraint> requirements::constraints(const cell& example,
                                                          const std::vector<axis>& searched,
                                                          const std::set<std::string>& open) const {
  std::vector<search::constraint> all;
  for (const rule& each : rules_) {
    const auto is_open = [&](const variable& one) { return open.contains(one.parameter); };
    if (std::ranges::any_of(each.variables, is_open)) continue;
    if (auto made = constraint_of(each, example, searched)) all.push_back(std::move(*made));
  }
  return all;
}

// In the file's order, so that one rule may keep from the next a cell that it has no value for.
bool requirements::allow(const cell& candidate) const {
  return std::ranges::all_of(rules_, [&](const rule& each) { return holds(each, candidate); });
}

}  // namespace gpusweep
