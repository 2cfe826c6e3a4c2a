#pragma once

#include <map>

#include "launcher/stopped_call.hpp"
#include "launcher/withheld_files.hpp"

namespace gpusweep {
namespace launcher {

// Changes a program's calls as withheld_files answers them. All throw std::system_error where the
// system doesn't allow that.
class withheld_calls {
 public:
  explicit withheld_calls(const std::string& list);

  // Gives whether the thread must stop again when the call has ended, for end_call().
  bool begin_call(const stopped_call& call);
  void end_call(pid_t thread);

  const withheld_files& files() const { return files_; }

 private:
  using answers = std::map<std::size_t, withheld_files::answer>;  // by the argument's place

  answers answers_to(const stopped_call& call);
  withheld_files::answer answer_to_opening(const stopped_call& call, const std::string& path);

  withheld_files files_;
  std::map<pid_t, call_arguments> changed_;  // as they were
};

}  // namespace launcher
}  // namespace gpusweep
