#include "engine/versions/code_version.hpp"

#include "base/uuid.hpp"
#include "engine/workspace.hpp"

namespace gpusweep {

std::optional<std::string> version::inputs_of(const cell_version& one) const {
  if (!one.of) return std::nullopt;
  const manifest& plugin = *one.of->plugin;
  const auto own = own_plugins.find(plugin.name);
  if (own == own_plugins.end() && !is_shipped(plugin)) return std::nullopt;
  std::vector<std::string> parts{own != own_plugins.end() ? own->second : plugin.name,
                                 one.which.settings_text(), one.of->info.measure.to_json()};
  for (const metric& each : plugin.metrics) parts.push_back(each.name);
  for (const cell& part : with_further_kernels(plugin, {one.which})) {
    const subject_spec::inputs read = plugin.subject->inputs_of(part);
    if (!read.unlisted.empty()) return std::nullopt;
    parts.insert(parts.end(), read.texts.begin(), read.texts.end());
  }
  return uuid_of(join(transformed(parts, json_quote), ""));
}

}  // namespace gpusweep
