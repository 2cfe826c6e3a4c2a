#include "engine/inputs/installed_files.hpp"

#include "base/system/host.hpp"
#include "base/system/paths.hpp"
#include "engine/inputs/file_kinds.hpp"
#include "kernel_spec/source/compiler_options.hpp"
#include "protocol/launcher.hpp"
#include "protocol/secrets.hpp"

namespace gpusweep {
namespace {

namespace fs = std::filesystem;
using file_kind = program_reads::file_kind;

// The linker adds the C library's start, and nvcc its static runtime.
bool is_of_toolchain(const std::string& name) {
  constexpr std::array starts{
      "crtstuff.c",      "abi-note.c",       "init.c", "elf-init.c",     "static-reloc.c",
      "cudart",          "cuda_runtime_api", "cuos",   "tools_runtime_", "runtime_error_table",
      "generated_cuda_", "generated_error_"};
  return std::ranges::any_of(starts, [&](const char* each) { return name.starts_with(each); });
}

bool is_compiled_alone(const fs::path& source) {
  constexpr std::array endings{".c", ".cc", ".cpp", ".cxx", ".cu"};
  return std::ranges::count(endings, source.extension().string()) > 0;
}

// nvcc compiles k.cu as tmpxft_..._k.cudafe1.cpp.
std::set<std::string> sources_among(const std::vector<std::string>& names) {
  std::set<std::string> all;
  for (const std::string& each : names) {
    const std::string name = fs::path(each).filename();
    if (name.find(".cudafe1.") != std::string::npos) {
      const std::size_t dash = name.starts_with("tmpxft_") ? name.find('-') : std::string::npos;
      all.insert(
          bare_name(dash != std::string::npos ? name.substr(name.find('_', dash) + 1) : name) +
          ".cu");
    } else if (is_compiled_source(name) && !is_of_toolchain(name)) {
      all.insert(name);
    }
  }
  return all;
}

std::vector<std::string> digests_of_lines(const std::string& text) {
  std::vector<std::string> lines = split(text, '\n');
  std::erase_if(lines, [](const std::string& line) { return trim(line).empty(); });
  return transformed(lines, protocol::short_digest);
}

void add_copies_in(const fs::path& folder, const std::set<std::string>& changed,
                   program_reads& into) {
  for (const fs::path source : changed) {
    fs::path tail;
    for (fs::path rest = source; !rest.empty(); rest = rest.parent_path()) {
      tail = tail.empty() ? rest.filename() : rest.filename() / tail;
      if (const std::string text = start_of_file(folder / tail); !text.empty())
        into.origins[folder / tail] = {file_kind::text, digests_of_lines(text)};
    }
  }
}

// A worker gets a list as its length under one name, and its items under that name and a number.
std::vector<std::string> compiler_words(const std::map<std::string, std::string>& options) {
  std::vector<std::string> words;
  for (const auto& [name, length] : options) {
    const bool has_libraries = name.ends_with(".libraries");
    if (!has_libraries && !name.ends_with(".options")) continue;
    for (int i = 0; options.contains(name + '.' + std::to_string(i)); ++i)
      words.push_back((has_libraries ? "-l" : "") + options.at(name + '.' + std::to_string(i)));
  }
  for (const auto& [name, kind] : sdk::search_variables) {
    for (const std::string& folder : sdk::folders_in_list(environment_variable(name)))
      words.insert(words.end(), {"-I", folder});
  }
  return words;
}

}  // namespace

installed_files::installed_files(fs::path root, blind_spots& described, generators& tracked)
    : root_(std::move(root)),
      described_(&described),
      tracked_(&tracked),
      changed_(described.changed_files()) {}

std::string installed_files::changed_behind(const std::string& path,
                                            const program_reads::origin& shown,
                                            const std::set<std::string>& own) {
  if (shown.kind == file_kind::zip) return behind_zip(shown.marks);
  return shown.kind == file_kind::linked ? behind_linked(path, shown.marks, own)
                                         : behind_text(path, shown);
}

void installed_files::narrow_to(std::set<std::string> changed) {
  changed_ = std::move(changed);
  is_narrowed_ = true;
}

// A stripped file shows only its own name, and one of a package may have any.
std::string installed_files::behind_linked(const std::string& path,
                                           const std::vector<std::string>& names,
                                           const std::set<std::string>& own) {
  const std::set<std::string> sources = sources_among(names);
  const auto tracked = std::ranges::count_if(
      sources, [&](const std::string& name) { return !tracked_->tracked_as(name).empty(); });
  if (2 * tracked <= std::ssize(sources) &&
      (!installed_as(path).empty() || !tracked_->targets().may_give(path)))
    return "";
  const bool lists_all = is_narrowed_ && 2 * tracked > std::ssize(sources) &&
                         names.size() < protocol::most_marks_of_origin;
  const auto found = std::ranges::find_if(changed_, [&](const std::string& source) {
    const bool must_be_named = own.contains(source) || (lists_all && is_compiled_alone(source));
    return (is_compiled_source(source) || steers_build(source)) &&
           (!must_be_named || sources.contains(fs::path(source).filename()));
  });
  return found != changed_.end() ? *found : "";
}

// Many archives have a `__main__.py`, so a name without a folder says little by itself.
std::string installed_files::behind_zip(const std::vector<std::string>& members) const {
  const auto tracked = std::ranges::count_if(
      members, [&](const std::string& name) { return !tracked_->tracked_as(name).empty(); });
  for (const std::string& name : members) {
    if (2 * tracked <= std::ssize(members) && name.find('/') == std::string::npos) continue;
    for (const std::string& source : tracked_->tracked_as(name)) {
      if (changed_.contains(source) && !is_documentation(source)) return source;
    }
  }
  return "";
}

// A copy has most of its lines in common with either version. Only a script may have another name.
std::string installed_files::behind_text(const std::string& path,
                                         const program_reads::origin& shown) {
  if (!installed_as(path).empty()) return "";  // Python's modules go by their paths
  const std::string name = bare_name(path);
  const bool may_be_renamed = shown.kind == file_kind::script && !is_systems(path);
  for (const std::string& source : changed_) {
    if (bare_name(source) != name && (!may_be_renamed || start_of_file(root_ / source, 2) != "#!"))
      continue;
    std::set<std::string>& lines = lines_[source];
    if (lines.empty()) {
      for (const std::string& text : described_->texts_of(source))
        std::ranges::copy(digests_of_lines(text), std::inserter(lines, lines.end()));
    }
    const auto shared = std::ranges::count_if(
        shown.marks, [&](const std::string& each) { return lines.contains(each); });
    if (2 * shared > std::ssize(shown.marks)) return source;
  }
  return "";
}

// A search for a program or a library also opens paths that lead nowhere, so names must tell.
bool is_outside_data(const std::string& path, const program_reads& reads) {
  const fs::path file = path;
  const auto shown = reads.origins.find(path);
  const bool is_program =
      is_compiled_source(file) || is_build_script(file) || path.ends_with(".py") ||
      path.ends_with(".a") || file.parent_path().filename() == "bin" ||
      (file.filename().string() + '.').find(".so.") != std::string::npos ||
      (shown != reads.origins.end() &&
       (shown->second.kind == file_kind::linked || shown->second.kind == file_kind::script));
  return !is_program && !is_systems(path) && installed_as(path).empty() && !is_in_environment(file);
}

program_reads named_outside(const experiment& today, const std::set<std::string>& changed) {
  const subject_spec& subject = *today.plugin->subject;
  std::set<std::vector<std::string>> lines;
  for (const cell& each : today.cells) {
    if (!subject.inputs_of(each).unlisted.empty())
      lines.insert(compiler_words(subject.options_of(each)));
  }
  program_reads made;
  for (const std::vector<std::string>& words : lines) {
    for (const sdk::compiler_option& each :
         sdk::parse_options(words, [](const std::string&) { return ""; })) {
      if (each.kind == sdk::option_kind::library_name)
        made.origins["lib" + each.value] = {file_kind::linked, {}};
      if (!each.names_path() || !each.value.starts_with('/')) continue;
      made.others.insert(normal_path(each.value));
      if (each.kind == sdk::option_kind::linked_file)
        made.origins[each.value] = {file_kind::linked, {}};
      add_copies_in(each.value, changed, made);
    }
  }
  return made;
}

}  // namespace gpusweep
