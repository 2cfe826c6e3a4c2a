#include "experiment/subjects/kernel/idle_defines.hpp"

#include <fmt/format.h>

#include "kernel_spec/source/include_search.hpp"
#include "kernel_spec/source/source_outline.hpp"

namespace gpusweep {
namespace {

// Headers that don't travel can't be searched. Their macros are reserved names, or start with the
// library's, as CUB_DEBUG_SYNC does.
bool may_serve_a_library(const std::string& name, const defined_kernel& kernel) {
  if (name.starts_with('_') || name == "NDEBUG" || !kernel.unlisted_inputs.empty()) return true;
  const std::string library = lower(name.substr(0, name.find('_')));
  for (const kernel_file& file : kernel.files) {
    if (!file.is_source || name.find('_') == std::string::npos) continue;
    for (const sdk::inclusion& each : sdk::directives_in(*file.bytes).inclusions) {
      if (!each.is_quoted && lower(each.name).starts_with(library)) return true;
    }
  }
  return false;
}

// With `##`, a name may be put together from its start.
bool is_mentioned(const std::string& name, const name_set& words) {
  const auto starts_it = [&](const std::string& word) {
    return word.ends_with('_') && name.starts_with(word);
  };
  return words.contains(name) || (words.contains("##") && std::ranges::any_of(words, starts_it));
}

void require_use(const std::string& name, const defined_kernel& kernel) {
  if (kernel.evaluated.contains(name) || may_serve_a_library(name, kernel)) return;
  sdk::source_outline source;
  for (const kernel_file& each : kernel.files) {
    if (each.is_source) source.add(*each.bytes);
  }
  if (is_mentioned(name, source.words)) return;
  const auto slip = std::ranges::find_if(
      source.words, [&](const std::string& word) { return is_near_miss(name, word); });
  kernel.key->fail(
      fmt::format("the matrix sweeps the define {}, but the kernel's source never uses it{}", name,
                  slip != source.words.end() ? suggest(name, {*slip}) : ""));
}

}  // namespace

void refuse_idle_defines(const kernels_section& section, std::span<const cell> cells) {
  std::map<std::pair<const defined_kernel*, std::string>, name_set> values;
  for (const cell& each : cells) {
    const auto kernel = section.kernels.find(each.find("kernel")->text);
    if (kernel == section.kernels.end()) continue;
    for (const sdk::stage_definition& stage : kernel->second.definition.stages) {
      for (const std::string& name : stage.defines) {
        name_set& seen = values[{&kernel->second, name}];
        if (seen.size() < 2 && seen.insert(each.find(name)->text).second && seen.size() == 2)
          require_use(name, kernel->second);
      }
    }
  }
}

}  // namespace gpusweep
