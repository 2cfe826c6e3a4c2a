#include "sdk/jit/build.hpp"

#include <exception>
#include <functional>
#include <map>

#include "sdk/jit/compiler_log.hpp"
#include "sdk/jit/device_headers.hpp"
#include "sdk/jit/program_cache.hpp"
#include "support/compiling.hpp"
#include "support/failure.hpp"
#include "support/strings.hpp"
#include "support/system.hpp"

namespace gpusweep {
namespace sdk {
namespace {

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
  std::string key = concat(architecture, '\n', program.function, '\n',
                           joined(program.options, "\t"), '\n', joined(program.include_dirs, "\t"),
                           '\n', joined(program.libraries, "\t"), '\n', program.main);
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

// An option such as -arch=sm_90a asks for instructions that only that kind of device has.
void choose_architecture(compile_job& job, int architecture) {
  job.architecture = concat(architecture);
  for (auto each = job.options.begin(); each != job.options.end(); ++each) {
    const bool names_one =
        starts_with(*each, "-arch=") || starts_with(*each, "--gpu-architecture=");
    if (!names_one || each->back() != 'a') continue;
    job.architecture += 'a';
    if (each->substr(each->rfind('_') + 1) != job.architecture)
      throw unsupported(concat(*each, " is for another kind of device than sm_", architecture));
    job.options.erase(each);
    return;
  }
}

compiled_program compile_with(const compiler& by, const program_text& program, int architecture) {
  const compiling meanwhile;
  const work_directory scratch;
  const std::string root = root_within(scratch.path(), program);
  make_directories(root);
  for (const file_definition& each : program.sources)
    write_file(concat(root, '/', each.path), read_file(cached_file(each.digest)));
  const std::string own = scratch.path() + "/gpusweep";
  for (const auto& each : device_headers()) write_file(concat(own, '/', each.first), each.second);

  compile_job job = {scratch.path(),
                     root + "/gpusweep_program.cu",
                     program.function,
                     program.options,
                     "",
                     program.is_library,
                     program.libraries};
  choose_architecture(job, architecture);
  write_file(job.main_file, program.main);
  job.options.push_back("-I" + own);
  job.options.push_back("-I" + root);
  for (const std::string& each : program.include_dirs)
    job.options.push_back(concat("-I", root, '/', each));
  try {
    compiled_program made = by.compile(job);
    made.warnings = warnings_in(replaced(made.warnings, root + "/", ""));
    return made;
  } catch (const compile_error& error) {
    throw compile_error(
        with_cause(errors_in(replaced(error.what(), root + "/", "")), architecture));
  }
}

compiled_program load_or_compile(const program_text& program, const std::string& key,
                                 int architecture) {
  compiled_program made;
  const auto with_each = [&](const std::function<bool(const compiler&)>& attempt) -> bool {
    for (const int preference : {0, 1}) {
      const compiler* by =
          preference == 0 && program.is_library ? nullptr : compiler_at(preference);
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
  if (program.is_library)
    throw missing_compiler(
        "a `call` needs nvcc, which the target lacks; set CUDA_HOME in its `env`");
  throw missing_compiler("the target has neither NVRTC nor nvcc; set CUDA_HOME in its `env`");
}

}  // namespace

int usual_architecture() {
  const compiler* by = compiler_at(0) != nullptr ? compiler_at(0) : compiler_at(1);
  const int major = by != nullptr ? std::stoi(by->name().substr(by->name().find(' '))) : 0;
  if (major >= 12) return 90;
  return major == 11 ? 80 : 62;
}

const compiled_program& build_program(const program_text& program, int architecture) {
  static std::map<std::string, compiled_program> built;
  static std::map<std::string, std::exception_ptr> failed;
  const std::string key = key_of(program, architecture);
  if (failed.count(key) != 0) std::rethrow_exception(failed.at(key));
  try {
    if (built.count(key) == 0) built.emplace(key, load_or_compile(program, key, architecture));
  } catch (const std::runtime_error&) {
    failed.emplace(key, std::current_exception());
    throw;
  }
  return built.at(key);
}

}  // namespace sdk
}  // namespace gpusweep
