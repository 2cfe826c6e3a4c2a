#include "experiment/plugin_catalog.hpp"

#include "experiment/manifest_file.hpp"
#include "experiment/yaml/yaml_parser.hpp"

namespace gpusweep {

namespace fs = std::filesystem;

plugin_catalog::plugin_catalog(const std::vector<fs::path>& search_paths) {
  for (const fs::path& path : search_paths) {
    add(path);
    std::error_code unreadable;
    std::vector<fs::path> children(fs::directory_iterator(path, unreadable), {});
    std::ranges::sort(children);
    for (const fs::path& child : children) add(child);
  }
}

void plugin_catalog::add(const fs::path& directory) {
  const fs::path file = directory / "plugin.yaml";
  if (std::error_code unreadable; !fs::is_regular_file(file, unreadable)) return;
  manifest plugin = parse_manifest(yaml::read_file(file), file.string());
  plugin.directory = fs::absolute(directory);
  if (!find(plugin.name)) plugins_.push_back(std::make_shared<const manifest>(std::move(plugin)));
}

manifest_ptr plugin_catalog::find(std::string_view name) const {
  for (const manifest_ptr& plugin : plugins_) {
    if (fold(plugin->name) == fold(name)) return plugin;
  }
  return nullptr;
}

manifest_ptr plugin_catalog::named(std::string_view name) const {
  if (auto plugin = find(name)) return plugin;
  const std::vector<std::string> names = transformed(plugins_, &manifest::name);
  throw input_error("unknown plugin " + json_quote(name) + suggest(name, names));
}

}  // namespace gpusweep
