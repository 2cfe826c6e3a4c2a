#include "support/toolkit.hpp"

#include <fcntl.h>
#include <unistd.h>
#include <cstdio>
#include <memory>

#include "support/embed.hpp"
#include "support/failure.hpp"
#include "support/machine_fault.hpp"
#include "support/process.hpp"
#include "support/strings.hpp"
#include "support/system.hpp"

GPUSWEEP_EMBED(gpusweep_find_toolkit_text, "support/find_toolkit.sh");

namespace gpusweep {
namespace sdk {
namespace {

// The system's own libraries come last, so that CUDA_HOME decides.
std::vector<std::string> candidates(const std::string& file) {
  std::vector<std::string> all;
  for (const std::string& root : toolkit_roots()) {
    for (const char* folder : {"lib64", "lib", "extras/CUPTI/lib64"}) {
      for (const std::string& path : matching(root, concat(folder, '/', file, '*')))
        all.push_back(path);
    }
  }
  for (const char* version : {"", ".13", ".12", ".11.2", ".10.2"}) all.push_back(file + version);
  return all;
}

std::vector<std::string> run_search() {
  const char* const no_process = "no process can be started to look for the toolkit";
  int ends[2] = {-1, -1};
  if (pipe2(ends, O_CLOEXEC) != 0) throw machine_fault(no_process);
  const std::unique_ptr<FILE, int (*)(FILE*)> output(fdopen(ends[0], "r"), std::fclose);
  process_options options;
  options.command = {"/bin/sh", "-c", gpusweep_find_toolkit_text};
  options.descriptors[STDOUT_FILENO] = ends[1];
  pid_t shell = 0;
  const bool has_started = output && process_starter(options).spawn(shell) == 0;
  close(ends[1]);
  if (!has_started) throw machine_fault(no_process);
  std::vector<std::string> roots;
  char line[4096];
  while (std::fgets(line, sizeof(line), output.get()) != nullptr) roots.push_back(trimmed(line));
  wait_for_exit(shell);
  return roots;
}

}  // namespace

const std::vector<std::string>& toolkit_roots() {
  static const std::vector<std::string> roots = run_search();
  return roots;
}

toolkit_library::toolkit_library(const std::string& name, const char* override)
    : name_("lib" + name) {
  const auto load = [&](const std::string& path) {
    if (!is_loaded()) handle_ = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
  };
  const std::string chosen = environment_value(override);
  if (!chosen.empty()) {
    if (chosen != "none") load(chosen);
    return;
  }
  // Only the driver's libraries have a version 1, and a toolkit has mere stubs of those.
  load(name_ + ".so.1");
  if (is_loaded()) return;
  for (const std::string& path : candidates(name_ + ".so")) load(path);
}

std::string toolkit_library::path_of(const char* function) const {
  Dl_info place;
  return has(function) && dladdr(dlsym(handle_, function), &place) != 0 ? place.dli_fname : "";
}

const toolkit_library& driver_library() {
  static const toolkit_library loaded("cuda", "GPUSWEEP_DRIVER");
  return loaded;
}

}  // namespace sdk
}  // namespace gpusweep
