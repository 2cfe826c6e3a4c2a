#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "experiment/plugin_catalog.hpp"
#include "experiment/project_file.hpp"
#include "experiment/source_tree.hpp"
#include "explain/explain.hpp"
#include "store/reading/run_lookup.hpp"

namespace gpusweep {

// The project, the plugins and the database that a job works with. Each is read when it is first
// asked for.
class workspace {
 public:
  // gpusweep.yaml is sought from `directory` up. Either path may be empty, for the default.
  explicit workspace(std::filesystem::path database, std::filesystem::path directory = {})
      : database_(std::move(database)), directory_(std::move(directory)) {}

  const project& settings();
  const plugin_catalog& plugins();

  // For reading the working tree's experiments as this project's targets would build them.
  source_origin origin();

  // What the names in stored experiments mean, by the plugins that are known here.
  manifest_source manifests();

  // Reads gpusweep.yaml again. If that throws, the settings stay as they were.
  void reload();

  // The given one, else GPUSWEEP_DB, else gpusweep.yaml's, else ./gpusweep.db.
  std::filesystem::path database_path();

 private:
  std::filesystem::path database_;
  std::filesystem::path directory_;
  std::optional<project> project_;
  std::optional<plugin_catalog> plugins_;
};

// lib/gpusweep, found relative to the running program, in a build tree or an installation.
std::filesystem::path library_directory();

// Whether it is one of the plugins in there.
bool is_shipped(const manifest& plugin);

// A target as the user names it, which may be an alias, as the database does.
std::string resolve_target(connection& db, const std::string& name);

// A RUN argument: an id, a label, `latest` or `latest~N`, with an optional TARGET@ in front.
std::int64_t resolve_run(connection& db, const std::string& text,
                         latest_means latest = latest_means::complete);

}  // namespace gpusweep
