#include "support/process.hpp"

#include <fcntl.h>
#include <unistd.h>
#include <cerrno>
#include <csignal>

#include "support/catch.hpp"
#include "support/files.hpp"

namespace gpusweep::test {
namespace {

// What the command writes to its stdout, when it is started in either way.
std::string output_of(sdk::process_options options, bool is_forked) {
  const temporary_directory folder;
  const int file = open(folder.path("out").c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
  options.descriptors[STDOUT_FILENO] = file;
  const sdk::process_starter starter(options);
  const auto execute = [&] {
    starter.exec();
    return 127;
  };
  pid_t child = is_forked ? starter.fork(execute) : 0;
  if (!is_forked) REQUIRE(starter.spawn(child) == 0);
  close(file);
  sdk::wait_for_exit(child);
  return read(folder.path("out"));
}

TEST_CASE("a child inherits what its options don't set") {
  const bool is_forked = GENERATE(false, true);
  const bool is_set = GENERATE(false, true);
  CAPTURE(is_forked, is_set);
  const std::vector<std::string> variables = {"HUE=red"};
  sdk::process_options options;
  options.command = {"/bin/sh", "-c", R"sh(read -r _ _ _ _ group _ </proc/$$/stat
    echo "${HUE:-none} $((group == $$))"; kill -USR1 $$; echo survived)sh"};
  options.environment = is_set ? &variables : nullptr;
  options.has_own_group = is_set;
  options.has_default_signals = is_set;
  const auto handler = std::signal(SIGUSR1, SIG_IGN);
  CHECK(output_of(options, is_forked) == (is_set ? "red 1\n" : "none 0\nsurvived\n"));
  static_cast<void>(std::signal(SIGUSR1, handler));
}

TEST_CASE("a program is looked for on PATH only on request") {
  sdk::process_options options;
  options.command = {"echo", "found"};
  pid_t child = 0;
  CHECK(sdk::process_starter(options).spawn(child) == ENOENT);
  CHECK(output_of(options, true).empty());
  options.searches_path = true;
  CHECK(output_of(options, false) == "found\n");
  CHECK(output_of(options, true) == "found\n");
}

TEST_CASE("a program's log has both of its streams, and its failure is told") {
  const temporary_directory folder;
  CHECK(!sdk::run_program({"sh", "-c", "echo out; echo err >&2; exit 1"}, folder.path("log")));
  CHECK(read(folder.path("log")) == "out\nerr\n");
  CHECK(sdk::run_program({"true"}, folder.path("log")));
  CHECK(!sdk::run_program({"./absent"}, folder.path("log")));
}

}  // namespace
}  // namespace gpusweep::test
