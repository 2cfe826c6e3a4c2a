#pragma once

#include <filesystem>
#include <map>
#include <string>

#include "base/enum_names.hpp"
#include "model/manifest.hpp"
#include "model/target.hpp"

namespace gpusweep {

// Where a target's programs are, as the target sees it.
struct installation {
  std::filesystem::path root;
  bool deployed = false;

  // Files under the root, each with the text that it holds unless the deployment is stale.
  std::map<std::string, std::string> stamps;

  [[nodiscard]] std::string agent() const { return root / "gpusweep-agent"; }
  [[nodiscard]] std::string worker() const { return root / "gpusweep-worker"; }
  [[nodiscard]] std::string library_of(const manifest& plugin, backend runs_on) const {
    return (deployed ? root / "plugins" / plugin.name : plugin.directory) /
           (name_of(runs_on) + ".so");
  }
};

inline bool is_built_here(const manifest& plugin, backend runs_on) {
  return std::filesystem::exists(installation().library_of(plugin, runs_on));
}

}  // namespace gpusweep
