#pragma once

#include <string>

#include "protocol/what_if.hpp"
#include "sdk/api/recorder.hpp"
#include "sdk/program/execution.hpp"

namespace gpusweep {
namespace sdk {

// The file through which an execution and gpusweep-what_if.so talk. runtime/what_if is the other
// half.
class what_if_file {
 public:
  explicit what_if_file(const settings& options);

  // Only this command's processes get the library.
  void attach_to(program_job::command& command) const;

  // Before each execution.
  void ask(const protocol::what_if_report& asked) const;

  protocol::what_if_report read() const;
  const std::string& path() const { return path_; }

 private:
  std::string path_;
};

// A cell's `what_if`. For `as_written`, and for a plugin without that parameter, it does nothing,
// unless the working time is wanted.
class changed_habit {
 public:
  explicit changed_habit(const cell& cell);

  void impose_on(program_job::command& command) const;

  // In a cell's first round, this executes the program with the change, between two executions
  // without, all untimed. Throws `unsupported` if the change never applies, and wrong_result if it
  // alters the results. If that can't be told, the cell is unverified.
  void check_results(const program_job& job, const std::string& directory, const executor& starter,
                     const recorder& out) const;

  void begin_execution() const;

  // Likewise, for one whose report is to have a tally of its calls.
  void count_calls_of(program_job::command& command) const;

  // Throws wrong_result, since the program as it is written has succeeded.
  void blame_for_failure(const program_job::command& command, const execution& done) const;

  // Of the last execution.
  void tell_working_time(const recorder& out) const;

 private:
  bool is_changed() const { return change_ != protocol::change::as_written; }
  bool is_loaded() const { return is_changed() || options_->has(protocol::working_time_option); }
  std::string name() const { return name_of_change(change_); }
  std::string doubt_about(const program_job& job, const std::string& directory,
                          const executor& starter) const;

  const settings* options_;
  protocol::change change_ = protocol::change::as_written;
};

}  // namespace sdk
}  // namespace gpusweep
