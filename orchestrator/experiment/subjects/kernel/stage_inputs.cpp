#include "experiment/subjects/kernel/stage_inputs.hpp"

#include <fmt/format.h>
#include <fnmatch.h>

#include "base/system/files.hpp"
#include "base/system/host.hpp"
#include "kernel_spec/source/compiler_options.hpp"
#include "kernel_spec/source/include_search.hpp"
#include "support/system_files.hpp"

namespace gpusweep {
namespace {

namespace fs = std::filesystem;
using sdk::option_kind;
using path_list = std::vector<std::string>;

// Of a folder whose headers all travel, because a macro may name any of them.
constexpr std::uintmax_t most_guessed_bytes = std::uintmax_t{8} << 20U;
constexpr std::size_t most_guessed_entries = 20'000;

std::string tidy_path(const fs::path& path) {
  const std::string text = path.lexically_normal();
  return text.size() > 1 && text.ends_with('/') ? text.substr(0, text.size() - 1) : text;
}

// A parameter in braces may have any value.
std::string name_pattern(const std::string& name) {
  std::string pattern;
  for (std::size_t i = 0; i < name.size(); ++i) {
    const bool is_parameter = name[i] == '{' && name.find('}', i) != std::string::npos;
    pattern += is_parameter ? std::string("*") : std::string{'\\', name[i]};
    if (is_parameter) i = name.find('}', i);
  }
  return pattern;
}

bool is_header_name(const fs::path& name) {
  return std::string_view(" .h .hh .hpp .hxx .cuh .cu .inc .inl .ipp .tpp .tcc .def ")
             .find(' ' + lower(name.extension().string()) + ' ') != std::string_view::npos;
}

// Like the system's own folders, it changes only with the machine.
bool is_of_toolkit(const fs::path& folder) {
  return std::ranges::any_of(
      std::array{"cuda_runtime.h", "../cuda_runtime.h", "libcudart.so", "libcuda.so"},
      [&](const char* name) { return sdk::file_exists(folder / name); });
}

// A path that starts with a slash is outside the repository. It is read here, if this machine has
// it, only to see where it leads.
class input_finder {
 public:
  input_finder(const sdk::stage_definition& stage, kernel_files& files)
      : stage_(&stage), files_(&files), header_folders_(stage.include_dirs) {
    for (const std::string& each : stage.libraries) library_names_.push_back(each);
    take_options(stage.options, false);
    std::vector<std::map<std::string, std::string>> all = files.origin().environments;
    all.emplace_back();
    for (const auto& environment : all) take_environment(environment);
    find_headers();
    find_libraries();
  }

  stage_inputs made;

 private:
  void take_environment(const std::map<std::string, std::string>& of_target) {
    const auto value_of = [&](const char* name) {
      return of_target.contains(name) ? of_target.at(name) : environment_variable(name);
    };
    for (const char* name : {sdk::first_flags_variable, sdk::last_flags_variable}) {
      try {
        take_options(sdk::words_of_line(value_of(name)), true);
      } catch (const std::invalid_argument& error) {
        throw input_error(fmt::format("in {}: {}", name, error.what()));
      }
    }
    for (const auto& [name, kind] : sdk::search_variables) {
      for (const std::string& folder : sdk::folders_in_list(value_of(name)))
        take({sdk::option_tool::host_compiler, kind, "", folder}, true);
    }
  }

  void take_options(const path_list& entries, bool of_environment) {
    const auto read = [&](const std::string& written) {
      std::string text;
      for (const std::string& path : places_of(written, of_environment)) {
        if (!of_environment && !path.starts_with('/')) files_->read(path, true);  // or it fails
        if (is_there(path)) (text += text_of(path)) += '\n';
      }
      return text;
    };
    for (const sdk::compiler_option& each : sdk::parse_options(entries, read))
      take(each, of_environment);
  }

  void take(const sdk::compiler_option& option, bool of_environment) {
    const auto add_places = [&](path_list& to) {
      std::ranges::copy(places_of(option.value, of_environment), std::back_inserter(to));
    };
    if (option.name == "-D") macros_.push_back(option.value);
    if (option.kind == option_kind::header_folder) add_places(header_folders_);
    if (option.kind == option_kind::header) take_header(option.value, of_environment);
    if (option.kind == option_kind::toolchain && option.value.find('/') != std::string::npos &&
        !option.value.starts_with('$') && files_->tree().in_repository(fs::absolute(option.value)))
      note_unlisted(fmt::format("it uses the working tree's {}", option.value));
    if (!stage_->is_call) return;
    if (option.kind == option_kind::library_name) library_names_.push_back(option.value);
    if (option.kind == option_kind::library_folder) add_places(library_folders_);
    if (option.kind == option_kind::linked_file) add_places(linked_files_);
    if (option.is_for_linking() || option.kind == option_kind::library_name)
      made.shared_libraries += option.value + '\n';
  }

  // One that isn't at that path is sought in the folders.
  void take_header(const std::string& written, bool of_environment) {
    const std::optional<std::string> path = carried_as(written, of_environment);
    const auto is_file = [&](const std::string& each) { return files_->has_file(each); };
    if (written.starts_with('/') || sdk::file_exists(written) ||
        (path && std::ranges::any_of(matches_of(*path), is_file))) {
      std::ranges::copy(places_of(written, of_environment), std::back_inserter(first_files_));
      return;
    }
    first_headers_.push_back(written);
    if (written.find('{') != std::string::npos) unknown_header_ = written;
  }

  [[nodiscard]] bool has_anything_at(const std::string& pattern) const {
    return std::ranges::any_of(matches_of(pattern), [&](const std::string& path) {
      return files_->has_file(path) || !files_->names_in(path).empty();
    });
  }

  // A line from a Makefile has paths from where it is run, and so has a variable.
  [[nodiscard]] std::optional<std::string> carried_as(const std::string& written,
                                                      bool of_environment) const {
    const source_tree& tree = files_->tree();
    std::optional<std::string> path;
    if (written.starts_with('/') || of_environment) {
      path = tree.in_repository(fs::absolute(written));
    } else {
      const std::string from_here = tidy_path(tree.relative(fs::absolute(written)));
      path =
          has_anything_at(tidy_path(written)) || !has_anything_at(from_here) ? written : from_here;
    }
    if (!path || (files_->is_resumed() && !has_anything_at(tidy_path(*path)))) return std::nullopt;
    return tidy_path(*path);
  }

  path_list places_of(const std::string& written, bool of_environment) {
    const std::optional<std::string> path = carried_as(written, of_environment);
    if (!path) {
      if (is_of_toolkit(written)) return {};
      note_unlisted(fmt::format("it reads {}, which is outside the repository", written));
      return {tidy_path(fs::absolute(written))};
    }
    const auto is_it = [&](const sdk::carried_path& each) {
      return each.written == written && each.is_of_environment == of_environment;
    };
    if (std::ranges::none_of(made.carried, is_it))
      made.carried.push_back({written, *path, of_environment});
    return matches_of(*path);
  }

  [[nodiscard]] path_list names_like(const std::string& folder, const std::string& pattern) const {
    const std::set<std::string> names = files_->names_in(folder);
    path_list found;
    for (const std::string& name : folder.starts_with('/')
                                       ? sdk::names_in_directory(folder)
                                       : path_list(names.begin(), names.end())) {
      if (fnmatch(pattern.c_str(), name.c_str(), 0) == 0)
        found.push_back(tidy_path(fs::path(folder) / name));
    }
    return found;
  }

  [[nodiscard]] path_list matches_of(const std::string& path) const {
    if (path.find('{') == std::string::npos) return {path};
    const fs::path whole(path);
    path_list all;
    for (const std::string& folder :
         matches_of(whole.has_parent_path() ? whole.parent_path() : "."))
      std::ranges::copy(names_like(folder, name_pattern(whole.filename())),
                        std::back_inserter(all));
    return all;
  }

  void note_unlisted(const std::string& reason) {
    if (made.unlisted.empty()) made.unlisted = reason;
  }

  [[nodiscard]] bool is_there(const std::string& path) const {
    std::error_code unreadable;
    return path.starts_with('/') ? fs::is_regular_file(path, unreadable) : files_->has_file(path);
  }

  std::string text_of(const std::string& path) {
    if (path.starts_with('/')) {
      require_one_version(path, true);
      return sdk::read_text(path);
    }
    made.paths.insert(path);
    return *files_->read(path, true).bytes;
  }

  // The target would follow such a path to the working tree's file, whichever side it builds.
  void require_one_version(const std::string& outside, bool is_source) {
    const std::optional<std::string> path = files_->tree().in_repository(outside);
    if (!path || files_->is_resumed()) return;
    if (!files_->has_file(*path) || *files_->read(*path, is_source).bytes != read_whole(outside)) {
      throw input_error(fmt::format(
          "the build reaches {} as {}, and so would read the working tree's version; name its "
          "folder by a path in the repository",
          *path, outside));
    }
    made.paths.insert(*path);
  }

  sdk::directives directives_of(const std::string& path) {
    sdk::directives found = sdk::directives_in(text_of(path));
    for (const sdk::inclusion& each : found.inclusions) {
      if (!each.name.starts_with('/') || each.is_test || path.starts_with('/') || is_guessing_)
        continue;
      throw input_error(
          fmt::format("{} includes {}, which other machines won't have there; use `include_dirs`",
                      path, each.name));
    }
    return found;
  }

  void find_headers() {
    sdk::include_search search(
        header_folders_,
        [&](const std::string& path) {
          const auto holds_it = [&](const std::string& each) { return path.starts_with(each); };
          if (path.starts_with('/') && std::ranges::none_of(header_folders_, holds_it))
            note_unlisted(fmt::format("it names {} by an absolute path", path));
          return is_there(tidy_path(path)) ? tidy_path(path) : "";
        },
        [&](const std::string& path) { return directives_of(path); });
    for (const std::string& each : macros_) search.define(each);
    for (const std::string& each : stage_->defines) search.define(fmt::format("{0}={{{0}}}", each));
    files_->read(stage_->source, true);
    search.add_file(stage_->source);
    for (const std::string& each : first_files_) search.add_file(each);
    for (const std::string& each : first_headers_) search.add_header(each, "");
    search.finish();
    if (!search.computed_name().empty()) unknown_header_ = "the macro " + search.computed_name();
    if (unknown_header_.empty()) return;
    note_unlisted(fmt::format("only the compiler knows which header {} names", unknown_header_));
    is_guessing_ = true;
    std::set<std::string> folders(header_folders_.begin(), header_folders_.end());
    folders.insert(tidy_path(fs::path(".") / fs::path(stage_->source).parent_path()));
    for (const std::string& folder : folders) {
      path_list found = headers_under(folder, true);
      if (found.empty()) found = headers_under(folder, false);
      for (const std::string& each : found) search.add_file(each);
    }
    search.finish();
  }

  // None if they are too many.
  [[nodiscard]] path_list headers_under(const std::string& top, bool goes_down) const {
    path_list entries = top.starts_with('/') ? path_list() : names_like(top, "[!.]*");
    path_list found;
    std::uintmax_t bytes = 0;
    for (std::size_t i = 0; i < entries.size(); ++i) {
      const std::string path = entries[i];
      if (!files_->has_file(path)) {
        if (goes_down) std::ranges::copy(names_like(path, "[!.]*"), std::back_inserter(entries));
      } else if (is_header_name(path)) {
        std::error_code gone;
        if (!files_->is_resumed()) bytes += fs::file_size(files_->tree().on_disk(path), gone);
        found.push_back(path);
      }
      if (bytes > most_guessed_bytes || entries.size() > most_guessed_entries) return {};
    }
    return found;
  }

  // Every candidate travels, and the target's linker chooses among them.
  void find_libraries() {
    for (const std::string& each : linked_files_) add_library(each);
    for (const std::string& name : library_names_) {
      const std::string pattern =
          name_pattern(name.starts_with(':') ? name.substr(1) : "lib" + name);
      for (const std::string& folder : library_folders_) {
        for (const char* ending : {"", ".a", ".so", ".so.[0-9]*"}) {
          if ((*ending == '\0') != name.starts_with(':')) continue;
          for (const std::string& path : names_like(folder, pattern + ending)) {
            if (is_there(path)) add_library(path);
          }
        }
      }
    }
    // Without a folder, the names lead to the system's libraries, which all kernels share.
    if (library_folders_.empty() && linked_files_.empty()) made.shared_libraries.clear();
  }

  void add_library(const std::string& path) {
    if (path.starts_with('/')) {
      if (is_there(path)) require_one_version(path, false);
      return;
    }
    if (!made.linked.insert(path).second) return;
    made.paths.insert(path);
    const kernel_file& library = files_->read(path, false);
    const std::string& bytes = *library.bytes;
    // A linker script and a thin archive only point at other files.
    if (!bytes.starts_with("\177ELF") && !bytes.starts_with("!<arch>"))
      note_unlisted(fmt::format("{} may name further files for the linker", path));
    if (!sdk::is_shared_library(path)) return;
    made.shared_libraries += library.digest + '\n';
    // Its table of strings has its own name for the loader, and those of the libraries that it
    // needs.
    path_list folders = library_folders_;
    folders.push_back(tidy_path(fs::path(".") / fs::path(path).parent_path()));
    for (const std::string& folder : folders) {
      for (const std::string& other : names_like(folder, "*.so*")) {
        const std::string name = fs::path(other).filename().string() + '\0';
        if (!made.linked.contains(other) && is_there(other) &&
            bytes.find(name) != std::string::npos)
          add_library(other);
      }
    }
  }

  const sdk::stage_definition* stage_;
  kernel_files* files_;
  path_list header_folders_;
  path_list first_files_;  // these two are included before the source
  path_list first_headers_;
  path_list macros_;
  path_list library_folders_;
  path_list library_names_;
  path_list linked_files_;
  std::string unknown_header_;
  bool is_guessing_ = false;
};

}  // namespace

stage_inputs find_inputs(const sdk::stage_definition& stage, kernel_files& files) {
  return input_finder(stage, files).made;
}

}  // namespace gpusweep
