#include "engine/workspace.hpp"

#include "base/system/host.hpp"
#include "engine/run/run_origin.hpp"
#include "experiment/experiment_file.hpp"

namespace gpusweep {

namespace fs = std::filesystem;

fs::path library_directory() {
  const fs::path home = fs::read_symlink("/proc/self/exe").parent_path();
  for (const fs::path& prefix : {home, home.parent_path()}) {
    if (fs::is_directory(prefix / "lib/gpusweep")) return prefix / "lib/gpusweep";
  }
  throw environment_error("the installation is incomplete: there is no lib/gpusweep in or beside " +
                          home.string());
}

bool is_shipped(const manifest& plugin) {
  return plugin.directory.parent_path() == library_directory() / "plugins";
}

const project& workspace::settings() {
  if (!project_) reload();
  return *project_;
}

const plugin_catalog& workspace::plugins() {
  if (!plugins_) {
    std::vector<fs::path> paths = settings().plugin_paths;
    paths.push_back(library_directory() / "plugins");
    plugins_.emplace(paths);
  }
  return *plugins_;
}

source_origin workspace::origin() {
  return {"", "",
          transformed(settings().targets, [](const auto& each) { return each.second.env; })};
}

manifest_source workspace::manifests() {
  return [this](const experiment_info& stored) { return stored_manifest(stored, plugins()); };
}

fs::path workspace::database_path() {
  if (!database_.empty()) return database_;
  if (std::string path = environment_variable("GPUSWEEP_DB"); !path.empty()) return path;
  return settings().database.value_or("gpusweep.db");
}

void workspace::reload() {
  project_ = find_project(directory_.empty() ? fs::current_path() : directory_);
  plugins_.reset();
}

std::string resolve_target(connection& db, const std::string& name) {
  // An import may have brought a target that is really called `cpu` or `local`.
  std::string stored = has_target(db, name) ? name : stored_target_name(name);
  require_target(db, stored);
  return stored;
}

std::int64_t resolve_run(connection& db, const std::string& text, latest_means latest) {
  const auto at = text.rfind('@');
  const bool has_target = at != std::string::npos;
  return find_run(db, has_target ? resolve_target(db, text.substr(0, at)) : "",
                  has_target ? text.substr(at + 1) : text, latest, branch_in_view(db));
}

}  // namespace gpusweep
