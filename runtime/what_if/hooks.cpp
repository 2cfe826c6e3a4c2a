#include "what_if/hooks.hpp"

#include <unistd.h>
#include <cstdlib>

#include "what_if/managed.hpp"
#include "what_if/pinning.hpp"
#include "what_if/report.hpp"

namespace gpusweep {
namespace what_if {
namespace {

// Managed memory is the device's, also where `zero_copy` has put it on the host.
memory_type memory_type_of(const piece& end) {
  return end.start == 0 || is_mapped_instead(end.start) ? memory_type::device
                                                        : memory_type_at(end.start);
}

template <class End>
address start_of(const End& end, std::size_t offset) {
  if (end.type == memory_type::array) return 0;
  return (end.type == memory_type::host ? end.host : end.device) + offset;
}

// A program may exit with its managed buffers still there.
void collect_results_at_exit() {
  if (report().checks == 0) return;
  static const pid_t process = getpid();
  static const int registered = std::atexit([] {
    if (getpid() == process) count_all_managed(true);
  });
  static_cast<void>(registered);
}

// What a copy between the host and the device does on the host.
struct host_end {
  piece used;
  bool is_written;
  bool is_pageable;
};

// It is empty for any other copy.
host_end host_end_of(const transfer& asked) {
  const memory_type from = memory_type_of(asked.from);
  const memory_type to = memory_type_of(asked.to);
  if ((from == memory_type::device) == (to == memory_type::device)) return {};
  const bool is_back = from == memory_type::device;
  return {is_back ? asked.to : asked.from, is_back, (is_back ? to : from) == memory_type::unknown};
}

void count_copied(const host_end& end, const handle* stream) {
  if (stream != nullptr && (!end.is_pageable || is_capturing(*stream))) {
    add_result_after(*stream, end.used);
    return;
  }
  // The driver has staged it, and the program may free it at once.
  if (stream != nullptr) GPUSWEEP_DRIVER(cuStreamSynchronize)(*stream);
  add_result(end.used);
}

// A copy that is given no stream returns once it is done.
result make_copy(const transfer& asked, const handle* stream, asked_call call) {
  const bool pins = is_in_force(change::pinned_copies);
  const bool looks = pins || report().checks != 0 || report().counts_calls != 0;
  host_end end = looks ? host_end_of(asked) : host_end{};
  const std::size_t bytes = end.used.extent();
  const counted_call counted(end.is_pageable && bytes >= least_pinned_bytes
                                 ? call_group::pageable_copies
                                 : call_group::other_copies);
  if (pins && bytes > 0 && (stream == nullptr || !is_capturing(*stream)) &&
      pin(end.used.start, bytes, end.is_pageable)) {
    end.is_pageable = false;
    add_to(report().applied);
  }
  const result answer = call();
  if (answer == success && end.is_written && report().checks != 0) count_copied(end, stream);
  return answer;
}

}  // namespace

transfer transfer_of(address to, address from, std::size_t bytes) {
  return {row_at(from, bytes), row_at(to, bytes)};
}

transfer transfer_of(const plane_copy* given) {
  if (given == nullptr) return {};
  const auto piece_at = [&](const plane_end& end) -> piece {
    return {start_of(end, end.y * end.pitch + end.x), given->width, given->rows, end.pitch, 1, 0};
  };
  return {piece_at(given->from), piece_at(given->to)};
}

transfer transfer_of(const volume_copy* given) {
  if (given == nullptr) return {};
  const auto piece_at = [&](const volume_end& end) -> piece {
    return {start_of(end, (end.z * end.rows + end.y) * end.pitch + end.x),
            given->width,
            given->rows,
            end.pitch,
            given->slices,
            end.rows * end.pitch};
  };
  return {piece_at(given->from), piece_at(given->to)};
}

result on_new_stream(unsigned& flags, asked_call call) {
  const unsigned non_blocking = 1;
  if ((flags & non_blocking) != 0) return call();
  const counted_call counted(call_group::blocking_streams);
  if (!is_in_force(change::non_blocking_streams)) return call();
  flags |= non_blocking;
  add_to(report().applied);
  return call();
}

result on_copy(const transfer& asked, asked_call call) {
  const result answer = make_copy(asked, nullptr, call);
  note_wait();
  return answer;
}

result on_copy_in(handle stream, const transfer& asked, asked_call call) {
  return make_copy(asked, &stream, call);
}

result on_launch(handle function, void** arguments, handle stream, asked_call call) {
  const counted_call counted(call_group::launches);
  if (is_in_force(change::prefetched)) prefetch_arguments(function, arguments, stream);
  return call();
}

result on_wait(asked_call call) {
  const counted_call counted(call_group::waits);
  const result answer = call();
  note_wait();
  return answer;
}

result on_allocation(const allocation& wanted, address* made, std::size_t* pitch, asked_call call) {
  const bool is_managed = wanted.source == memory_source::managed;
  const counted_call counted(is_managed ? call_group::managed_allocations
                                        : call_group::allocations);
  if (made == nullptr) return call();
  const bool is_mapped =
      is_managed && is_in_force(change::zero_copy) && allocate_mapped(made, wanted.width);
  result answer = success;
  if (is_in_force(change::pooled_allocations)) {
    answer = allocate_from_pool(wanted, made, pitch, call);
  } else if (!is_mapped) {
    answer = call();
  }
  if (answer != success || !is_managed) return answer;
  collect_results_at_exit();
  add_managed(*made, wanted.width, is_mapped);
  return answer;
}

result on_free(address freed, asked_call call) {
  const counted_call counted(call_group::allocations);
  if (end_managed(freed)) return GPUSWEEP_DRIVER(cuMemFreeHost)(freed);
  return is_in_force(change::pooled_allocations) && return_to_pool(freed) ? success : call();
}

result on_host_registration(address start, std::size_t bytes, asked_call call) {
  const counted_call counted(call_group::allocations);
  unpin(start, bytes);
  return call();
}

result on_managed_hint(address within, asked_call call) {
  return is_mapped_instead(within) ? success : call();
}

result on_context_end(asked_call call) {
  drain_contexts();
  count_all_managed(false);
  empty_pool();
  unpin(0, ~std::size_t(0));
  const result answer = call();
  forget_lost_managed();
  return answer;
}

}  // namespace what_if
}  // namespace gpusweep
