#include "sdk/jit/build.hpp"

#include <exception>
#include <map>

#include "sdk/jit/build_layout.hpp"
#include "sdk/jit/compiler_log.hpp"
#include "sdk/jit/device_headers.hpp"
#include "sdk/jit/program_cache.hpp"
#include "support/compiling.hpp"
#include "support/failure.hpp"
#include "support/machine_fault.hpp"
#include "support/strings.hpp"
#include "support/system.hpp"

namespace gpusweep {
namespace sdk {
namespace {

const std::string& chosen_compiler() {
  static const std::string chosen = environment_value("GPUSWEEP_COMPILER");
  if (!chosen.empty() && chosen != "nvrtc" && chosen != "nvcc")
    throw std::runtime_error(concat("GPUSWEEP_COMPILER is ", chosen, "; use nvrtc or nvcc"));
  return chosen;
}

// These are null where it is missing or not allowed.
const compiler* allowed_nvcc() {
  static const std::unique_ptr<compiler> one = chosen_compiler() != "nvrtc" ? find_nvcc() : nullptr;
  return one.get();
}

const compiler* allowed_nvrtc() {
  static const std::unique_ptr<compiler> one = chosen_compiler() != "nvcc" ? find_nvrtc() : nullptr;
  return one.get();
}

// NVRTC is quicker, but it never stands in for an nvcc that is there. It addresses shared memory in
// another way, and has other macros, integer types and overloads, so its kernel is not the user's.
const compiler* compiler_of_kernels() {
  return allowed_nvcc() != nullptr ? allowed_nvcc() : allowed_nvrtc();
}

std::string key_of(const program_text& program, int architecture) {
  std::string key = concat(architecture, '\n', program.function, '\n',
                           joined(program.options, "\t"), '\n', joined(program.include_dirs, "\t"),
                           '\n', joined(program.libraries, "\t"), '\n', program.main);
  for (const file_definition& each : program.files)
    key += concat(each.digest, ' ', each.path, '\n');
  for (const carried_path& each : program.carried)
    key += concat(each.written, '\t', each.path, '\t', each.is_of_environment, '\n');
  return key;
}

// With the options as the compiler gets them, and so with what options files and variables add.
std::string disk_key(const compiler& by, const program_text& program, int architecture) {
  const compile_job job = plan_job(program, architecture, "/scratch");
  std::string key = concat(by.identity(), '\n', job.architecture, '\n', joined(job.variables, "\t"),
                           '\n', key_of(program, architecture));
  for (const compiler_option& each : job.options)
    key += concat(static_cast<int>(each.tool), each.name, ' ', each.value, '\n');
  for (const auto& each : device_headers()) key += each.second;
  return key + '\n';
}

compiled_program compile_with(const compiler& by, const program_text& program, int architecture) {
  const compiling meanwhile;
  const machine_watch machine;
  const work_directory scratch;
  const std::string key = disk_key(by, program, architecture);
  const compile_job job = plan_job(program, architecture, scratch.path());
  write_sources(program, job);
  const auto as_written = [&](const std::string& log) {
    return replaced(replaced(log, job.sources + "/./", ""), job.sources + '/', "");
  };
  try {
    build_inputs read(job.own_folders);
    compiled_program made = by.compile(job, read);
    made.warnings = warnings_in(as_written(made.warnings));
    store_program(key, made, read);
    return made;
  } catch (const compile_error& error) {
    machine.check(error.what(), scratch.path());
    throw compile_error(with_cause(errors_in(as_written(error.what())), architecture));
  }
}

// For a kernel that nvcc has refused.
std::string advice_on_nvrtc(const program_text& program, int architecture) {
  if (program.is_library || allowed_nvrtc() == nullptr) return "";
  try {
    compile_with(*allowed_nvrtc(), program, architecture);
  } catch (const std::runtime_error&) {
    return "";
  }
  return "; NVRTC builds it, and `GPUSWEEP_COMPILER: nvrtc` in the target's `env` takes that";
}

compiled_program load_or_compile(const program_text& program, int architecture) {
  const compiler* by = program.is_library ? allowed_nvcc() : compiler_of_kernels();
  if (by == nullptr) {
    // The search for a compiler fails too on a machine that is short of something.
    require_resources(cache_directory());
    if (program.is_library)
      throw missing_compiler(
          "a `call` needs nvcc, which the target lacks; set CUDA_HOME in its `env`");
    throw missing_compiler("the target has neither NVRTC nor nvcc; set CUDA_HOME in its `env`");
  }
  const bool is_nvcc = by == allowed_nvcc();
  compiled_program made;
  try {
    if (!load_program(disk_key(*by, program, architecture), made))
      made = compile_with(*by, program, architecture);
  } catch (const compile_error& error) {
    throw compile_error(concat(error.what(), " (", by->name(), ')',
                               is_nvcc ? advice_on_nvrtc(program, architecture) : ""));
  }
  made.compiler = by->name();
  if (!is_nvcc && chosen_compiler().empty())
    made.warnings += "warning: the target has no nvcc, whose code may differ from NVRTC's\n";
  return made;
}

}  // namespace

int usual_architecture() {
  const compiler* by = compiler_of_kernels();
  const int major = by != nullptr ? std::stoi(by->name().substr(by->name().find(' '))) : 0;
  if (major >= 12) return 90;
  return major == 11 ? 80 : 62;
}

std::string assembled(const std::string& ptx) {
  if (allowed_nvcc() == nullptr) throw missing_compiler("the target has no nvcc");
  const std::string key = concat(allowed_nvcc()->identity(), '\n', ptx, '\n');
  compiled_program made;
  if (load_program(key, made)) return made.image;
  const compiling meanwhile;
  made = {"", "", allowed_nvcc()->assemble(ptx), "", "", ""};
  store_program(key, made, build_inputs(std::vector<std::string>()));
  return made.image;
}

const compiled_program& build_program(const program_text& program, int architecture) {
  static std::map<std::string, compiled_program> built;
  static std::map<std::string, std::exception_ptr> failed;
  const std::string key = key_of(program, architecture);
  if (failed.count(key) != 0) std::rethrow_exception(failed.at(key));
  try {
    if (built.count(key) == 0) built.emplace(key, load_or_compile(program, architecture));
  } catch (const std::runtime_error&) {
    failed.emplace(key, std::current_exception());
    throw;
  }
  return built.at(key);
}

}  // namespace sdk
}  // namespace gpusweep
