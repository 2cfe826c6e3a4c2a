#include "engine/run/trial_build.hpp"

#include <fmt/format.h>
#include <set>

#include "experiment/subjects/kernel/kernel_cells.hpp"
#include "sdk/jit/stage_build.hpp"
#include "support/machine_fault.hpp"
#include "support/system.hpp"

namespace gpusweep {
namespace {

void add_once(std::vector<std::string>& to, const std::string& text) {
  if (std::ranges::count(to, text) == 0) to.push_back(text);
}

// With its sources and libraries in the cache, where a worker would find them.
sdk::kernel_definition definition_of(const own_kernel& kernel) {
  sdk::settings options;
  for (const auto& [name, value] : kernel.options) options.set(name, value);
  sdk::kernel_definition made = sdk::definition_in(options);
  for (std::size_t i = 0; i < made.files.size(); ++i) {
    const sdk::file_definition& each = made.files[i];
    if (each.is_source || each.is_linked)
      sdk::write_file(sdk::cached_file(each.digest), *kernel.files.at(i).bytes);
  }
  return made;
}

}  // namespace

trial_build build_own_kernels(const experiment& planned, std::optional<int> architecture) {
  trial_build made;
  const auto* kernels = dynamic_cast<const own_kernels*>(planned.plugin->subject.get());
  if (kernels == nullptr) return made;
  made.architecture = architecture.value_or(sdk::usual_architecture());
  std::map<std::string, sdk::kernel_definition> definitions;
  std::set<const sdk::compiled_program*> programs;
  bool has_built = false;
  for (const cell& each : with_further_kernels(
           *planned.plugin, planned.tune ? planned.tune->examples : planned.cells)) {
    const own_kernel* own = kernels->of(each);
    if (own == nullptr) continue;
    const std::string& name = each.find("kernel")->text;
    if (!definitions.contains(name)) definitions.emplace(name, definition_of(*own));
    const sdk::kernel_definition& kernel = definitions.at(name);
    const sdk::cell_scope scope = scope_of(each, *planned.plugin, own->files);
    try {
      sdk::build_stages(kernel, scope, made.architecture, [&](const sdk::built_stage& built) {
        programs.insert(built.program);
        for (const std::string& warning : built.warnings) add_once(made.notes, warning);
      });
      has_built = true;
    } catch (const sdk::missing_compiler& lack) {
      throw environment_error(
          replace_all(replace_all(lack.what(), "the target", "this machine"), " in its `env`", ""));
    } catch (const sdk::machine_fault& fault) {
      throw environment_error(fault.what());
    } catch (const std::system_error& error) {
      throw environment_error(error.what());
    } catch (const sdk::unsupported& limit) {
      add_once(made.notes, fmt::format("{} is unsupported: {}", name, limit.what()));
    } catch (const std::exception& error) {
      add_once(made.errors, fmt::format("{}: {}", name, error.what()));
    }
  }
  made.programs = programs.size();
  // To a search, a cell that doesn't compile is only a failed try.
  if (planned.tune && has_built)
    std::ranges::move(std::exchange(made.errors, {}), std::back_inserter(made.notes));
  return made;
}

}  // namespace gpusweep
