#pragma once

#include <set>
#include <string>

#include "program_spec/program_job.hpp"

namespace gpusweep {
namespace sdk {

// What the launcher has noted of an execution that it observed.
struct file_log {
  // Empty if there is no such file.
  explicit file_log(const std::string& path);

  std::set<std::string> read;
  std::set<std::string> written;
  std::set<std::string> appended;
};

// LeakSanitizer ends a program that is traced.
void turn_leak_check_off(program_job::command& command);

}  // namespace sdk
}  // namespace gpusweep
