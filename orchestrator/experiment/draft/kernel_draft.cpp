#include "experiment/draft/kernel_draft.hpp"

#include <fmt/format.h>

#include "base/error.hpp"
#include "base/text.hpp"
#include "experiment/draft/argument_draft.hpp"
#include "experiment/draft/draft_sources.hpp"
#include "experiment/draft/launch_site.hpp"

namespace gpusweep {
namespace {

namespace fs = std::filesystem;

constexpr const char* preamble = R"(# yaml-language-server: $schema=experiment.schema.json
#
# A draft. All that is marked as guessed needs your eye: a kernel that runs on the wrong sizes gives
# a figure that means little. Add a `check` to each.
)";

std::string quoted_path(const fs::path& path, const fs::path& directory) {
  return json_quote(fs::relative(path, fs::absolute(directory)).string());
}

std::string template_value(const sdk::declaration& parameter, const std::string& at_launch) {
  if (!at_launch.empty()) return at_launch;
  if (is_plain(parameter.initial, "_")) return parameter.initial;
  if (parameter.type == "typename" || parameter.type == "class") return "float";
  return parameter.type == "bool" ? "false" : "16";
}

std::string grid_lines(const argument_draft& arguments, const launch_site& launch) {
  const bool has_rows =
      arguments.has({"blockIdx", ".", "y"}) || arguments.has({"threadIdx", ".", "y"});
  const char* extent = has_rows ? "[size, size]" : "size";
  std::string lines =
      fmt::format("    extent: {}  # guessed\n", arguments.is_linear() ? "elements" : extent);
  if (!launch.threads.empty()) {
    lines += fmt::format(
        "    threads: [{}]  # {}\n", join(launch.threads, ", "),
        launch.are_threads_certain ? "as the source launches it" : "guessed from a launch");
  } else {
    lines += fmt::format("    threads: {}  # guessed\n", has_rows ? "[16, 16]" : "128");
  }
  if (arguments.has({"extern", "__shared__"})) lines += "    shared_bytes: 32768  # guessed\n";
  if (arguments.has({"this_grid"})) {
    lines = lines.substr(lines.find('\n') + 1) +
            "    cooperative: true  # guessed\n    blocks: sm_count  # guessed\n";
  }
  return lines;
}

std::string unqualified_name(const sdk::function_outline& function) {
  return function.name.substr(function.name.rfind(':') + 1);
}

// No overload, namesake, macro or #if leaves a doubt about what the name stands for.
bool is_one_kernel(const std::string& name, const draft_sources& sources) {
  const source_stream& stream = sources.stream;
  return std::ranges::count(sources.outline.functions, name, unqualified_name) == 1 &&
         stream.find_macro(name) == nullptr &&
         std::ranges::none_of(stream.places_of(name), [&](std::size_t each) {
           return stream.text(each + 1) == "(" && stream.at(each).is_conditional;
         });
}

std::string entry_of(const sdk::function_outline& kernel, const draft_sources& sources) {
  const sdk::source_outline& source = sources.outline;
  const bool is_clear = is_one_kernel(unqualified_name(kernel), sources);
  launch_site launch = launch_of(unqualified_name(kernel), sources.stream);
  if (!is_clear) launch.are_threads_certain = false;
  std::map<std::string, std::string> types;
  std::vector<std::string> values;
  for (const sdk::declaration& each : kernel.template_parameters) {
    const bool is_stated = values.size() < launch.template_arguments.size();
    values.push_back(types[each.name] = template_value(
                         each, is_stated ? launch.template_arguments[values.size()] : ""));
  }
  std::string lines = fmt::format(
      "    function: {}{}\n",
      json_quote(values.empty() ? kernel.name : kernel.name + "<" + join(values, ", ") + ">"),
      values.empty() && is_clear ? "" : "  # guessed");
  const argument_draft arguments(source, kernel, types);
  lines += grid_lines(arguments, launch);
  if (!arguments.is_linear()) lines += "    parameters: {size: 128}  # guessed\n";
  lines += "    bytes: 0  # no bandwidth while the counts are guessed; then remove this line\n";
  for (const auto& [key, items] :
       {std::pair{"symbols", arguments.symbols()}, {"args", arguments.arguments()}}) {
    if (!items.empty())
      lines += fmt::format("    {}:  # all guessed from the declarations\n{}", key, items);
  }
  return lines;
}

}  // namespace

std::string draft_experiment(const fs::path& source, const fs::path& directory) {
  const draft_sources sources = read_draft_sources(source);
  std::string shared = fmt::format("    source: {}\n", quoted_path(source, directory));
  if (!sources.include_dirs.empty()) {
    const auto quoted = transformed(
        sources.include_dirs, [&](const fs::path& each) { return quoted_path(each, directory); });
    shared += fmt::format("    include_dirs: [{}]  # guessed\n", join(quoted, ", "));
  }
  std::string entries;
  std::vector<std::string> names;
  std::set<std::string> folded;
  for (const sdk::function_outline& each : sources.outline.functions) {
    const std::string name = replace_all(each.name, "::", "_");
    if (!each.is_kernel || !folded.insert(fold(name)).second) continue;
    names.push_back(name);
    entries += fmt::format("  {}:\n{}{}", names.back(), shared, entry_of(each, sources));
  }
  if (names.empty()) throw input_error(source.string() + " defines no __global__ function");
  return fmt::format("{}kernels:\n{}\nmatrix:\n  kernel: [{}]\n", preamble, entries,
                     join(names, ", "));
}

}  // namespace gpusweep
