#pragma once

#include <sys/types.h>
#include <cstdint>
#include <string>

#include "launcher/opened_files.hpp"

namespace gpusweep {
namespace launcher {

// Makes a followed program find some files missing, to see whether it then tries to make one. A
// program in that state may do anything, so it reaches no network, and changes no file outside its
// copy that it doesn't usually write. What it creates there is removed afterwards.
class withheld_files {
 public:
  enum class act : std::uint8_t { looking, listing, writing, making_folder, removing };

  // Lets the call through. Any other answer is the call's result, as the kernel would give it.
  static const long permitted = 1;

  // `list` is as protocol/launcher.hpp says of `launcher_withheld`.
  explicit withheld_files(const std::string& list);

  long answer(act what, const std::string& path, path_set& opened);

  // There is no need to go on then.
  bool has_tried_to_make() const { return has_tried_to_make_; }

  // Call it when all of the program's processes have ended.
  void finish(path_set& opened) const;

 private:
  long answer_for_hidden(act what, const std::string& path, path_set& opened);
  bool is_own(const std::string& path) const;

  path_set hidden_;
  path_set writable_;
  path_set created_;
  std::string last_sought_;
  bool has_tried_to_make_ = false;
};

// The thread is stopped at a call, which then gives that result without being made. Throws
// std::system_error if it can't.
void skip_call(pid_t thread, long result);

}  // namespace launcher
}  // namespace gpusweep
