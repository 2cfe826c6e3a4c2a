#pragma once

#include <string>

#include "base/system/child_process.hpp"
#include "base/system/program.hpp"
#include "support/sandbox.hpp"

#define SKIP_WITHOUT_ROOT()                                                                      \
  SKIP_UNLESS(                                                                                   \
      run_program({"sh", "-c", "unshare --net true"}, std::chrono::seconds(10)).failure.empty(), \
      "the test's Slurm needs root and a network namespace")

namespace gpusweep::test {

// A script of tests/servers, running until this is destroyed. Its clients come first on the
// sandbox's PATH, and its files are in the sandbox's directory of the same name.
class server {
 public:
  server(sandbox& box, const std::string& name);
  ~server();
  server(const server&) = delete;
  server& operator=(const server&) = delete;

 private:
  child_process process_;
};

// Makes `directory` look as `deploy` leaves it for the CPU, but from the programs in the build,
// which spares a test a minute of compiling.
void copy_deployment(const fs::path& directory);

// YAML for a CPU target that has its own machine's lock, and logs to NAME.log.
std::string cpu_target(const sandbox& box, const std::string& name, const std::string& settings,
                       const std::string& variables = "");

}  // namespace gpusweep::test
