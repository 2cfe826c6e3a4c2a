#include "engine/target_programs.hpp"

#include <fmt/format.h>
#include <mutex>

#include "base/system/host.hpp"
#include "base/uuid.hpp"
#include "engine/workspace.hpp"
#include "support/machine_fault.hpp"
#include "support/system.hpp"
#include "targets/deployment.hpp"

namespace gpusweep {
namespace {

namespace fs = std::filesystem;

// cmake/bundle.cmake puts that file into such a package.
bool lacks_gpu_code() {
  return fs::exists(library_directory() / "deploy/on_first_use");
}

// Boards may share a home directory, and a board's targets may have different toolkits.
fs::path directory_of_build(const bundle& sources, const target& where) {
  std::string all = host_name();
  for (const auto& [file, stamp] : sources.stamps()) all += '\n' + stamp;
  for (const char* name : {"CUDA_HOME", "CUDA_PATH", "CUDACXX", "CUDAARCHS", "CXX"})
    all += '\n' + (where.env.contains(name) ? where.env.at(name) : environment_variable(name));
  try {
    return fs::absolute(sdk::cache_directory()) / "built" / uuid_of(all).substr(0, 8);
  } catch (const sdk::machine_fault& error) {
    throw environment_error(error.what());
  }
}

// Gives the folder of the shipped plugins that were built for the target.
fs::path build_once(target where, const notifier& notify) {
  const bundle sources(library_directory(), plugin_catalog({library_directory() / "plugins"}).all(),
                       backend::cuda);
  where.directory = directory_of_build(sources, where);
  fs::path plugins = installation_for(where, library_directory(), {}).root / "plugins";
  static std::mutex one_build;
  const std::scoped_lock turn(one_build);
  if (fs::exists(plugins)) return plugins;
  notify("this package holds no GPU code, so that is now built once, which takes some minutes");
  try {
    deploy(where, sources, notify);
  } catch (const build_error& error) {
    throw environment_error(
        fmt::format("no GPU can be used without the package's GPU code, and {}", error.what()));
  }
  notify("the GPU code is now in " + where.directory);
  return plugins;
}

}  // namespace

installation programs_of(const target& where, const std::vector<manifest_ptr>& plugins) {
  installation programs = installation_for(where, library_directory(), plugins);
  if (!programs.deployed && where.runs_on == backend::cuda && lacks_gpu_code() &&
      std::ranges::any_of(plugins, [](const manifest_ptr& each) { return is_shipped(*each); }))
    programs.build_shipped = [where](const notifier& notify) { return build_once(where, notify); };
  return programs;
}

}  // namespace gpusweep
