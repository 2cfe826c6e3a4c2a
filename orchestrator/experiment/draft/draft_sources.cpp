#include "experiment/draft/draft_sources.hpp"

#include <fmt/format.h>

#include "base/system/files.hpp"
#include "experiment/kernel_files.hpp"
#include "kernel_spec/source/include_search.hpp"

namespace gpusweep {
namespace {

namespace fs = std::filesystem;

constexpr int most_levels_up = 5;

class source_collector {
 public:
  explicit source_collector(const fs::path& file) {
    fs::path folder = file.parent_path();
    for (int level = 0; level <= most_levels_up && folder != folder.root_path(); ++level) {
      for (const char* name : {"", "include", "inc", "common", "Common", "common/inc"})
        places_.push_back(*name == '\0' ? folder : folder / name);
      if (std::error_code unreadable; fs::exists(folder / ".git", unreadable)) break;
      folder = folder.parent_path();
    }
    add(file);
  }

  draft_sources made;

 private:
  void add(const fs::path& file) {
    if (!seen_.insert(file).second) return;
    std::error_code error;
    bytes_ += fs::file_size(file, error);
    if (error) throw input_error(fmt::format("can't read {}: {}", file.string(), error.message()));
    if (bytes_ > kernel_files::most_source_bytes) {
      throw input_error(fmt::format("{} is too large: the limit is {} MiB of sources",
                                    file.string(), kernel_files::most_source_bytes >> 20U));
    }
    const std::string text = read_whole(file);
    for (const sdk::inclusion& each : sdk::directives_in(text).inclusions) {
      if (!each.is_macro) include(each, file.parent_path());
    }
    made.outline.add(text);
    made.stream.add(text);
  }

  void include(const sdk::inclusion& wanted, const fs::path& beside) {
    const auto holds_it = [&](const fs::path& folder) {
      std::error_code unreadable;
      return !wanted.name.starts_with('/') && fs::is_regular_file(folder / wanted.name, unreadable);
    };
    if (wanted.is_quoted && holds_it(beside)) {
      add((beside / wanted.name).lexically_normal());
      return;
    }
    const auto found = std::ranges::find_if(places_, holds_it);
    // The system's headers are the compiler's to find.
    if (found == places_.end() || *found == "/usr/include" || *found == "/usr/local/include")
      return;
    if (std::ranges::count(made.include_dirs, *found) == 0) made.include_dirs.push_back(*found);
    add((*found / wanted.name).lexically_normal());
  }

  std::vector<fs::path> places_;
  std::set<fs::path> seen_;
  std::uintmax_t bytes_ = 0;
};

}  // namespace

draft_sources read_draft_sources(const fs::path& file) {
  return source_collector(fs::absolute(file).lexically_normal()).made;
}

}  // namespace gpusweep
