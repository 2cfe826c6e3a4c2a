// This process's part in the execution's what_if_report.
#pragma once

#include "protocol/what_if.hpp"

namespace gpusweep {
namespace what_if {

using protocol::call_group;
using protocol::change;

// If there is no file, one that asks for nothing.
protocol::what_if_report& report();

bool is_in_force(change which);

// Any process may add to a figure at the same time.
inline void add_to(std::uint64_t& figure, std::uint64_t amount = 1) {
  __atomic_fetch_add(&figure, amount, __ATOMIC_RELAXED);
}

// Waits for the work of every context that the program has used, before one of them may end.
void drain_contexts();

// Lasts as long as a call of the program's. The first one starts the working time.
class counted_call {
 public:
  explicit counted_call(call_group group);
  ~counted_call();
  counted_call(const counted_call&) = delete;
  counted_call& operator=(const counted_call&) = delete;

 private:
  call_group group_;
  std::uint64_t start_ns_ = 0;
};

}  // namespace what_if
}  // namespace gpusweep
