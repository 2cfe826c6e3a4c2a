#pragma once

#include <filesystem>
#include <string>

#include "experiment/plugin_catalog.hpp"

namespace gpusweep::test {

namespace fs = std::filesystem;

// Relative to the test program, so that a build can be carried to a machine with a GPU.
fs::path build_directory();

// GPUSWEEP_SOURCE_DIR, else where the tests were built from.
fs::path source_directory();

// Other projects' data, which isn't ours to ship. It may be missing.
fs::path foreign_data(const std::string& name);

std::string read(const fs::path& file);

// The shipped plugins and the tests' own.
const plugin_catalog& plugins();

class temporary_directory {
 public:
  temporary_directory();
  ~temporary_directory();
  temporary_directory(const temporary_directory&) = delete;
  temporary_directory& operator=(const temporary_directory&) = delete;

  [[nodiscard]] fs::path path(const std::string& name = "") const { return root_ / name; }
  void write(const std::string& name, const std::string& text) const;

 private:
  fs::path root_;
};

}  // namespace gpusweep::test
