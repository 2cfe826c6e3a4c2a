#include "targets/bundle.hpp"

#include <fmt/format.h>
#include <set>

#include "base/system/files.hpp"
#include "base/uuid.hpp"

namespace gpusweep {
namespace {

namespace fs = std::filesystem;
using file_map = std::map<std::string, std::string>;

constexpr const char* generated_source = "gpusweep_manifest.cpp";

bool is_compiled(const fs::path& file) {
  return file.extension() == ".cpp" || file.extension() == ".cu";
}

bool is_source(const fs::path& file) {
  // cmake/ship.cmake has the same list.
  static const std::set<fs::path> headers{".h",   ".hh",  ".hpp", ".hxx", ".cuh",
                                          ".inc", ".inl", ".ipp", ".tpp", ".def"};
  return is_compiled(file) || headers.contains(file.extension());
}

// By their paths below `directory`. Hidden directories and CMake's build trees are passed over.
template <class Wanted>
file_map read_tree(const fs::path& directory, Wanted wanted) {
  file_map files;
  for (fs::recursive_directory_iterator at(directory), end; at != end; ++at) {
    const fs::path& path = at->path();
    if (path.filename().string().starts_with('.') ||
        (at->is_directory() && fs::exists(path / "CMakeCache.txt"))) {
      at.disable_recursion_pending();
    } else if (at->is_regular_file() && wanted(path)) {
      files[path.lexically_relative(directory).string()] = read_whole(path);
    }
  }
  return files;
}

std::string stamp_of(const file_map& files, std::string all) {
  for (const auto& [name, bytes] : files)
    all += fmt::format("\n{} {}\n{}", name, bytes.size(), bytes);
  return replace_all(uuid_of(all), "-", "").substr(0, 12);
}

// make has no quoting, so a name that it would read as code is refused.
std::string for_make(const manifest& plugin, const std::vector<std::string>& names) {
  for (const std::string& name : names) {
    if (is_plain(name, "._+-/")) continue;
    throw input_error(fmt::format("{}: make can't take the name {}; use letters, digits and ._+-",
                                  plugin.directory.string(), json_quote(name)));
  }
  return join(names, " ");
}

std::vector<std::string> sources_of(const manifest& plugin, const file_map& files,
                                    backend runs_on) {
  std::vector<std::string> cpu;
  if (files.contains("cpu.cpp")) cpu.emplace_back("cpu.cpp");
  cpu = plugin.build.cpu.value_or(cpu);
  std::vector<std::string> cuda;
  for (const auto& [name, bytes] : files) {
    if (is_compiled(name) && std::ranges::find(cpu, name) == cpu.end()) cuda.push_back(name);
  }
  std::vector<std::string> chosen =
      runs_on == backend::cpu ? cpu : plugin.build.cuda.value_or(cuda);
  for (const std::string& name : chosen) {
    if (files.contains(name) && is_compiled(name)) continue;
    throw input_error(
        fmt::format("{}: `build` names {}, which is no .cpp or .cu file in that directory",
                    (plugin.directory / "plugin.yaml").string(), json_quote(name)));
  }
  return chosen;
}

// What cmake/plugin.cmake generates for a local build.
std::string manifest_source(const manifest& plugin, const std::string& kernel_digest) {
  std::string text;
  for (const unsigned char byte : plugin.text) text += fmt::format("\\x{:02x}", byte);
  return fmt::format(
      "#include \"sdk/plugin.hpp\"\n"
      "const char* const gpusweep::sdk::manifest_text = \"{}\";\n"
      "const char* const gpusweep::sdk::kernel_source_digest = \"{}\";\n",
      text, kernel_digest);
}

}  // namespace

bundle::bundle(const fs::path& library, const std::vector<manifest_ptr>& plugins, backend runs_on)
    : kernel_digest_(trim(read_whole(library / "deploy/kernel_digest"))) {
  for (auto& [name, bytes] : read_tree(library / "deploy/core", [](const auto&) { return true; }))
    files_["core/" + name] = std::move(bytes);
  stamps_["worker.stamp"] = core_stamp_ = stamp_of(files_, "");
  files_["Makefile"] =
      fmt::format("BACKEND = {}\nCORE_STAMP = {}\nPLUGINS =\n", name_of(runs_on), core_stamp_);
  for (const manifest_ptr& plugin : plugins) add_plugin(*plugin, runs_on);
  files_["Makefile"] += "\ninclude core/build/Makefile\n";
}

void bundle::add_plugin(const manifest& plugin, backend runs_on) {
  file_map files = read_tree(plugin.directory, is_source);
  std::vector<std::string> sources = sources_of(plugin, files, runs_on);
  if (sources.empty()) {
    if (is_built_here(plugin, runs_on)) left_out_.push_back(plugin.name);
    return;
  }
  sources.emplace_back(generated_source);
  files[generated_source] = manifest_source(plugin, kernel_digest_);

  const std::string directory = "plugins/" + plugin.name + "/";
  const std::string stamp = stamps_[directory + "stamp"] = stamp_of(files, core_stamp_);
  files_["Makefile"] +=
      fmt::format("\nPLUGINS += {0}\n{0}.stamp = {1}\n{0}.sources = {2}\n{0}.libraries = {3}\n",
                  plugin.name, stamp, for_make(plugin, sources),
                  runs_on == backend::cuda ? for_make(plugin, plugin.build.libraries) : "");
  for (auto& [name, bytes] : files) files_[directory + name] = std::move(bytes);
}

void bundle::write_to(const fs::path& directory) const {
  for (const auto& [name, bytes] : files_) write_whole(directory / name, bytes);
}

}  // namespace gpusweep
