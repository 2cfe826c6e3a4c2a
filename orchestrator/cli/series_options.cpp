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

}  // namespace

stored_cell_filter::stored_cell_filter(const plugin_catalog& plugins,
                                       const std::vector<std::string>& conditions,
                                       std::string option)
    : plugins_(&plugins), option_(std::move(option)) {
  for (const std::string& text : conditions) conditions_.push_back(parse_assignment(text, option_));
}

bool stored_cell_filter::matches(const cell_identity& cell) {
  if (conditions_.empty()) return true;
  const auto [found, is_new] = by_plugin_.try_emplace(cell.plugin);
  const manifest_ptr plugin = is_new ? plugins_->find(cell.plugin) : nullptr;
  for (const assignment& given : is_new ? conditions_ : std::vector<assignment>()) {
    if (!plugin || !plugin->accepts(given.key)) {
      found->second.allow(given.key, {untyped_setting(given.key, given.value)});
      continue;
    }
    try {
      for (auto& value : parse_alternatives(*plugin, given))
        found->second.allow(given.key, std::move(value));
    } catch (const input_error& error) {
      throw input_error(fmt::format("{} {}={}: {}", option_, given.key, given.value, error.what()));
    }
  }
  return found->second.matches(parse_settings(cell.settings));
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
