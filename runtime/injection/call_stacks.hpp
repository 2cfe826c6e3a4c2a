#pragma once

#include <cstdint>
#include <map>
#include <utility>
#include <vector>

namespace gpusweep {
namespace sdk {

struct stack_frame {
  std::uintptr_t resumes_at;
  std::uintptr_t function;  // where that starts
};

// Numbers the stacks from which a program calls. Unwinding one takes longer than a launch, so it is
// done once, and notes where each return address is kept. A later call from the same depth has that
// stack if those words are the same, since each of them fixes where the next one is.
class call_stacks {
 public:
  // The calling thread's, from 1, or 0 once there are too many. `called` tells apart the functions
  // that it calls. For a new one, `frames` gets the innermost first. One thread at a time.
  std::uint32_t current(std::uint32_t called, std::vector<stack_frame>& frames);

  // For when the same addresses may mean other code. No number is given twice.
  void forget();

  struct kept_word {
    const std::uintptr_t* at;
    std::uintptr_t value;
  };

 private:
  struct known_stack {
    std::vector<kept_word> words;
    std::uint32_t number;
  };

  std::map<std::pair<const void*, std::uint32_t>, std::vector<known_stack>> by_depth_;
  std::map<std::vector<std::uintptr_t>, std::uint32_t> numbers_;
  std::size_t known_ = 0;
  std::uint32_t last_number_ = 0;
};

}  // namespace sdk
}  // namespace gpusweep
