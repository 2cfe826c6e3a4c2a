#include "model/secrets/masked_names.hpp"

#include <nlohmann/json.hpp>
#include <set>

#include "model/secrets/secrets.hpp"

namespace gpusweep {
namespace {

std::string with_stars(const std::string& text) {
  return with_secrets_replaced(text, [](const std::string& /*secret*/) { return "***"; });
}

// Names of one kind, which must stay apart.
class name_masker {
 public:
  void add(const std::string& name) {
    const auto [entry, is_new] = starred_.try_emplace(name);
    if (is_new) ++uses_[entry->second = with_stars(name)];
  }

  [[nodiscard]] std::string shown(const std::string& name) const {
    const auto found = starred_.find(name);
    if (found == starred_.end()) return with_stars(name);
    return uses_.at(found->second) == 1 ? found->second : with_secrets_replaced(name, stand_in_for);
  }

 private:
  std::map<std::string, std::string> starred_;
  std::map<std::string, int> uses_;
};

// With its name, since that may be what shows a secret.
std::string as_assignment(const std::string& name, const std::string& value) {
  return name + '=' + value;
}

void mask_parameters(cell_identity& identity, const name_masker& assignments) {
  value_map values = parse_settings(identity.settings);
  std::set<std::string> changed;
  for (auto& [name, value] : values) {
    const std::string shown = assignments.shown(as_assignment(name, value));
    if (shown == as_assignment(name, value)) continue;
    value = shown.substr(shown.find('=') + 1);
    changed.insert(name);
  }
  if (changed.empty()) return;
  const auto respelt = [&](const std::string& text) {
    std::vector<setting_ptr> settings;
    for (const auto& [name, value] : parse_settings(text)) {
      settings.push_back(std::make_shared<const setting>(
          setting{name, changed.contains(name) ? values.at(name) : value, "", ""}));
    }
    return make_cell({}, settings).key;
  };
  identity.key = respelt(identity.key);
  identity.settings = respelt(identity.settings);
  auto params = nlohmann::ordered_json::parse(identity.params);
  for (const std::string& name : changed) params[name] = values.at(name);
  identity.params = params.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

}  // namespace

void mask_names(run_record& run) {
  name_masker experiments;
  name_masker metrics;
  name_masker assignments;
  for (const experiment_info& each : run.experiments) experiments.add(each.name);
  for (const cell_record& cell : run.cells) {
    for (const result& each : cell.results) metrics.add(each.measured.name);
    for (const auto& [name, value] : parse_settings(cell.identity.settings))
      assignments.add(as_assignment(name, value));
  }
  for (experiment_info& each : run.experiments) {
    each.name = experiments.shown(each.name);
    each.description = with_stars(each.description);
  }
  run.experiments_by_name = {};
  for (cell_record& cell : run.cells) {
    cell.identity.experiment = experiments.shown(cell.identity.experiment);
    mask_parameters(cell.identity, assignments);
    for (result& each : cell.results) each.measured.name = metrics.shown(each.measured.name);
    cell.results_by_name = {};
  }
  for (auto& [name, value] : run.environment) {
    const std::string shown = with_stars(as_assignment(name, value));
    if (shown.starts_with(name + '=')) value = shown.substr(name.size() + 1);
  }
  for (std::string* each : {&run.info.label, &run.info.device, &run.info.hardware})
    *each = with_stars(*each);
}

}  // namespace gpusweep
