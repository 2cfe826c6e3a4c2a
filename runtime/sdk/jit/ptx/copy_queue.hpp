#pragma once

#include <string>

#include "sdk/jit/ptx/copy_forms.hpp"

namespace gpusweep {
namespace sdk {

// Writes the PTX of one thread's queue of asynchronous copies. It lies in local memory, from the
// address in `gpusweep_state` plus an offset. A full queue gives up its oldest copy, and about
// every other warp has no room at all, and copies at once. A '#' in a text stands for a number that
// makes its labels unique.
class copy_queue {
 public:
  // `family` is what its instructions to commit and to wait start with. `slots` is a power of two.
  copy_queue(std::string family, unsigned slots, unsigned most_operands, unsigned offset);

  void admit(const std::string& copy) { forms_.admit(copy); }
  bool is_used() const { return !forms_.is_empty(); }
  unsigned end() const;

  std::string start_text() const;
  std::string queueing_text(const std::string& copy) const;
  std::string commit_text() const;

  // Makes the queued copies of all but that many of the committed groups, and waits for them.
  std::string wait_text(const std::string& pending_groups) const;

 private:
  std::string in_scope(const std::string& code) const;
  std::string slot_text(const char* index) const;
  std::string oldest_copy_text() const;

  std::string family_;
  unsigned slots_;
  unsigned offset_;
  copy_forms forms_;
};

}  // namespace sdk
}  // namespace gpusweep
