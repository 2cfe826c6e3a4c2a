#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "base/system/child_process.hpp"
#include "base/system/program.hpp"
#include "model/target.hpp"

namespace gpusweep {

// Tells the user something that is no error.
using notifier = std::function<void(const std::string&)>;

// One word for a POSIX shell, whatever it holds.
std::string shell_quote(std::string_view word);

// Runs `script` in a shell on the target, with the target's variables and `arguments` as $1 and on.
// Only the script is ever read as shell code.
// On Slurm it is one job, which is cancelled if this is destroyed early.
class target_process {
 public:
  target_process(const target& where, const std::string& script,
                 const std::vector<std::string>& arguments);
  ~target_process();

  child_process* operator->() { return &process_; }

  // Once its output has closed: what ssh or srun had to say, and what to do about it.
  std::string describe_end();

 private:
  const target* target_;
  std::string job_name_;
  child_process process_;
};

}  // namespace gpusweep
