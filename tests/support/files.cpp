#include "support/files.hpp"

#include "base/error.hpp"
#include "base/system/host.hpp"

namespace gpusweep::test {

fs::path build_directory() {
  return fs::read_symlink("/proc/self/exe").parent_path().parent_path();
}

fs::path source_directory() {
  const std::string given = environment_variable("GPUSWEEP_SOURCE_DIR");
  return fs::absolute(given.empty() ? GPUSWEEP_SOURCE_DIR : given);
}

fs::path foreign_data(const std::string& name) {
  return source_directory() / "../shared/data" / name;
}

std::string read(const fs::path& file) {
  try {
    return read_whole(file);
  } catch (const environment_error&) {
    return "";
  }
}

const plugin_catalog& plugins() {
  static const plugin_catalog all(
      {build_directory() / "lib/gpusweep/plugins", build_directory() / "tests/plugins"});
  return all;
}

}  // namespace gpusweep::test
