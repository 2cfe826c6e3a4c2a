#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "experiment/plugin_catalog.hpp"
#include "experiment/project_file.hpp"
#include "report/format.hpp"
#include "store/run_lookup.hpp"

namespace gpusweep {

// What every command may need. Each part is read when it is first asked for.
class context {
 public:
  context(std::string database_option, std::optional<format> style)
      : database_option_(std::move(database_option)), style_(style) {}

  [[nodiscard]] format style(format otherwise = format::table) const {
    return style_.value_or(otherwise);
  }

  const project& settings();
  const plugin_catalog& plugins();

  // Reads gpusweep.yaml again. If that throws, the settings stay as they were.
  void reload();

  // --db, else GPUSWEEP_DB, else gpusweep.yaml's, else ./gpusweep.db.
  std::filesystem::path database_path();

 private:
  std::string database_option_;
  std::optional<format> style_;
  std::optional<project> project_;
  std::optional<plugin_catalog> plugins_;
};

// lib/gpusweep, found relative to the running program, in a build tree or an installation.
std::filesystem::path library_directory();

// A target as the user names it, which may be an alias, as the database does.
std::string resolve_target(connection& db, const std::string& name);

// A RUN argument: an id, a label, `latest` or `latest~N`, with an optional TARGET@ in front.
std::int64_t resolve_run(connection& db, const std::string& text,
                         latest_means latest = latest_means::complete);

// To stderr.
void inform(std::string_view message);

}  // namespace gpusweep
