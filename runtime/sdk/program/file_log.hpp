#pragma once

#include <set>
#include <string>

#include "program_spec/program_job.hpp"
#include "sdk/program/execution.hpp"

namespace gpusweep {
namespace sdk {

// What the launcher has noted of an execution that it observed.
struct file_log {
  // Empty if there is no such file.
  explicit file_log(const std::string& path);

  std::set<std::string> read;
  std::set<std::string> found;    // read before it was written, if it ever was
  std::set<std::string> touched;  // given a new date, with the contents that it had before
  std::set<std::string> written;
  std::set<std::string> appended;
  std::set<std::string> tested;
  std::set<std::string> listed;

  std::set<std::string> remade;  // a withheld file that it has tried to make

  // Programs and scripts. After one that has failed come a newline and its arguments.
  std::set<std::string> succeeded;
  std::set<std::string> failed;

  // The programs such as `docker` that it has started, whose work is done where it can't be
  // followed.
  std::set<std::string> clients;

  // The addresses that other programs have turned to, less the machine's own services.
  std::set<std::string> servers;
};

// A program that is followed doesn't get them.
bool needs_privileges(const std::string& path);

// Whether an execution may have failed, or done less, because it was followed.
bool may_be_hindered(const execution& done, const file_log& log);

// One whose launcher follows the program, and logs only what that writes and executes.
executor noting_writes(const executor& starter, const std::string& log_path);

// LeakSanitizer ends a program that is traced.
void turn_leak_check_off(program_job::command& command);

}  // namespace sdk
}  // namespace gpusweep
