// The check of shared_reads on the options of a real build, which both sides get.
#include <fmt/format.h>

#include "base/git/git_command.hpp"
#include "base/system/paths.hpp"
#include "engine/inputs/file_kinds.hpp"
#include "engine/inputs/shared_reads.hpp"
#include "experiment/subjects/kernel/compile_commands.hpp"

namespace gpusweep {

namespace fs = std::filesystem;

// Gives the shared files from which a cell takes the options of a real build, and takes them out of
// `products`. Adds what such a build has made outside the repository, since that is shared too.
shared_reads::path_set shared_reads::take_configuration(const path_set& read,
                                                        ignored_files& products) {
  path_set holders;
  for (const fs::path database : read) {
    if (database.filename() != compile_commands_name) continue;
    const std::string build = database.parent_path();
    for (const std::string& path : read) {
      if (path.starts_with("../") && is_within(path, build)) products.emplace(path, build);
      const bool holds_options =
          path == database || (path.ends_with(".rsp") && is_within(path, build));
      if (holds_options && products.erase(path) > 0 && path == database) holders.insert(path);
    }
  }
  return holders;
}

// A build script may take an option from any file, but from a source only by reading it. A night
// counts only what a script names, so that other files raise no alert.
bool shared_reads::may_set_options(const std::string& path) {
  if (fs::path(path).extension() == ".in" && is_compiled_source(fs::path(path).stem()))
    return false;
  if (steers_build(path)) return true;
  if (!is_compiled_source(path) && !dates_) return true;
  const auto [known, is_new] = read_by_scripts_.try_emplace(path);
  if (!is_new) return known->second;
  const program_result found =
      ask_git(sources_->repository().root(), {"grep", "-hFI", "-e", fs::path(path).filename(), "--",
                                              "*CMakeLists.txt", "*.cmake", "*Makefile", "*.mk"});
  known->second = std::ranges::any_of(split(found.output, '\n'), [&](const std::string& line) {
    return (!line.empty() && !is_compiled_source(path)) || line.find("READ") != std::string::npos ||
           line.find("STRINGS") != std::string::npos;
  });
  return known->second;
}

// These files hold options that a build system worked out for the working tree.
std::string shared_reads::among_configured(const path_set& holders) {
  for (const std::string& holder : holders) {
    const fs::path whole = normal_path(sources_->repository().root() / holder);
    const auto likely_source = [&] {
      const auto found = std::ranges::find_if(possible_makers_, [&](const std::string& path) {
        return may_lack({}, whole, path) && may_set_options(path);
      });
      return found != possible_makers_.end() ? *found : "";
    };
    // An entry for the whole build is about its headers.
    const std::optional<std::string> declared =
        declared_.mentions(whole.parent_path()) ? std::nullopt : declared_change({}, whole);
    const std::string source = declared ? *declared : likely_source();
    if (source.empty()) continue;
    if (dates_)
      return fmt::format("{} is older than {}; configure the build first", holder, source);
    return fmt::format(
        "both sides get their options from {}, so a change of them in {} can't show; give its "
        "sources under `made_from` in gpusweep.yaml, or the flags in `options`",
        holder, source);
  }
  return "";
}

}  // namespace gpusweep
