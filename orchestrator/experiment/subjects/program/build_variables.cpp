#include "experiment/subjects/program/build_variables.hpp"

#include <array>
#include <filesystem>

namespace gpusweep {
namespace {

bool is_setting_of_runtime(const std::string& variable) {
  constexpr std::array starts{"OMP_", "GOMP_", "KMP_", "MALLOC_", "CUDA_MPS_", "CUDA_DEVICE_"};
  constexpr std::array names{"CUDA_VISIBLE_DEVICES",
                             "CUDA_MODULE_LOADING",
                             "CUDA_LAUNCH_BLOCKING",
                             "CUBLAS_WORKSPACE_CONFIG",
                             "PYTORCH_CUDA_ALLOC_CONF",
                             "NCCL_ALGO",
                             "NCCL_PROTO",
                             "GOMAXPROCS",
                             "GLIBC_TUNABLES"};
  return variable.ends_with("_NUM_THREADS") || std::ranges::count(names, variable) > 0 ||
         std::ranges::any_of(starts, [&](const char* each) { return variable.starts_with(each); });
}

// A parameter may well be called after one of these.
bool steers_compilers(const std::string& variable) {
  constexpr std::array names{"CC",           "CXX",       "FC",          "NVCC",
                             "CUDACXX",      "CUDAARCHS", "CUDAHOSTCXX", "CPATH",
                             "LIBRARY_PATH", "LDLIBS",    "PATH"};
  return variable.ends_with("FLAGS") || variable.ends_with("_PATH") ||
         variable.ends_with("_HOME") || variable.ends_with("_ARCH_LIST") ||
         variable.starts_with("CMAKE_") || variable.starts_with("CARGO_") ||
         std::ranges::count(names, variable) > 0;
}

// pip runs setup.py without being told to.
bool is_script(const kernel_file& file) {
  constexpr std::array endings{".sh", ".bash", ".py", ".pl"};
  const std::filesystem::path path = file.path;
  return path.filename() != "setup.py" &&
         (file.bytes->starts_with("#!") ||
          std::ranges::count(endings, path.extension().string()) > 0);
}

// Such code may compute a variable's name, or take all variables.
bool reads_environment(std::string_view text) {
  constexpr std::array words{"environ",   "environb",   "Environ",      "ENVIRON",
                             "envp",      "getenv",     "Getenv",       "secure_getenv",
                             "LookupEnv", "expandvars", "BaseSettings", "env",
                             "ENV",       "printenv",   "envsubst",     "eval"};
  constexpr std::array indirections{"${!", "$($", "${$", "export -p", "declare -p"};
  if (text.starts_with("#!")) text.remove_prefix(std::min(text.find('\n'), text.size()));
  return std::ranges::any_of(words, [&](const char* each) { return has_word(text, each); }) ||
         std::ranges::any_of(indirections, [&](const char* each) {
           return text.find(each) != std::string_view::npos;
         });
}

// `run` names it, and neither `build` nor another file does.
bool is_script_of_run(const own_program& program, const kernel_file& file) {
  const std::filesystem::path path = file.path;
  const auto names_it = [&](const kernel_file& other) {
    return &other != &file && has_word(*other.bytes, path.stem().native());
  };
  return is_script(file) && has_word(text_of(program.run), path.filename().native()) &&
         !has_word(text_of(program.build), path.stem().native()) &&
         std::ranges::none_of(program.carried.files, names_it);
}

}  // namespace

std::string text_of(const own_program::command& command) {
  return join(transformed(command.arguments, &text_template::plain_text), " ");
}

bool has_word(std::string_view text, std::string_view word) {
  const auto is_part_of_name = [&](std::size_t at) {
    return at < text.size() && is_plain(text.substr(at, 1), "_");
  };
  for (auto at = text.find(word); at != std::string_view::npos; at = text.find(word, at + 1)) {
    if ((at == 0 || !is_part_of_name(at - 1)) && !is_part_of_name(at + word.size())) return true;
  }
  return false;
}

bool build_may_read(const own_program& program, const std::string& variable,
                    const text_template& value) {
  const std::string build = text_of(program.build);
  const bool is_setting = is_setting_of_runtime(variable);
  const bool steers_nproc = variable == "OMP_NUM_THREADS" || variable == "OMP_THREAD_LIMIT";
  const auto may_read = [&](std::string_view text) {
    return has_word(text, variable) || (steers_nproc && has_word(text, "nproc")) ||
           (!is_setting && reads_environment(text));
  };
  if (may_read(build)) return true;
  bool is_read_by_run = has_word(text_of(program.run), variable);
  for (const kernel_file& each : program.carried.files) {
    if (!may_read(*each.bytes)) continue;
    if (!is_script_of_run(program, each)) return true;
    is_read_by_run = is_read_by_run || has_word(*each.bytes, variable);
  }
  if (is_setting) return false;
  // One that is called like its parameter is the user's own, which no outside tool knows.
  const bool is_own = value.names().size() == 1 && fold(*value.names().begin()) == fold(variable) &&
                      !steers_compilers(variable);
  const bool builds_from_outside = (' ' + build).find(" /") != std::string::npos;
  return !is_own || !is_read_by_run || builds_from_outside;
}

}  // namespace gpusweep
