#include "cli/series_options.hpp"

#include <fmt/format.h>
#include <algorithm>

namespace gpusweep {
namespace {

void require_known(const std::vector<std::string>& wanted, const std::set<std::string>& known,
                   std::string_view what) {
  for (const std::string& name : wanted) {
    if (!known.contains(name)) {
      throw input_error(fmt::format("there is no {} {} in these results{}", what, json_quote(name),
                                    suggest(name, {known.begin(), known.end()})));
    }
  }
}

bool allows(const std::vector<std::string>& wanted, const std::string& name) {
  return wanted.empty() || std::ranges::count(wanted, name) > 0;
}

// A stored cell may have a kernel of its file's own, and parameters that no manifest knows.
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
    parameter declared;
    declared.name = given.key;
    declared.is_declared = true;
    to.allow(given.key, {untyped_setting(given.key, given.value)});
    for (const std::string& value : split(given.value, ','))
      to.allow(given.key, {declared.parse(value)});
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

std::vector<option> series_options() {
  return {{"--experiment", arity::many, "NAME", "Only this experiment; repeats"},
          {"--metric", arity::many, "NAME",
           "Only this metric; repeats (default in tables: those that decide)"},
          {"--only", arity::many, "K=V", "Only the cells that match; repeats"}};
}

std::set<std::int64_t> choose_series(context& shared, const arguments& given,
                                     const std::vector<series_info>& all) {
  std::set<std::string> experiments;
  std::set<std::string> metrics;
  std::set<std::string> with_deciding_metric;
  for (const series_info& each : all) {
    experiments.insert(each.cell.experiment);
    metrics.insert(each.measured.name);
    if (each.measured.decides) with_deciding_metric.insert(each.cell.experiment);
  }
  require_known(given.all("--experiment"), experiments, "experiment");
  require_known(given.all("--metric"), metrics, "metric");

  const bool only_deciding = !given.has("--metric") && is_for_people(shared.style());
  stored_cell_filter filter(shared.plugins(), given.all("--only"), "--only");
  std::set<std::int64_t> chosen;
  for (const auto& [id, target, cell, measured] : all) {
    if (only_deciding && !measured.decides && with_deciding_metric.contains(cell.experiment))
      continue;
    if (allows(given.all("--experiment"), cell.experiment) &&
        allows(given.all("--metric"), measured.name) && filter.matches(cell)) {
      chosen.insert(id);
    }
  }
  if (chosen.empty() && !all.empty()) throw input_error("no stored cell matches these options");
  return chosen;
}

}  // namespace gpusweep
