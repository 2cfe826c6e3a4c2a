#include "experiment/subjects/kernel/kernel_kind.hpp"

#include <fmt/format.h>

#include "experiment/subjects/kernel/idle_defines.hpp"
#include "experiment/subjects/kernel/kernel_cells.hpp"

namespace gpusweep {
namespace {

// Or a forgotten `kernel:` would measure the default kernel under the file's name.
void require_chosen_kernel(const kernels_section& own, std::span<const cell> cells,
                           const yaml::node& matrix) {
  const setting& fallback = *own.plugin->parameter_named("kernel").default_value;
  const auto is_own = [&](const auto& further) {
    return own.kernels.contains(further.second.find("kernel")->text);
  };
  const auto is_fallback = [&](const cell& each) {
    return each.find("kernel")->text == fallback.text &&
           std::ranges::none_of(further_kernels(*own.plugin, each), is_own);
  };
  if (own.kernels.contains(fallback.text) || !std::ranges::all_of(cells, is_fallback)) return;
  matrix.fail(
      fmt::format("no cell uses the file's kernels; add `kernel: {}`", own.kernels.begin()->first));
}

// Without a check, a mistake that all variants share goes unseen.
std::vector<std::string> warn_of_unchecked(const kernels_section& own,
                                           std::span<const cell> cells) {
  std::vector<std::string> warnings;
  for (const auto& [name, kernel] : own.kernels) {
    const auto is_it = [&, &wanted = name](const cell& each) {
      return each.find("kernel")->text == wanted;
    };
    const sdk::check_definition& check = kernel.definition.check;
    if (std::ranges::none_of(cells, is_it) || !check.empty()) continue;
    warnings.push_back(fmt::format("{}: {} has no `check`, so {}", kernel.key->where(), name,
                                   check.is_off
                                       ? "a variant that is fast and wrong could win"
                                       : "its variants are held only against one of their own"));
  }
  return warnings;
}

std::optional<subject_section> read_kernel_subject(const yaml::fields& file, const manifest& plugin,
                                                   const subject_files& files) {
  if (file.mapping("kernels").empty()) return std::nullopt;
  const auto own = std::make_shared<const kernels_section>(read_kernels(
      file.at("kernels"), plugin, {files.experiment_path, files.stored, files.origin}));
  const auto with_further = [own](std::span<const cell> cells) {
    return with_further_kernels(*own->plugin, {cells.begin(), cells.end()});
  };
  subject_section made;
  made.plugin = own->plugin;
  made.files = own->files();
  made.check_cells = [=](std::span<const cell> cells) {
    check_kernel_cells(*own, with_further(cells));
  };
  made.review = [=](const yaml::node& matrix, std::span<const cell> cells, bool is_search) {
    require_chosen_kernel(*own, cells, matrix);
    refuse_idle_defines(*own, with_further(cells));
    return is_search ? warn_of_unchecked(*own, cells) : std::vector<std::string>();
  };
  return made;
}

void add_kernel_names(const yaml::fields& file, manifest& plugin) {
  const yaml::node& section = file.at("kernels");
  const std::vector<parameter> own = read_own_parameters(section);
  plugin.parameters.insert(plugin.parameters.begin(), own.begin(), own.end());
}

}  // namespace

subject_kind kernel_kind() {
  return {"kernels", read_kernel_subject, add_kernel_names};
}

}  // namespace gpusweep
