#include <set>
#include <sstream>

#include "sdk/jit/compiler.hpp"
#include "support/failure.hpp"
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

class nvcc : public compiler {
 public:
  nvcc(std::string path, std::string release)
      : path_(std::move(path)), release_(std::move(release)) {}

  std::string name() const override { return "nvcc " + release_; }

  compiled_program compile(const compile_job& job) const override {
    if (job.is_library) return link(job);
    write_file(job.main_file, concat(read_file(job.main_file), "__device__ void* ", marker,
                                     " = (void*)&", job.function, ";\n"));
    const std::string ptx = job.directory + "/program.ptx";
    const std::string cubin = job.directory + "/program.cubin";
    compiled_program made;
    const std::string target = "-arch=sm_" + job.architecture;
    made.warnings = run(job, {target, "-ptx", job.main_file, "-o", ptx});
    take_marker(read_file(ptx), made);
    write_file(ptx, made.ptx);
    made.warnings += run(job, {target, "-cubin", ptx, "-o", cubin});
    made.image = read_file(cubin);
    return made;
  }

 private:
  // Only what the entry reaches is linked, so a main() may call functions of other files. All else
  // is hidden, so two copies of the library share no static variable.
  compiled_program link(const compile_job& job) const {
    const std::string library = job.directory + "/program.so";
    std::vector<std::string> command = {
        concat("-gencode=arch=compute_", job.architecture, ",code=sm_", job.architecture),
        "-shared",
        "-O3",
        "-Xcompiler=-fPIC,-fvisibility=hidden,-ffunction-sections,-fdata-sections",
        "-Xlinker=--gc-sections,--no-undefined",
        job.main_file,
        "-o",
        library};
    std::vector<std::string> folders = library_folders();
    for (const std::string& each : job.options) {
      if (starts_with(each, "-L")) folders.push_back(each.substr(2));
    }
    for (const std::string& each : folders)
      command.insert(command.end(), {"-L" + each, "-Xlinker=-rpath=" + each});
    for (const std::string& each : library_folders())
      command.push_back(concat("-L", each, "/stubs"));
    for (const std::string& each : job.libraries) command.push_back("-l" + each);
    compiled_program made;
    try {
      made.warnings = run(job, command);
    } catch (const compile_error& error) {
      explain_link(job, error.what());
      throw;
    }
    made.image = read_file(library);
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

  // Gives what it printed.
  std::string run(const compile_job& job, std::vector<std::string> command) const {
    const std::vector<std::string> options = options_for(job, std::stoi(release_));
    command.insert(command.end(), options.begin(), options.end());
    command.insert(command.begin(), path_);
    const std::string log = job.directory + "/log";
    if (!run_program(command, log)) throw compile_error(read_file(log));
    return read_file(log);
  }

  std::string path_;
  std::string release_;
};

// From "Cuda compilation tools, release 10.2, V10.2.300". Empty if it doesn't run.
std::string release_of(const std::string& path) {
  const work_directory scratch;
  const std::string log = scratch.path() + "/log";
  if (!run_program({path, "--version"}, log)) return "";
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
