#include "sdk/jit/build.hpp"

#include <sstream>

#include "sdk/jit/device_headers.hpp"
#include "sdk/jit/program_cache.hpp"
#include "support/failure.hpp"
#include "support/strings.hpp"
#include "support/system.hpp"

namespace gpusweep {
namespace sdk {
namespace {

const std::size_t most_errors = 5;

// nvcc is looked for only when it is needed, since that starts a process. Null if it is missing.
const compiler* compiler_at(int preference) {
  static const std::string chosen = environment_value("GPUSWEEP_COMPILER");
  if (!chosen.empty() && chosen != "nvrtc" && chosen != "nvcc")
    throw std::runtime_error(concat("GPUSWEEP_COMPILER is ", chosen, "; use nvrtc or nvcc"));
  if (preference == 0) {
    static const std::unique_ptr<compiler> nvrtc = chosen != "nvcc" ? find_nvrtc() : nullptr;
    return nvrtc.get();
  }
  static const std::unique_ptr<compiler> nvcc = chosen != "nvrtc" ? find_nvcc() : nullptr;
  return nvcc.get();
}

std::string key_of(const program_text& program, int architecture) {
  std::string key =
      concat(architecture, '\n', program.function, '\n', joined(program.options, "\t"), '\n',
             joined(program.include_dirs, "\t"), '\n', program.main);
  for (const file_definition& each : program.sources)
    key += concat(each.digest, ' ', each.path, '\n');
  return key;
}

std::string disk_key(const compiler& by, std::string key) {
  for (const auto& each : device_headers()) key += each.second;
  return concat(by.name(), '\n', key, '\n');
}

// Where the experiment's file would be, deep enough that every "../" stays inside `directory`.
std::string root_within(const std::string& directory, const program_text& program) {
  std::string root = directory + "/sources";
  for (std::string up = "../";; up += "../") {
    bool needed = false;
    for (const file_definition& each : program.sources)
      needed = needed || starts_with(each.path, up);
    if (!needed) return root;
    root += "/_";
  }
}

// "a.cu(3): error" becomes "a.cu:3: error", which editors can follow.
std::string with_colon(const std::string& line) {
  const std::size_t close = line.find("): ");
  const std::size_t open = close == std::string::npos ? close : line.rfind('(', close);
  if (open == std::string::npos || line.find_first_not_of("0123456789", open + 1) != close)
    return line;
  return concat(line.substr(0, open), ':', line.substr(open + 1, close - open - 1),
                line.substr(close + 1));
}

std::string errors_in(const std::string& log, const std::string& root) {
  std::vector<std::string> errors;
  std::istringstream lines(replaced(log, root + "/", ""));
  for (std::string line; errors.size() < most_errors && std::getline(lines, line);) {
    if (!contains(line, "error:") && !contains(line, "error  ") && !contains(line, "fatal"))
      continue;
    const std::string error = with_colon(trimmed(line));
    const std::size_t in_yaml = error.find("the function of kernel ");
    // What follows a wrong name only repeats it.
    if (in_yaml != std::string::npos && !errors.empty()) break;
    errors.push_back(in_yaml == std::string::npos ? error
                                                  : replaced(error.substr(in_yaml), ":1:", ":"));
  }
  return errors.empty() ? trimmed(log.substr(0, 2000)) : joined(errors, "\n");
}

compiled_program compile_with(const compiler& by, const program_text& program, int architecture) {
  const work_directory scratch;
  const std::string root = root_within(scratch.path(), program);
  make_directories(root);
  for (const file_definition& each : program.sources)
    write_file(concat(root, '/', each.path), read_file(cached_file(each.digest)));
  const std::string own = scratch.path() + "/gpusweep";
  for (const auto& each : device_headers()) write_file(concat(own, '/', each.first), each.second);

  compile_job job = {scratch.path(), root + "/gpusweep_program.cu", program.function,
                     program.options, architecture};
  write_file(job.main_file, program.main);
  job.options.push_back("-I" + own);
  job.options.push_back("-I" + root);
  for (const std::string& each : program.include_dirs)
    job.options.push_back(concat("-I", root, '/', each));
  try {
    return by.compile(job);
  } catch (const compile_error& error) {
    throw compile_error(errors_in(error.what(), root));
  }
}

compiled_program load_or_compile(const program_text& program, const std::string& key,
                                 int architecture) {
  compiled_program made;
  const auto with_each = [&](const std::function<bool(const compiler&)>& attempt) -> bool {
    for (const int preference : {0, 1}) {
      const compiler* by = compiler_at(preference);
      if (by == nullptr || !attempt(*by)) continue;
      made.compiler = by->name();
      return true;
    }
    return false;
  };
  std::string errors;
  const auto load = [&](const compiler& by) { return load_program(disk_key(by, key), made); };
  const auto compile = [&](const compiler& by) -> bool {
    try {
      made = compile_with(by, program, architecture);
    } catch (const compile_error& error) {
      errors = concat(error.what(), " (", by.name(), ')');
      return false;
    }
    store_program(disk_key(by, key), made);
    return true;
  };
  if (with_each(load) || with_each(compile)) return made;
  if (!errors.empty()) throw compile_error(errors);
  throw unsupported("the target has neither NVRTC nor nvcc; set CUDA_HOME in its `env`");
}

}  // namespace

const compiled_program& build_program(const program_text& program, int architecture) {
  static std::map<std::string, compiled_program> built;
  const std::string key = key_of(program, architecture);
  if (built.count(key) == 0) built.emplace(key, load_or_compile(program, key, architecture));
  return built.at(key);
}

}  // namespace sdk
}  // namespace gpusweep
