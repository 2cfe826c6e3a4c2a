#include "sdk/jit/build_layout.hpp"

#include <unistd.h>
#include <algorithm>
#include <cerrno>
#include <system_error>

#include "sdk/jit/device_headers.hpp"
#include "support/failure.hpp"
#include "support/strings.hpp"
#include "support/system.hpp"

namespace gpusweep {
namespace sdk {
namespace {

// Where the experiment's file would be, deep enough that every "../" stays inside `directory`.
std::string root_within(std::string directory, const program_text& program) {
  text_list paths = program.include_dirs;
  for (const file_definition& each : program.files) paths.push_back(each.path);
  for (const carried_path& each : program.carried) paths.push_back(each.path);
  for (std::string up = "../";; up += "../") {
    const auto goes_so_far = [&](const std::string& each) { return starts_with(each + '/', up); };
    if (std::none_of(paths.begin(), paths.end(), goes_so_far)) return directory;
    directory += "/_";
  }
}

std::string libraries_directory(const program_text& program) {
  std::string all;
  for (const file_definition& each : program.files) {
    if (each.is_linked) all += concat(each.digest, ' ', each.path, '\n');
  }
  return concat(cache_directory(), "/libraries/", hash_of(all));
}

void link_libraries(const program_text& program, const std::string& root) {
  make_directories(root);
  for (const file_definition& each : program.files) {
    if (!each.is_linked) continue;
    const std::string path = concat(root, '/', each.path);
    make_directories(directory_of(path));
    if (symlink(cached_file(each.digest).c_str(), path.c_str()) != 0 && errno != EEXIST)
      throw std::system_error(errno, std::generic_category(), "can't write " + path);
  }
}

// Points the paths that have travelled at their copies.
class path_placer {
 public:
  path_placer(const program_text& program, std::string sources, std::string libraries)
      : program_(&program), sources_(std::move(sources)), libraries_(std::move(libraries)) {}

  std::string place(const compiler_option& option, bool of_environment) const {
    const carried_path* found = option.names_path() ? find(option.value, of_environment) : nullptr;
    if (found == nullptr) return option.value;
    return concat(option.is_for_linking() ? libraries_ : sources_, '/', found->path);
  }

  void add_options(const text_list& entries, bool of_environment,
                   std::vector<compiler_option>& to) const {
    const auto read = [&](const std::string& path) { return options_in(path, of_environment); };
    for (compiler_option each : parse_options(entries, read)) {
      if (each.kind == option_kind::clash || each.kind == option_kind::options_file) continue;
      each.value = place(each, of_environment);
      to.push_back(each);
    }
  }

 private:
  const carried_path* find(const std::string& written, bool of_environment) const {
    for (const carried_path& each : program_->carried) {
      if (each.written == written && each.is_of_environment == of_environment) return &each;
    }
    return nullptr;
  }

  std::string options_in(const std::string& written, bool of_environment) const {
    const carried_path* found = find(written, of_environment);
    if (found == nullptr && file_exists(written)) return read_file(written);
    for (const file_definition& each : program_->files) {
      if (found != nullptr && each.path == found->path) return read_file(cached_file(each.digest));
    }
    throw compile_error("error: there is no options file " + written);
  }

  const program_text* program_;
  std::string sources_;
  std::string libraries_;
};

// nvcc would read these variables itself, and so find the files that the copies stand for.
void add_environment(const path_placer& paths, compile_job& job) {
  job.variables = {concat(first_flags_variable, '='), concat(last_flags_variable, '=')};
  for (const search_variable& variable : search_variables) {
    text_list folders;
    for (const std::string& each : folders_in_list(environment_value(variable.name))) {
      folders.push_back(paths.place({option_tool::nvcc, variable.kind, "", each}, true));
      if (variable.kind == option_kind::library_folder && folders.back() != each)
        job.options.push_back({option_tool::linker, variable.kind, "-rpath", folders.back()});
    }
    if (!folders.empty()) job.variables.push_back(concat(variable.name, '=', joined(folders, ":")));
  }
}

// Such as "90a" in arch=compute_90a,code=[sm_90a,compute_90a].
text_list architectures_in(const std::string& value) {
  text_list all;
  for (std::size_t at = value.find('_'); at != std::string::npos; at = value.find('_', at + 1)) {
    const std::size_t end = std::min(value.find_first_not_of("0123456789af", at + 1), value.size());
    if (end - at > 2 && end - at < 6 && value[at + 1] <= '9')
      all.push_back(value.substr(at + 1, end - at - 1));
  }
  return all;
}

// A real build names all the devices that it serves, and this one is for the target's alone. But
// sm_90a asks for instructions that only that device has, and sm_100f for those of its family.
std::string take_architecture(std::vector<compiler_option>& options, int architecture) {
  const auto names_one = [](const compiler_option& each) {
    return each.kind == option_kind::architecture;
  };
  std::string suffix;
  std::string foreign;
  bool has_general = false;
  for (const compiler_option& option : options) {
    if (!names_one(option)) continue;
    for (const std::string& each : architectures_in(option.value)) {
      const int number = std::stoi(each);
      if (each.back() <= '9') {
        has_general = true;
      } else if (each.back() == 'a' && number == architecture) {
        suffix = "a";
      } else if (each.back() == 'f' && number / 10 == architecture / 10 && number <= architecture) {
        if (suffix.empty()) suffix = "f";
      } else {
        foreign = concat(option.name, '=', option.value);
      }
    }
  }
  if (suffix.empty() && !has_general && !foreign.empty())
    throw unsupported(concat(foreign, " is for another kind of device than sm_", architecture));
  options.erase(std::remove_if(options.begin(), options.end(), names_one), options.end());
  return concat(architecture, suffix);
}

}  // namespace

compile_job plan_job(const program_text& program, int architecture, const std::string& directory) {
  compile_job job;
  job.directory = directory;
  job.sources = root_within(directory + "/sources", program);
  job.main_file = job.sources + "/gpusweep_program.cu";
  job.function = program.function;
  job.is_library = program.is_library;
  job.libraries = program.libraries;
  job.own_folders = {directory, libraries_directory(program)};
  const std::string libraries = root_within(job.own_folders.back(), program);
  if (program.is_library) link_libraries(program, libraries);

  const path_placer paths(program, job.sources, libraries);
  const auto add_flags = [&](const char* variable) {
    paths.add_options(words_of_line(environment_value(variable)), true, job.options);
  };
  add_flags(first_flags_variable);
  paths.add_options(program.options, false, job.options);
  text_list folders = {directory + "/gpusweep", job.sources};
  for (const std::string& each : program.include_dirs)
    folders.push_back(concat(job.sources, '/', each));
  for (const std::string& each : folders)
    job.options.push_back({option_tool::nvcc, option_kind::header_folder, "-I", each});
  add_flags(last_flags_variable);
  add_environment(paths, job);
  job.architecture = take_architecture(job.options, architecture);
  return job;
}

void write_sources(const program_text& program, const compile_job& job) {
  make_directories(job.sources);
  for (const file_definition& each : program.files) {
    if (each.is_source)
      write_file(concat(job.sources, '/', each.path), read_file(cached_file(each.digest)));
  }
  // A header may be reached as FOLDER/../x.h, though nothing in that folder has travelled.
  for (const compiler_option& each : job.options) {
    if (each.kind == option_kind::header_folder && starts_with(each.value, job.sources))
      make_directories(each.value);
  }
  for (const auto& each : device_headers())
    write_file(concat(job.directory, "/gpusweep/", each.first), each.second);
  write_file(job.main_file, program.main);
}

}  // namespace sdk
}  // namespace gpusweep
