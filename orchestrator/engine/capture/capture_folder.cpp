#include "engine/capture/capture_folder.hpp"

#include <fmt/format.h>

#include "base/packed_data.hpp"
#include "base/system/files.hpp"
#include "base/text.hpp"
#include "base/transformed.hpp"
#include "kernel_spec/captured_stage.hpp"
#include "support/system.hpp"

namespace gpusweep {
namespace {

namespace fs = std::filesystem;

void have_git_ignore(const fs::path& folder) {
  const fs::path file = folder / ".gitignore";
  const std::string known = fs::exists(file) ? read_whole(file) : "";
  if (known.find("*.capture") != std::string::npos) return;
  write_whole(file, known + (known.empty() ? "" : "\n") +
                        "# A program's own data, which may be private.\n*.capture\n*.captured\n");
}

}  // namespace

void capture_folder::write(const std::string& name, const taken_launches& taken, bool packs) const {
  have_git_ignore(path_);
  const std::string file = path_ / (name + ".capture");
  for (const auto& [data_name, bytes] : taken.data) {
    const fs::path data = sdk::path_of_data(file, data_name);
    if (packs) write_whole(data, packed(bytes));
    // Such bytes would be taken for packed ones.
    if (!packs && !fs::exists(data))
      write_whole(data, bytes.starts_with("\x1F\x8B") ? packed(bytes) : bytes);
  }
  write_whole(file, protocol::text_of(taken.kernel));
}

void capture_folder::drop_unused_data() const {
  std::string all;
  for (const std::string& each : sdk::matching(path_, "*.capture")) all += read_whole(each);
  for (const fs::path each : sdk::matching(path_ / "data", "*.captured")) {
    if (std::error_code kept; all.find(each.stem().string()) == std::string::npos)
      fs::remove(each, kept);
  }
}

std::string capture_folder::kernels_text(const std::string& name,
                                         const kernel_source* source) const {
  std::string text = fmt::format("kernels:\n  {0}:\n    capture: {0}.capture\n", name);
  if (source == nullptr) {
    return text +
           "    # The program's own code runs, and only on its architecture. To edit the kernel, "
           "name its file:\n"
           "    # source: ../src/kernel.cu\n"
           "    # compile_commands: ../build\n";
  }
  const auto quoted = [&](const fs::path& path) {
    return json_quote(fs::relative(path, fs::absolute(path_)).string());
  };
  text += fmt::format("    source: {}\n", quoted(source->file));
  if (!source->object.empty()) {
    text += fmt::format("    compile_commands: {{in: {}, output: {}}}\n", quoted(source->build),
                        json_quote(source->object));
  } else if (!source->build.empty()) {
    text += fmt::format("    compile_commands: {}\n", quoted(source->build));
  }
  if (!source->include_dirs.empty())
    text += fmt::format("    include_dirs: [{}]\n",
                        join(transformed(source->include_dirs, quoted), ", "));
  return text;
}

}  // namespace gpusweep
