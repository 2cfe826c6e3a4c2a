#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <string>

#include "base/enum_names.hpp"
#include "model/manifest.hpp"
#include "model/target.hpp"
#include "targets/transport.hpp"

namespace gpusweep {

// Where a target's programs are, as the target sees it.
struct installation {
  std::filesystem::path root;
  bool deployed = false;

  // Files under the root, each with the text that it holds unless the deployment is stale.
  std::map<std::string, std::string> stamps;

  // Set if the libraries of the plugins under the root must first be built elsewhere. It gives
  // their folder, which a connection keeps in `built_shipped`.
  std::function<std::filesystem::path(const notifier&)> build_shipped;
  std::filesystem::path built_shipped;

  [[nodiscard]] std::string agent() const { return root / "gpusweep-agent"; }
  [[nodiscard]] std::string worker() const { return root / "gpusweep-worker"; }
  [[nodiscard]] std::string library_of(const manifest& plugin, backend runs_on) const {
    std::filesystem::path folder = deployed ? root / "plugins" / plugin.name : plugin.directory;
    if (!built_shipped.empty() && folder.parent_path() == root / "plugins")
      folder = built_shipped / plugin.name;
    return folder / (name_of(runs_on) + ".so");
  }
};

inline bool is_built_here(const manifest& plugin, backend runs_on) {
  return std::filesystem::exists(installation().library_of(plugin, runs_on));
}

}  // namespace gpusweep
