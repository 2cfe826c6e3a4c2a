#include "experiment/subjects/program/program_files.hpp"

#include <fmt/format.h>

#include "base/system/files.hpp"
#include "base/uuid.hpp"
#include "experiment/kernel_files.hpp"
#include "experiment/subjects/program/build_variables.hpp"
#include "kernel_spec/source/include_search.hpp"

namespace gpusweep {
namespace {

namespace fs = std::filesystem;

template <class Action>
void at_entry(const yaml::node& entry, Action action) {
  try {
    entry.locate(action);
  } catch (const fs::filesystem_error& error) {
    entry.fail(fmt::format("can't read {}: {}", error.path1().string(), error.code().message()));
  } catch (const environment_error& error) {
    entry.fail(error.what());
  }
}

bool is_plain_data(const fs::path& path) {
  std::error_code no_path;
  const fs::file_status status = fs::status(path, no_path);
  return fs::is_regular_file(status) &&
         (status.permissions() & fs::perms::owner_exec) == fs::perms::none;
}

void carry_file(const std::string& path, const fs::path& real, program_files& into) {
  auto bytes = std::make_shared<const std::string>(read_whole(real));
  into.files.push_back({path, uuid_of(*bytes), bytes, false});
  if ((fs::status(real).permissions() & fs::perms::owner_exec) != fs::perms::none)
    into.executables.insert(path);
}

// The files that they include come too, even if git ignores them.
void carry_all(file_finder& found, program_files& into) {
  std::set<std::string> carried;
  std::set<std::pair<std::string, bool>> included;
  while (carried.size() < found.files().size()) {
    for (const auto& [path, real] : std::map(found.files())) {
      if (!carried.insert(path).second) continue;
      carry_file(path, real, into);
      const std::string& bytes = *into.files.back().bytes;
      if (!found.has_left_any() || bytes.size() > kernel_files::most_source_bytes ||
          bytes.find('\0') != std::string::npos)
        continue;
      for (const sdk::inclusion& each : sdk::directives_in(bytes).inclusions) {
        if (!each.is_macro && included.emplace(each.name, each.is_quoted).second)
          found.add_included(each.name, each.is_quoted);
      }
    }
  }
  std::ranges::sort(into.files, {}, &kernel_file::path);
}

void read_unchanged(const std::vector<kernel_file>& stored, file_finder& found,
                    program_files& into) {
  for (const kernel_file& before : stored) {
    found.add_if_ignored(before.path);
    const auto now = found.files().find(before.path);
    if (now != found.files().end()) carry_file(now->first, now->second, into);
    if (now == found.files().end() || into.files.back().digest != before.digest)
      throw input_error(before.path + " has changed since the run began; start a new run");
  }
}

// An #include, a comment, a manual and git's settings make no file.
bool may_make(const kernel_file& file, const std::string& name) {
  const std::string_view text = *file.bytes;
  if (text.size() > kernel_files::most_source_bytes || file.path.ends_with(".md") ||
      fs::path(file.path).filename().string().starts_with(".git"))
    return false;
  for (auto at = text.find(name); at != std::string_view::npos; at = text.find(name, at)) {
    const std::size_t start = text.rfind('\n', at) + 1;
    at = text.find('\n', at);
    const std::string_view line = text.substr(start, at - start);
    if (!trim(line).starts_with('#') && has_word(line, name)) return true;
  }
  return false;
}

// Of a file that travels only because it is included, or is an argument.
sdk::program_job::file_role role_of_fallback(const std::string& path, const program_files& carried,
                                             const std::string& build, const fs::path& experiment) {
  using enum sdk::program_job::file_role;
  const std::string name = fs::path(path).filename();
  const auto names_it = [&](const kernel_file& each) {
    return each.path != path && each.path != experiment.filename() && may_make(each, name);
  };
  return has_word(build, name) || std::ranges::any_of(carried.files, names_it) ? likely_product
                                                                               : fallback;
}

}  // namespace

program_files read_program_files(const std::vector<const yaml::node*>& entries,
                                 const named_paths& named, const std::vector<kernel_file>* stored,
                                 std::vector<std::string>& warnings) {
  program_files made;
  if (entries.empty()) return made;
  std::optional<file_finder> found;
  for (const yaml::node* entry : entries) {
    const std::string& text = entry->scalar("an entry of files");
    at_entry(*entry, [&] {
      if (!found) found.emplace(fs::absolute(*entry->file).parent_path());
      if (!found->add_entry(text)) return;
      warnings.push_back(fmt::format(
          "{}: {} is outside the experiment's directory, which is in no repository. It is copied "
          "to each target",
          entry->where(), text));
    });
  }
  const std::set<std::string> listed = found->ignored_files();
  at_entry(*entries.front(), [&] {
    const fs::path home = fs::absolute(*entries.front()->file).parent_path();
    for (const std::string& path : named.paths) {
      if (named.build.empty() || is_plain_data(home / path)) found->add_if_ignored(path);
    }
    if (stored != nullptr) {
      read_unchanged(*stored, *found, made);
    } else {
      carry_all(*found, made);
    }
  });
  made.directories = found->directories();
  for (const std::string& path : found->ignored_files()) {
    made.ignored[path] = named.build.empty() || listed.contains(path)
                             ? sdk::program_job::file_role::named
                             : role_of_fallback(path, made, named.build, *entries.front()->file);
  }
  made.start_directory = found->start_directory();
  return made;
}

}  // namespace gpusweep
