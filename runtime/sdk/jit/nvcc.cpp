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
    write_file(job.main_file, concat(read_file(job.main_file), "__device__ void* ", marker,
                                     " = (void*)&", job.function, ";\n"));
    const std::string ptx = job.directory + "/program.ptx";
    const std::string cubin = job.directory + "/program.cubin";
    compiled_program made;
    run(job, {"-ptx", job.main_file, "-o", ptx});
    take_marker(read_file(ptx), made);
    write_file(ptx, made.ptx);
    run(job, {"-cubin", ptx, "-o", cubin});
    made.image = read_file(cubin);
    return made;
  }

 private:
  void run(const compile_job& job, std::vector<std::string> command) const {
    command.insert(command.begin(), {path_, concat("-arch=sm_", job.architecture)});
    for (const std::string& each : options_for(job, std::stoi(release_))) command.push_back(each);
    const std::string log = job.directory + "/log";
    if (!run_program(command, log)) throw compile_error(read_file(log));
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
