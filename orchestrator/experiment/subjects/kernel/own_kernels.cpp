#include "experiment/subjects/kernel/own_kernels.hpp"

#include <fmt/format.h>

namespace gpusweep {

const own_kernel* own_kernels::of(const cell& which) const {
  const auto found = by_name.find(which.find("kernel")->text);
  return found == by_name.end() ? nullptr : &found->second;
}

subject_spec::inputs own_kernels::inputs_of(const cell& which) const {
  const own_kernel* kernel = of(which);
  if (kernel == nullptr) return {};
  inputs made{{}, kernel->unlisted_inputs};
  for (const auto& [name, value] : kernel->options)
    made.texts.insert(made.texts.end(), {name, value});
  for (const kernel_file& each : kernel->files) made.texts.push_back(each.path + each.digest);
  return made;
}

std::set<std::string> own_kernels::features(std::span<const cell> cells) const {
  std::set<std::string> all;
  if (cells.empty()) return all;
  for (const auto& [name, value] : options_of(cells.front()))
    all.insert(fmt::format("option {}={}", name, value));
  return all;
}

std::span<const kernel_file> own_kernels::files_of(const cell& which) const {
  const own_kernel* kernel = of(which);
  return kernel != nullptr ? kernel->files : subject_spec::files_of(which);
}

std::map<std::string, std::string> own_kernels::options_of(const cell& which) const {
  const own_kernel* kernel = of(which);
  return kernel != nullptr ? kernel->options : subject_spec::options_of(which);
}

std::string own_kernels::build_name(const cell& which) const {
  const own_kernel* kernel = of(which);
  if (kernel == nullptr) return "";
  std::string name = fmt::format("{}", fmt::ptr(kernel));
  for (const setting_ptr& each : which.settings) {
    if (kernel->compiled_in.contains(each->name)) (name += '\n') += each->wire;
  }
  return name;
}

std::string own_kernels::shared_libraries(const cell& which) const {
  const own_kernel* kernel = of(which);
  if (kernel == nullptr) return "";
  std::string all = kernel->shared_libraries;
  for (const setting_ptr& each : which.settings) {
    if (kernel->shared_libraries.find('{' + each->name + '}') != std::string::npos)
      (all += '\n') += each->wire;
  }
  return all;
}

subject_spec::abilities own_kernels::abilities_of(const cell& which) const {
  const own_kernel* kernel = of(which);
  if (kernel == nullptr) return {};
  return {.is_users_code = true,
          .shows_outputs = true,
          .needs_baseline = kernel->needs_baseline,
          .makes_streams = kernel->calls_host};
}

}  // namespace gpusweep
