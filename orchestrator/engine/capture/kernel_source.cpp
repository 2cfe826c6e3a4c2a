#include "engine/capture/kernel_source.hpp"

#include <nlohmann/json.hpp>

#include "base/error.hpp"
#include "base/git/git_command.hpp"
#include "base/system/files.hpp"
#include "base/system/paths.hpp"
#include "experiment/draft/draft_sources.hpp"
#include "experiment/subjects/kernel/compile_commands.hpp"
#include "kernel_spec/source/compiler_options.hpp"
#include "support/mangled_names.hpp"

namespace gpusweep {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t most_entries_searched = 50'000;
constexpr std::size_t most_sources_tried = 3;

bool has_text(const fs::path& file, const std::string& text) {
  std::error_code unreadable;
  return fs::is_regular_file(file, unreadable) && read_whole(file).find(text) != std::string::npos;
}

// Its own folder and those above it come first, since a project may have several builds.
std::vector<fs::path> folders_of_builds(const fs::path& program, const fs::path& root) {
  std::vector<fs::path> all;
  std::error_code unreadable;
  if (program.has_parent_path()) {
    for (fs::path at = fs::weakly_canonical(program, unreadable).parent_path();
         at.has_relative_path(); at = at.parent_path())
      all.push_back(at);
  }
  all.insert(all.end(), {fs::current_path(), fs::current_path() / "build", root, root / "build"});
  return all;
}

bool defines_kernel(const fs::path& file, const std::string& bare) {
  if (!has_text(file, bare)) return false;
  sdk::source_outline outline;
  outline.add(read_whole(file));
  return std::ranges::any_of(outline.functions, [&](const sdk::function_outline& each) {
    return each.is_kernel && each.name.substr(each.name.rfind(':') + 1) == bare;
  });
}

}  // namespace

source_finder::source_finder(const fs::path& program)
    : root_(repository_of(fs::current_path()).value_or(fs::current_path())) {
  for (const fs::path& each : folders_of_builds(program, root_)) {
    if (std::error_code unreadable; !fs::is_regular_file(each / compile_commands_name, unreadable))
      continue;
    read_build(each);
    break;
  }
}

// What is wrong with that file is said where an experiment names it.
void source_finder::read_build(const fs::path& folder) {
  build_ = folder;
  try {
    for (const nlohmann::json& entry :
         nlohmann::json::parse(read_whole(folder / compile_commands_name))) {
      const fs::path directory = entry.at("directory").get<std::string>();
      const auto words = entry.contains("arguments")
                             ? entry["arguments"].get<std::vector<std::string>>()
                             : sdk::words_of_line(entry.at("command"));
      const auto flag = std::ranges::find(words, "-o");
      const auto is_nvcc = [](const std::string& word) { return word.ends_with("nvcc"); };
      if (words.end() - flag < 2 || std::ranges::none_of(words, is_nvcc)) continue;
      compiled_.push_back({normal_path(directory / entry.at("file").get<std::string>()),
                           directory / flag[1], flag[1]});
    }
  } catch (const nlohmann::json::exception&) {
    compiled_.clear();
  }
}

const std::vector<fs::path>& source_finder::files_of_project() {
  if (files_) return *files_;
  files_.emplace();
  std::error_code unreadable;
  std::size_t count = 0;
  for (fs::recursive_directory_iterator
           each(root_, fs::directory_options::skip_permission_denied, unreadable),
       end;
       each != end && count < most_entries_searched; each.increment(unreadable), ++count) {
    const std::string name = each->path().filename();
    if (name.starts_with('.') || name == "site-packages" || name == "node_modules")
      each.disable_recursion_pending();
    for (const char* ending : {".cu", ".cuh", ".h", ".hpp", ".inl"}) {
      if (name.ends_with(ending)) files_->push_back(each->path());
    }
  }
  // Those below the current directory first, and the nearest among them.
  std::ranges::sort(*files_, {}, [here = fs::current_path()](const fs::path& each) {
    return std::tuple(!is_within(each, here), std::distance(each.begin(), each.end()), each);
  });
  return *files_;
}

std::vector<kernel_source> source_finder::sources_of(const std::string& entry) {
  const sdk::function_name name(entry);
  // No source can name a kernel whose template takes a lambda.
  if (name.whole.find_first_of("{#") != std::string::npos) return {};
  std::vector<kernel_source> all;
  // nvcc makes a stub for a kernel only where it compiles that.
  const std::string stub =
      (name.has_types ? "__device_stub_" + entry
                      : "__device_stub__Z" + std::to_string(entry.size()) + entry);
  for (const compiled_file& each : compiled_) {
    if (all.size() == most_sources_tried || !has_text(each.object, stub)) continue;
    const bool has_several = std::ranges::count(compiled_, each.file, &compiled_file::file) > 1;
    all.push_back({each.file, build_, has_several ? each.output : "", {}});
  }
  if (!all.empty()) return all;
  std::vector<fs::path> files;
  std::ranges::copy_if(files_of_project(), std::back_inserter(files),
                       [&](const fs::path& each) { return defines_kernel(each, name.bare); });
  // A header may need what its includer has declared before it.
  for (const fs::path& each : files_of_project()) {
    const auto is_included = [&](const fs::path& other) {
      return other != each && has_text(each, other.filename().string() + '"');
    };
    if (each.extension() == ".cu" && std::ranges::any_of(files, is_included))
      files.insert(files.begin(), each);
  }
  files.resize(std::min(files.size(), most_sources_tried));
  for (const fs::path& each : files) {
    const bool is_in_build = std::ranges::count(compiled_, each, &compiled_file::file) == 1;
    try {
      all.push_back(
          {each, is_in_build ? build_ : "", "",
           is_in_build ? std::vector<fs::path>() : read_draft_sources(each).include_dirs});
    } catch (const input_error&) {
      continue;
    }
  }
  return all;
}

}  // namespace gpusweep
