#pragma once

#include <functional>
#include <set>
#include <string>

#include "sdk/program/execution.hpp"
#include "sdk/program/file_log.hpp"

namespace gpusweep {
namespace sdk {

// After a private copy's path, the launcher's log of its build.
const char* const build_log_suffix = ".build-log";

// What a run's builds leave outside their private copies, as `pip install` does, where one build
// may replace what another's program uses. All that it knows is in files under the option
// `scratch`, since the workers of a run come and go.
class outside_products {
 public:
  outside_products(const program_job& job, const settings& options);

  // Beside other builds. That ends with the first that is found to write outside.
  bool may_build_ahead() const;

  // Runs the job's build, and notes what it writes. `lay_out` makes a fresh copy, and gives the
  // directory to start in. In the pass `reads`, it is the starter that must keep the build's log.
  execution build(const executor& starter, const std::function<std::string()>& lay_out) const;

  // Of a copy that has been built, or has failed to. Once a file that some build wrote has changed
  // since, the program is executed once, untimed, to learn whether it uses such a file.
  bool must_build_again(const executor& starter) const;

  // Throws std::runtime_error if such a file has changed while the program was measured.
  void require_own() const;

  bool is_in_copy_or_cache(const std::string& path) const;

 private:
  using path_set = std::set<std::string>;

  bool is_last_build() const;
  void note_build(const file_log& log, bool is_observed) const;
  path_set changed_since_build(bool only_content) const;
  std::string log_of_run() const;
  void observe_run(const executor& starter) const;

  const program_job* job_;
  const settings* options_;
  std::string scratch_;
  std::string root_;
};

}  // namespace sdk
}  // namespace gpusweep
