#include "experiment/matrix/matrix.hpp"

#include <fmt/format.h>
#include <set>
#include <unordered_set>

namespace gpusweep {
namespace {

// What is left of an axis when other axes take over the parameters in `taken`.
axis without(const axis& source, const std::set<std::string>& taken) {
  const auto is_taken = [&](const std::string& name) { return taken.contains(name); };
  if (std::ranges::none_of(parameters_of(source), is_taken)) return source;
  axis rest = source;
  for (choice& value : rest.choices)
    std::erase_if(value, [&](const setting_ptr& each) { return is_taken(each->name); });
  return without_repeats(std::move(rest));
}

// `winners`, crossed with the axes that they don't name.
std::vector<axis> overlay(const std::vector<axis>& axes, const std::vector<axis>& winners) {
  std::set<std::string> names;
  std::set<std::string> taken;
  for (const axis& each : winners) {
    names.insert(each.name);
    taken.merge(parameters_of(each));
  }
  std::vector<axis> result;
  for (const axis& each : axes) {
    if (!names.contains(each.name)) result.push_back(without(each, taken));
  }
  result.insert(result.end(), winners.begin(), winners.end());
  return result;
}

}  // namespace

matrix::matrix(manifest_ptr plugin, yaml::node_ptr source, requirements rules)
    : plugin_(std::move(plugin)), source_(std::move(source)), rules_(std::move(rules)) {
  axis_reader reader(*plugin_);
  for (const yaml::entry& each : source_->mapping("matrix")) {
    const std::string key = fold(each.key->text);
    if (key != "exclude" && key != "include") {
      // A misspelt `exclude` would otherwise pass for a zipped axis with a name of its own.
      if (!plugin_->accepts(key) &&
          (is_near_miss(key, "exclude") || is_near_miss(key, "include"))) {
        each.key->fail("unknown key " + json_quote(each.key->text) +
                       suggest(key, {"exclude", "include"}));
      }
      axes_.push_back(reader.read_axis(each));
    } else if (each.value->type != yaml::kind::null) {
      for (const yaml::node* item : each.value->as_list()) {
        const std::string what = "an entry of " + key;
        if (item->mapping(what).empty()) item->fail(what + " is empty");
        if (key == "exclude") {
          excludes_.push_back(item);
          excluded_.add(reader.read_mapping(*item, what));
        } else {
          includes_.push_back(reader.read_mapping(*item, what));
        }
      }
    }
  }
  refuse_overlap(axes_);
}

double matrix::size() const {
  double total = combinations(axes_);
  for (const auto& entry : includes_) {
    if (total > most_cells) break;
    total += combinations(overlay(axes_, entry));
  }
  return total;
}

expansion matrix::cross(const std::vector<axis>& replacements,
                        std::vector<bool>& excluded_any) const {
  expansion result;
  std::unordered_set<std::string> keys;
  double size = 0;
  const auto add_all = [&](const std::vector<axis>& axes, bool excludable) {
    size += combinations(axes);
    if (size > most_cells) {
      source_->fail(fmt::format("the matrix grows beyond the limit of {} cells", most_cells));
    }
    for_each_combination(axes, [&](const choice& settings) {
      cell made = make_cell(*plugin_, settings);
      if (excludable && excluded_.match(made, excluded_any)) return;
      if (!rules_.allow(made)) {
        ++result.ruled_out;
      } else if (keys.insert(made.key).second) {
        result.cells.push_back(std::move(made));
      } else {
        ++result.collapsed;
      }
    });
  };
  // With no axis at all, `include` is a plain list of cells, and the default cell isn't among them.
  if (!axes_.empty() || includes_.empty()) add_all(overlay(axes_, replacements), true);
  for (const auto& entry : includes_) add_all(overlay(overlay(axes_, entry), replacements), false);
  return result;
}

void matrix::require_applicable(const std::vector<axis>& axes,
                                const std::vector<cell>& cells) const {
  for (const axis& each : axes) {
    for (const std::string& name : parameters_of(each)) {
      if (std::ranges::any_of(cells, [&](const cell& one) { return one.find(name) != nullptr; }))
        continue;
      const auto cause = fmt::format("{} applies to no cell: it applies only when {}", name,
                                     plugin_->parameter_named(name).applies_when_text());
      each.key->fail(cause);
    }
  }
}

bool matrix::allows(const cell& candidate) const {
  std::vector<bool> excluded_any(excludes_.size());
  return !excluded_.match(candidate, excluded_any) && rules_.allow(candidate);
}

void matrix::fail_as_empty(std::string_view of_what) const {
  if (rules_.empty()) source_->fail(fmt::format("exclude removes every cell{}", of_what));
  rules_.fail(fmt::format("`require` rules out every cell{}", of_what));
}

expansion matrix::expand() const {
  std::vector<bool> excluded_any(excludes_.size());
  expansion result = cross({}, excluded_any);
  for (std::size_t i = 0; i < excludes_.size(); ++i) {
    if (!excluded_any[i])
      excludes_[i]->fail("this exclude matches no cell; correct its values or remove it");
  }
  if (result.cells.empty() && result.ruled_out > 0) fail_as_empty();
  if (result.cells.empty()) source_->fail("exclude removes every cell of the matrix");
  require_applicable(axes_, result.cells);
  for (const auto& entry : includes_) require_applicable(entry, result.cells);
  return result;
}

expansion matrix::expand_with(const std::vector<axis>& replacements) const {
  std::vector<bool> excluded_any(excludes_.size());
  return cross(replacements, excluded_any);
}

}  // namespace gpusweep
