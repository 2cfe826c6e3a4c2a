#include "experiment/subjects/kernel/kernel_cells.hpp"

#include <fmt/format.h>
#include <limits>
#include <unordered_set>

#include "kernel_spec/captured_stage.hpp"
#include "kernel_spec/pipeline.hpp"
#include "kernel_spec/stage_grid.hpp"
#include "support/failure.hpp"

namespace gpusweep {
namespace {

// Only the target can say what is too large.
sdk::pipeline lay_out_anywhere(const std::vector<sdk::stage_definition>& stages,
                               const sdk::cell_scope& scope, const sdk::grid_request& request) {
  constexpr unsigned most = std::numeric_limits<unsigned>::max();
  sdk::device_facts boundless;
  std::ranges::fill(boundless.block_limit, most);
  std::ranges::fill(boundless.grid_limit, most);
  boundless.shared_bytes_per_block = most;
  const auto choose = [&](std::size_t /*index*/, const sdk::stage_scope& stage) {
    return sdk::resolve_stage_grid(stage, request, {most, 0, 256}, boundless);
  };
  return sdk::lay_out(stages, scope, choose);
}

void check_layout(const sdk::kernel_definition& kernel, const sdk::cell_scope& scope) {
  const sdk::check_definition& check = kernel.check;
  if (!kernel.stages[0].capture.empty()) {
    sdk::capture_of(kernel.stages[0], scope);  // the rest would read its data
    return;
  }
  sdk::pipeline own = lay_out_anywhere(kernel.stages, scope, sdk::request_of(scope.parameters, 1));
  for (const auto& [argument, path] : check.files) {
    const sdk::own_buffer& output = *own.find(argument);
    if (output.members.empty())
      scope.values_in(path, output.type, check.of_sums ? 0 : output.shape.count());
  }
  if (check.against.empty()) return;
  sdk::pipeline reference = lay_out_anywhere(check.against, scope, sdk::reference_request());
  sdk::align_reference(reference, own, check.of_sums);
}

bool depends_on_device(const defined_kernel& kernel, const cell& which) {
  const setting* threads = which.find("threads");
  const setting* blocks = which.find("blocks");
  const bool device_chooses = (threads != nullptr && threads->text == "auto") ||
                              (blocks != nullptr && blocks->text.ends_with("/sm"));
  return kernel.used.contains("sm_count") ||
         (device_chooses && (kernel.used.contains("threads") || kernel.used.contains("blocks")));
}

}  // namespace

sdk::cell_scope scope_of(const cell& which, const manifest& plugin,
                         const std::vector<kernel_file>& files) {
  sdk::settings parameters;
  for (const setting_ptr& one : which.settings)
    parameters.set(plugin.parameter_named(one->name).wire_name(), one->wire);
  return {parameters, 1, [&files](const std::string& path) {
            const kernel_file& file = *std::ranges::find(files, path, &kernel_file::path);
            return file.bytes ? file.bytes : std::make_shared<const std::string>(file.unpack());
          }};
}

void check_kernel_cells(const kernels_section& section, std::span<const cell> cells) {
  std::unordered_set<std::string> checked;
  for (const cell& each : cells) {
    const auto kernel = section.kernels.find(each.find("kernel")->text);
    if (kernel == section.kernels.end() || depends_on_device(kernel->second, each)) continue;
    std::string what_matters = kernel->first;
    for (const setting_ptr& one : each.settings) {
      if (kernel->second.used.contains(one->name) || one->name == "threads")
        (what_matters += '\n') += one->wire;
    }
    try {
      if (checked.insert(what_matters).second)
        check_layout(kernel->second.definition,
                     scope_of(each, *section.plugin, kernel->second.files));
    } catch (const sdk::unsupported&) {
      continue;
    } catch (const std::invalid_argument& error) {
      kernel->second.key->fail(fmt::format("{} (in the cell {})", error.what(), each.key));
    }
  }
}

}  // namespace gpusweep
