#include "experiment/subjects/kernel/captured_kernel.hpp"

#include <fmt/format.h>

#include "base/packed_data.hpp"
#include "experiment/subjects/kernel/stage_names.hpp"
#include "kernel_spec/captured_stage.hpp"
#include "support/mangled_names.hpp"

namespace gpusweep {
namespace {

void add_data(const std::string& name, kernel_files& files, kernel_stage& made) {
  if (name.empty()) return;
  const std::size_t mark = name.rfind('_');
  const std::string size = mark == std::string::npos ? "" : name.substr(mark + 1);
  if (!is_plain(name, "-_") || !is_digits(size) || size.size() > 10)
    throw input_error(fmt::format("{} names no data", json_quote(name)));
  const std::string path = sdk::path_of_data(made.definition.capture, name);
  const std::filesystem::path file = files.tree().on_disk(path);
  if (std::error_code unreadable; !std::filesystem::is_regular_file(file, unreadable))
    throw input_error(
        fmt::format("its data {} is missing; capture again, or copy the whole folder", path));
  kernel_file data{path, name.substr(0, mark), nullptr};
  data.size = std::stoull(size);
  data.unpack = [file, name, bytes = data.size] {
    std::string contents = read_packed(file, bytes);
    if (name_of_captured(contents) != name)
      throw input_error(fmt::format("{} is cut short or damaged; capture again", file.string()));
    return contents;
  };
  files.add(std::move(data));
  made.paths.insert(path);
}

}  // namespace

std::string name_of_captured(std::string_view bytes) {
  return fmt::format("{}_{}", digest_of_data(bytes), bytes.size());
}

void read_capture(const yaml::fields& entry, kernel_files& files, kernel_stage& made) {
  refuse_keys(entry, {"args", "symbols", "call"}, "has no use beside `capture`");
  if (entry.find("source") == nullptr) {
    refuse_keys(entry, {"function", "defines", "options", "include_dirs", "compile_commands"},
                "needs the kernel's `source`");
  }
  const yaml::node& key = entry.at("capture");
  sdk::stage_definition& stage = made.definition;
  stage.capture = files.path_in(key, "capture");
  if (!files.is_resumed() && !files.has_file(stage.capture)) {
    key.fail(
        fmt::format("there is no {}. Git ignores captures, so copy it here with its folder `data`, "
                    "or run `gpusweep capture` again",
                    stage.capture));
  }
  files.add_data(key, made.paths);
  protocol::capture kernel;
  try {
    kernel = protocol::capture_in(*files.at(stage.capture).bytes);
    for (const protocol::captured_launch& launch : kernel.launches) {
      if (entry.find("source") == nullptr) add_data(launch.code, files, made);
      for (const protocol::captured_region& each : launch.regions) {
        add_data(each.before, files, made);
        add_data(each.after, files, made);
      }
    }
  } catch (const std::invalid_argument& error) {
    key.fail(fmt::format("{}: {}", stage.capture, error.what()));
  } catch (const input_error& error) {
    key.fail(fmt::format("{}: {}", stage.capture, error.what()));
  }
  stage.function = sdk::function_name(kernel.entry).whole;
  stage.arguments.resize(kernel.launches[0].arguments.size());
  for (std::size_t i = 0; i < stage.arguments.size(); ++i)
    stage.arguments[i].name = std::to_string(i + 1);
}

}  // namespace gpusweep
