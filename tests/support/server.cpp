#include "support/server.hpp"

#include <fmt/format.h>

#include "targets/bundle.hpp"

namespace gpusweep::test {

using namespace std::chrono_literals;

server::server(sandbox& box, const std::string& name)
    : process_({source_directory() / "tests/servers" / name, box.path(name)}) {
  if (process_.read_line(after(90s)).line != "ready") {
    throw std::runtime_error(name + " didn't start: " + process_.take_errors());
  }
  box.put_on_path(name + "/bin");
}

server::~server() {
  try {
    process_.close_input();
    process_.wait(after(20s));
  } catch (...) {  // NOLINT(bugprone-empty-catch): it is killed next
  }
}

void copy_deployment(const fs::path& directory) {
  const fs::path library = build_directory() / "lib/gpusweep";
  const fs::path root = directory / "cpu/lib";
  const bundle sources(library, plugins().all(), backend::cpu);
  for (const auto& [file, text] : sources.stamps()) write_whole(root / file, text);
  for (const char* program : {"gpusweep-agent", "gpusweep-launcher", "gpusweep-worker"})
    fs::create_symlink(library / program, root / program);
  for (const char* name : {"command", "compiling", "scripted", "throughput"}) {
    fs::create_symlink(plugins().named(name)->directory / "cpu.so",
                       root / "plugins" / name / "cpu.so");
  }
}

std::string cpu_target(const sandbox& box, const std::string& name, const std::string& settings,
                       const std::string& variables) {
  const fs::path locks = box.path("locks") / name;
  fs::create_directories(locks);
  return fmt::format(
      "  {}: {{backend: cpu, {}, env: {{GPUSWEEP_LOCK_DIR: {}, SCRIPTED_LOG: {}, {}}}}}\n",
      json_quote(name), settings, json_quote(locks.string()),
      json_quote(box.path(name + ".log").string()), variables);
}

}  // namespace gpusweep::test
