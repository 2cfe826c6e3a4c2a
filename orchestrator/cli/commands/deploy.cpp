#include <fmt/format.h>
#include <atomic>

#include "base/system/interrupt.hpp"
#include "base/system/side_by_side.hpp"
#include "cli/command.hpp"
#include "targets/deployment.hpp"

namespace gpusweep {
namespace {

namespace fs = std::filesystem;

exit_status write_sources(workspace& here, const std::vector<target>& targets,
                          const fs::path& directory) {
  if (targets.size() > 1) throw input_error("--sources takes one target");
  if (fs::exists(directory) && !fs::is_empty(directory)) {
    throw input_error(fmt::format("--sources: {} isn't empty", directory.string()));
  }
  const backend runs_on = targets.empty() ? backend::cuda : targets.front().runs_on;
  bundle(library_directory(), here.plugins().all(), runs_on).write_to(directory);
  inform(fmt::format("wrote {0}; `make -C {0}` builds it", shell_quote(directory.string())));
  return exit_status::ok;
}

exit_status deploy_targets(workspace& here, const arguments& given) {
  const std::vector<target> targets = here.settings().targets_named(given.all("TARGET"));
  if (given.has("--sources")) return write_sources(here, targets, given.one("--sources"));
  if (targets.empty()) throw input_error("name the targets to deploy to");
  std::map<backend, bundle> bundles;
  for (const target& where : targets) {
    if (where.directory.empty()) {
      throw input_error(
          fmt::format("target {} runs this installation's own programs; to deploy to it, give it "
                      "`ssh` or a `directory` in gpusweep.yaml",
                      where.name));
    }
    bundles.try_emplace(where.runs_on, library_directory(), here.plugins().all(), where.runs_on);
  }

  defer_interrupts();
  progress_bar console;
  std::atomic<bool> failed = false;
  side_by_side(targets.size(), [&](std::size_t i) {
    const target& where = targets[i];
    const notifier say = [&](const std::string& message) {
      console.say(where.name + ": " + message);
    };
    try {
      deploy(where, bundles.at(where.runs_on), say);
      say("deployed to " + where.directory);
    } catch (const environment_error& error) {
      console.say(fmt::format("gpusweep: target {}: {}", where.name, error.what()));
      failed = true;
    }
  });
  return failed ? exit_status::environment : exit_status::ok;
}

}  // namespace

command deploy_command() {
  return {"deploy",
          "Copy the worker's and plugins' sources to targets, and build them there",
          {"deploy orin tx2", "deploy --sources sources"},
          {{"TARGET", arity::many, "", "Of gpusweep.yaml"},
           {"--sources", arity::one, "DIR", "Only write the sources here, with their Makefile"}},
          deploy_targets};
}

}  // namespace gpusweep
