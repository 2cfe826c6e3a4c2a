#include "support/files.hpp"

#include <fstream>
#include <sstream>

#include "model/host.hpp"
#include "model/uuid.hpp"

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
  std::ostringstream text;
  text << std::ifstream(file, std::ios::binary).rdbuf();
  return text.str();
}

const plugin_catalog& plugins() {
  static const plugin_catalog all(
      {build_directory() / "lib/gpusweep/plugins", build_directory() / "tests/plugins"});
  return all;
}

temporary_directory::temporary_directory()
    : root_(fs::temp_directory_path() / ("gpusweep test " + random_uuid())) {
  fs::create_directories(root_);
}

temporary_directory::~temporary_directory() {
  std::error_code ignored;
  fs::remove_all(root_, ignored);
}

void temporary_directory::write(const std::string& name, const std::string& text) const {
  fs::create_directories(path(name).parent_path());
  std::ofstream(path(name), std::ios::binary) << text;
}

}  // namespace gpusweep::test
