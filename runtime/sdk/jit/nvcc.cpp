#include <algorithm>
#include <set>
#include <sstream>

#include "sdk/jit/compiler.hpp"
#include "sdk/jit/nvcc_inputs.hpp"
#include "support/failure.hpp"
#include "support/machine_fault.hpp"
#include "support/process.hpp"
#include "support/strings.hpp"
#include "support/system.hpp"
#include "support/toolkit.hpp"

namespace gpusweep {
namespace sdk {
namespace {

// nvcc doesn't say what it calls a C++ function, but shows it in the PTX as this variable's value.
// Taking the address also instantiates a template.
const char* const marker = "gpusweep_entry_marker";

// Moves the marker's value to `entry`, and leaves the marker out.
void take_marker(const std::string& ptx, compiled_program& made) {
  std::istringstream lines(ptx);
  for (std::string line; std::getline(lines, line);) {
    const std::size_t equals = line.find('=');
    if (equals == std::string::npos || !contains(line, marker)) {
      (made.ptx += line) += '\n';
      continue;
    }
    const std::string value = line.substr(equals + 1, line.find(';') - equals - 1);
    made.entry = trimmed(replaced(replaced(value, "generic(", ""), ")", ""));
  }
  if (made.entry.empty() || !contains(made.ptx, ".entry " + made.entry))
    throw compile_error("error: the function is not __global__");
}

// nvcc tries its PTX out for no particular device, where -maxrregcount is said to be ignored.
std::string without_assembler(const std::string& log) {
  std::string kept;
  std::istringstream lines(log);
  for (std::string line; std::getline(lines, line);) {
    if (!starts_with(line, "ptxas")) (kept += line) += '\n';
  }
  return kept;
}

// nvcc hands what follows -Xcompiler and -Xlinker to a shell.
void add_for_nvcc(const compiler_option& option, std::vector<std::string>& to) {
  if (option.tool == option_tool::nvcc) {
    const std::string word = word_for(option);
    to.push_back(option.kind == option_kind::macro ? replaced(word, ",", "\\,") : word);
    return;
  }
  const std::string start = option.tool == option_tool::linker ? "-Xlinker=" : "-Xcompiler=";
  const bool needs_quotes = option.names_path() && contains(option.value, " ");
  if (!option.name.empty()) to.push_back(start + option.name);
  if (!option.value.empty())
    to.push_back(start + (needs_quotes ? concat('"', option.value, '"') : option.value));
}

// A kernel is one translation unit, and links no library.
bool is_only_for_linking(const compiler_option& option) {
  return option.is_for_linking() || option.tool == option_tool::linker ||
         option.kind == option_kind::library_name;
}

bool is_relocatable(const compile_job& job) {
  bool is = false;
  for (const compiler_option& each : job.options) {
    if (each.name == "-rdc" || each.name == "-dc") is = each.value != "false";
  }
  return is;
}

// The one that nvcc takes unless -ccbin names another.
std::string default_host_compiler() {
  for (const std::string& folder : folders_in_list(environment_value("PATH"))) {
    if (file_exists(folder + "/gcc")) return real_path(folder + "/gcc");
  }
  return "";
}

class nvcc : public compiler {
 public:
  nvcc(std::string path, std::string release)
      : path_(std::move(path)), release_(std::move(release)) {}

  std::string name() const override { return "nvcc " + release_; }

  // nvcc.profile adds to most of these variables.
  std::string identity() const override {
    std::string text = concat(name(), ' ', path_, ' ', default_host_compiler());
    for (const char* each : {"NVCC_CCBIN", "INCLUDES", "SYSTEM_INCLUDES", "LIBRARIES",
                             "CUDAFE_FLAGS", "PTXAS_FLAGS", "GCC_EXEC_PREFIX", "COMPILER_PATH"})
      text += '\t' + environment_value(each);
    return text;
  }

  compiled_program compile(const compile_job& job, build_inputs& read) const override {
    for (const std::string& each : {path_, default_host_compiler()}) {
      if (file_exists(each)) read.add_read(each);
    }
    for (const compiler_option& each : job.options) {
      if ((each.kind == option_kind::toolchain || each.kind == option_kind::linked_file) &&
          read.add_tried(each.value))
        read.add_read(each.value);
    }
    if (job.is_library) return link(job, read);
    write_file(job.main_file, concat(read_file(job.main_file), "__device__ void* ", marker,
                                     " = (void*)&", job.function, ";\n"));
    const std::string ptx = job.directory + "/program.ptx";
    const std::string cubin = job.directory + "/program.cubin";
    compiled_program made;
    const std::string target = "-arch=sm_" + job.architecture;
    made.warnings =
        without_assembler(run_on_source(job, {target, "-ptx", job.main_file, "-o", ptx}, read));
    take_marker(read_file(ptx), made);
    write_file(ptx, made.ptx);
    std::vector<std::string> assembling = {target, "-cubin", ptx, "-o", cubin};
    if (is_relocatable(job)) assembling.emplace_back("-dlink");
    made.warnings += run(job, assembling, nullptr);
    made.image = read_file(cubin);
    return made;
  }

  std::string assemble(const std::string& ptx) const override {
    const std::string mark = ".target sm_";
    const std::size_t start = ptx.find(mark) + mark.size();
    const std::string target = ptx.substr(start, ptx.find_first_of(", \n", start) - start);
    const work_directory scratch;
    const std::string path = scratch.path() + "/program.";
    write_file(path + "ptx", ptx);
    if (!run_program({path_, concat("-gencode=arch=compute_", target, ",code=sm_", target),
                      "-fatbin", path + "ptx", "-o", path + "fatbin"},
                     path + "log"))
      throw compile_error(read_file(path + "log"));
    return read_file(path + "fatbin");
  }

 private:
  // Only what the entry reaches is linked, so a main() may call functions of other files. All else
  // is hidden, so two copies of the library share no static variable. The old kind of run path
  // comes before LD_LIBRARY_PATH, so the libraries that are loaded are those that were linked.
  compiled_program link(const compile_job& job, build_inputs& read) const {
    const std::string library = job.directory + "/program.so";
    std::vector<std::string> command = {
        concat("-gencode=arch=compute_", job.architecture, ",code=sm_", job.architecture),
        "-shared",
        "-Xcompiler=-fPIC,-fvisibility=hidden,-ffunction-sections,-fdata-sections",
        "-Xlinker=--gc-sections,--no-undefined,--disable-new-dtags",
        "-Xcompiler=-D__cudaRegisterFatBinary=gpusweep_register_code",
        job.main_file,
        "-o",
        library};
    if (!has_option(job, "-O")) command.emplace_back("-O3");
    std::vector<std::string> folders;
    for (const std::string& each : library_folders()) {
      command.push_back("-L" + each);
      folders.push_back(each);
    }
    for (const compiler_option& each : job.options) {
      if (each.name == "-L") folders.push_back(each.value);
      if (each.name.empty() && is_shared_library(each.value))
        folders.push_back(directory_of(each.value));
    }
    for (const std::string& each : folders)
      add_for_nvcc({option_tool::linker, option_kind::library_folder, "-rpath", each}, command);
    compiled_program made;
    try {
      made.warnings = run_on_source(job, command, read);
    } catch (const compile_error& error) {
      if (!machine_fault_in(error.what()).empty()) throw;
      explain_link(job, error.what());
      throw;
    }
    made.image = read_file(library);
    // nvcc has kept it for the sake of the listings.
    for (const std::string& path : matching(job.directory, "*.ptx")) made.ptx = read_file(path);
    return made;
  }

  std::vector<std::string> library_folders() const {
    const std::string root = directory_of(directory_of(path_));
    return {root + "/lib64", root + "/lib"};
  }

  void explain_link(const compile_job& job, const std::string& log) const {
    std::set<std::string> known;
    for (const std::string& folder : library_folders()) {
      for (const std::string& path : matching(folder, "lib[cn]*.so"))
        known.insert(replaced(path.substr(folder.size() + 4), ".so", ""));
    }
    const std::string listed = "; the toolkit has " + joined({known.begin(), known.end()}, ", ");
    for (const std::string& each : job.libraries) {
      if (contains(log, concat("cannot find -l", each, ':')) ||
          contains(log, concat("cannot find -l", each, '\n')))
        throw compile_error(concat("error: there is no library ", each, listed));
    }
    const std::size_t missing = log.find("undefined reference to");
    if (missing == std::string::npos) return;
    throw compile_error(concat("error: ", log.substr(missing, log.find('\n', missing) - missing),
                               "; name its library in `libraries`", listed));
  }

  void add_options(const compile_job& job, std::vector<std::string>& to) const {
    for (compiler_option each : job.options) {
      if (!job.is_library && is_only_for_linking(each)) continue;
      if (each.name == "-dc") each.name = "-rdc=true";
      add_for_nvcc(each, to);
    }
    if (!has_option(job, "-std")) to.push_back(default_dialect(std::stoi(release_)));
    if (!job.is_library) return;
    for (const std::string& each : library_folders()) to.push_back(concat("-L", each, "/stubs"));
    for (const std::string& each : job.libraries) to.push_back("-l" + each);
  }

  // An experiment may name uint16_t, and a kernel FLT_MAX, with no header for it. These come only
  // then, since another source may declare such a name itself.
  std::string run_on_source(const compile_job& job, std::vector<std::string> action,
                            build_inputs& read) const {
    try {
      return run(job, action, &read);
    } catch (const compile_error& error) {
      const auto is_missed = [&](const char* ending) { return contains(error.what(), ending); };
      const auto endings = {"_t\"", "_MAX\"", "_MIN\"", "_EPSILON\""};
      if (std::none_of(endings.begin(), endings.end(), is_missed)) throw;
    }
    action.emplace_back("-include=cstdint,cfloat");
    return run(job, action, &read);
  }

  // Gives what it printed, which is in English so that it can be read here.
  std::string run(const compile_job& job, const std::vector<std::string>& action,
                  build_inputs* read) const {
    std::vector<std::string> command = {"env", "LC_ALL=C"};
    command.insert(command.end(), job.variables.begin(), job.variables.end());
    command.push_back(path_);
    command.insert(command.end(), action.begin(), action.end());
    add_options(job, command);
    if (read != nullptr) {
      for (const std::string& each : listing_options(job)) command.push_back(each);
    }
    const std::string path = job.directory + "/log";
    const bool has_succeeded = run_program(command, path);
    const std::string log = read_file(path);
    if (!has_succeeded) throw compile_error(without_listings(log));
    if (read != nullptr) add_nvcc_inputs(job, log, *read);
    return without_listings(log);
  }

  std::string path_;
  std::string release_;
};

// From "Cuda compilation tools, release 10.2, V10.2.300". Empty if it doesn't run.
std::string release_of(const std::string& path) {
  const work_directory scratch;
  const std::string log = scratch.path() + "/log";
  const machine_watch machine;
  if (!run_program({path, "--version"}, log)) {
    machine.check(file_exists(log) ? read_file(log) : "", scratch.path());
    return "";
  }
  std::istringstream words(read_file(log));
  std::string word;
  while (words >> word && word != "release") {
  }
  return words >> word ? replaced(word, ",", "") : "";
}

}  // namespace

std::unique_ptr<compiler> find_nvcc() {
  std::vector<std::string> paths = {environment_value("CUDACXX")};
  if (paths.front().empty()) {
    for (const std::string& root : toolkit_roots()) paths.push_back(root + "/bin/nvcc");
  }
  for (const std::string& path : paths) {
    const std::string release = path.empty() ? "" : release_of(path);
    if (!release.empty()) return std::unique_ptr<compiler>(new nvcc(path, release));
  }
  return nullptr;
}

}  // namespace sdk
}  // namespace gpusweep
