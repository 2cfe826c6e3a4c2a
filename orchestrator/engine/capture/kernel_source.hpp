#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace gpusweep {

// A way in which a captured kernel may be built again. Its paths are absolute.
struct kernel_source {
  std::filesystem::path file;
  std::filesystem::path build;  // the folder of compile_commands.json, or empty
  std::string object;           // that this build makes of the file, where it makes several
  std::vector<std::filesystem::path> include_dirs;
};

// Finds the sources of a program's kernels, in its build and around the current directory.
class source_finder {
 public:
  explicit source_finder(const std::filesystem::path& program);

  // The likeliest first.
  std::vector<kernel_source> sources_of(const std::string& entry);

 private:
  struct compiled_file {
    std::filesystem::path file;
    std::filesystem::path object;
    std::string output;  // as its command has it
  };

  void read_build(const std::filesystem::path& folder);
  const std::vector<std::filesystem::path>& files_of_project();

  std::filesystem::path root_;
  std::filesystem::path build_;
  std::vector<compiled_file> compiled_;
  std::optional<std::vector<std::filesystem::path>> files_;
};

}  // namespace gpusweep
