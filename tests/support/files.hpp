#pragma once

#include <filesystem>
#include <string>

#include "base/system/files.hpp"
#include "experiment/plugin_catalog.hpp"

namespace gpusweep::test {

namespace fs = std::filesystem;

// Relative to the test program, so that a build can be carried to a machine with a GPU.
fs::path build_directory();

// GPUSWEEP_SOURCE_DIR, else where the tests were built from.
fs::path source_directory();

// Other projects' data, which isn't ours to ship. It may be missing.
fs::path foreign_data(const std::string& name);

// Empty if there is no such file.
std::string read(const fs::path& file);

// The shipped plugins and the tests' own.
const plugin_catalog& plugins();

// Its name has a space, as a user's may.
class temporary_directory : public scratch_directory {
 public:
  temporary_directory() : scratch_directory("gpusweep test ") {}

  void write(const std::string& name, const std::string& text) const {
    write_whole(path(name), text);
  }

  // A shell script that can be run.
  void write_script(const std::string& name, const std::string& body) const {
    write(name, "#!/bin/sh\n" + body + "\n");
    fs::permissions(path(name), fs::perms::owner_all);
  }
};

}  // namespace gpusweep::test
