#include "experiment/stored_cell_filter.hpp"

#include <fmt/format.h>

namespace gpusweep {
namespace {

// A stored cell may have an own kernel, and parameters that no manifest knows.
void add_condition(cell_filter& to, const manifest* plugin, const value_map& example,
                   const assignment& given) {
  if (plugin == nullptr) {
    to.allow(fold(given.key), {untyped_setting(given.key, given.value)});
    return;
  }
  const std::string key = plugin->canonical(given.key);
  if (key == "kernel" && plugin->takes_axes) {
    const auto stored = example.find(key);
    for (const std::string& name : split(given.value, ',')) {
      const bool is_it = stored != example.end() && fold(stored->second) == fold(name);
      to.allow(key, {untyped_setting(key, is_it ? stored->second : name)});
    }
  } else if (!plugin->accepts(key) || (key != given.key && example.contains(given.key))) {
    parameter own;
    own.name = given.key;
    own.is_own = true;
    own.is_verbatim = plugin->takes_program;
    if (own.is_verbatim) to.allow(given.key, {own.parse(given.value)});
    to.allow(given.key, {untyped_setting(given.key, given.value)});
    for (const std::string& value : split(given.value, ','))
      to.allow(given.key, {own.parse(value)});
  } else {
    for (auto& value : parse_alternatives(*plugin, given)) to.allow(key, std::move(value));
  }
}

}  // namespace

stored_cell_filter::stored_cell_filter(const plugin_catalog& plugins,
                                       const std::vector<std::string>& conditions,
                                       std::string option)
    : plugins_(&plugins), option_(std::move(option)) {
  for (const std::string& text : conditions) conditions_.push_back(parse_assignment(text, option_));
}

bool stored_cell_filter::matches(const cell_identity& cell) {
  if (conditions_.empty()) return true;
  const value_map settings = parse_settings(cell.settings);
  const auto kernel = settings.find("kernel");
  const auto [found, is_new] = filters_.try_emplace(
      {cell.plugin, cell.experiment, kernel != settings.end() ? kernel->second : ""});
  for (const assignment& given : is_new ? conditions_ : std::vector<assignment>()) {
    try {
      add_condition(found->second, plugins_->find(cell.plugin).get(), settings, given);
    } catch (const input_error& error) {
      throw input_error(fmt::format("{} {}={}: {}", option_, given.key, given.value, error.what()));
    }
  }
  return found->second.matches(settings);
}

}  // namespace gpusweep
