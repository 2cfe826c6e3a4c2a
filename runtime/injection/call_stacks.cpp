#include "injection/call_stacks.hpp"

#include <unwind.h>

namespace gpusweep {
namespace sdk {
namespace {

const std::size_t most_frames = 40;
const std::size_t most_stacks = 20000;
const std::size_t most_known = 100000;  // each thread has its own
const std::size_t most_known_at_one_depth = 256;

struct unwinding {
  std::uintptr_t frame_start;  // of the frame that the next one has called
  std::vector<stack_frame> frames;
  std::vector<call_stacks::kept_word> words;
  bool has_all_words;
};

// x86-64 keeps it at the top of the frame. On aarch64 it may be anywhere, and signed in its high
// bits. Each word that reads like it is kept, so the true one is among them.
__attribute__((no_sanitize_address)) bool find_return_address(std::uintptr_t resumes_at,
                                                              std::uintptr_t from,
                                                              std::uintptr_t to, unwinding& state) {
  const std::size_t known = state.words.size();
#ifdef __x86_64__
  from = to - sizeof(to);
#elif !defined(__aarch64__)
  from = to;
#endif
  const std::uintptr_t largest_frame = 1U << 20U;
  const auto address_bits = static_cast<std::uintptr_t>(0xFFFFFFFFFFFFU);
  for (std::uintptr_t at = from; at < to && to - from <= largest_frame; at += sizeof(at)) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr): the unwinder gives numbers
    const auto* const word = reinterpret_cast<const std::uintptr_t*>(at);
    if ((*word & address_bits) == resumes_at) state.words.push_back({word, *word});
  }
  return state.words.size() > known;
}

_Unwind_Reason_Code add_frame(_Unwind_Context* context, void* given) {
  unwinding& state = *static_cast<unwinding*>(given);
  const std::uintptr_t resumes_at = _Unwind_GetIP(context);
  const std::uintptr_t frame_end = _Unwind_GetCFA(context);
  if (resumes_at == 0) return _URC_END_OF_STACK;
  if (frame_end <= state.frame_start) return _URC_NO_REASON;  // one of our own
  state.frames.push_back({resumes_at, _Unwind_GetRegionStart(context)});
  if (!find_return_address(resumes_at, state.frame_start, frame_end, state))
    state.has_all_words = false;
  state.frame_start = frame_end;
  return state.frames.size() < most_frames ? _URC_NO_REASON : _URC_END_OF_STACK;
}

// From the innermost outwards, so it reads nothing beyond a frame that differs.
__attribute__((no_sanitize_address)) bool still_hold(
    const std::vector<call_stacks::kept_word>& words) {
  // NOLINTNEXTLINE(readability-use-anyofallof): a lambda would lose the attribute
  for (const call_stacks::kept_word& each : words) {
    if (*each.at != each.value) return false;
  }
  return true;
}

}  // namespace

__attribute__((noinline)) std::uint32_t call_stacks::current(std::uint32_t called,
                                                             std::vector<stack_frame>& frames) {
  const void* const depth = __builtin_frame_address(0);
  const auto same_depth = by_depth_.find({depth, called});
  if (same_depth != by_depth_.end()) {
    for (const known_stack& each : same_depth->second) {
      if (still_hold(each.words)) return each.number;
    }
    if (same_depth->second.size() == most_known_at_one_depth) return 0;
  }
  if (last_number_ == most_stacks || known_ == most_known) return 0;

  unwinding state = {reinterpret_cast<std::uintptr_t>(depth), {}, {}, true};
  _Unwind_Backtrace(add_frame, &state);
  std::vector<std::uintptr_t> key = {called};
  for (const stack_frame& each : state.frames) key.push_back(each.resumes_at);
  std::uint32_t& number = numbers_[key];
  if (number == 0) {
    number = ++last_number_;
    frames = state.frames;
  }
  if (state.has_all_words) {
    by_depth_[{depth, called}].push_back({state.words, number});
    ++known_;
  }
  return number;
}

void call_stacks::forget() {
  by_depth_.clear();
  numbers_.clear();
  known_ = 0;
}

}  // namespace sdk
}  // namespace gpusweep
