#include "what_if/report.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>
#include <array>
#include <cstdlib>

#include "support/monotonic_clock.hpp"
#include "what_if/driver.hpp"

namespace gpusweep {
namespace what_if {
namespace {

std::uint64_t clock_ns() {
  return static_cast<std::uint64_t>(sdk::monotonic_ns());
}

protocol::what_if_report* mapped_report() {
  // NOLINTNEXTLINE(concurrency-mt-unsafe): as the driver reads its own
  const char* const path = std::getenv(protocol::what_if_variable);
  const int file = path != nullptr ? open(path, O_RDWR | O_CLOEXEC) : -1;
  if (file < 0) return &lasting<protocol::what_if_report>();
  void* const mapped =
      mmap(nullptr, sizeof(protocol::what_if_report), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
  close(file);
  return mapped != MAP_FAILED ? static_cast<protocol::what_if_report*>(mapped)
                              : &lasting<protocol::what_if_report>();
}

// More than a machine has GPUs.
struct used_contexts {
  std::array<std::atomic<handle>, 32> all;
};

void note_context() {
  const handle context = current_context();
  for (std::atomic<handle>& each : lasting<used_contexts>().all) {
    handle known = each.load(std::memory_order_relaxed);
    if (known == context || (known == 0 && each.compare_exchange_strong(known, context))) return;
  }
}

bool begin_working() {
  static const pid_t process = getpid();
  std::uint64_t never = 0;
  __atomic_compare_exchange_n(&report().first_ns, &never, clock_ns(), false, __ATOMIC_RELAXED,
                              __ATOMIC_RELAXED);
  add_to(report().working);
  // Handlers run in reverse, so this comes before the runtime ends its context.
  return std::atexit([] {
           if (getpid() != process) return;
           drain_contexts();  // a change may have taken away the program's last wait
           __atomic_store_n(&report().last_ns, clock_ns(), __ATOMIC_RELAXED);
           __atomic_fetch_sub(&report().working, 1, __ATOMIC_RELAXED);
         }) == 0;
}

}  // namespace

protocol::what_if_report& report() {
  static protocol::what_if_report* const shared = mapped_report();
  return *shared;
}

bool is_in_force(change which) {
  return report().changed == static_cast<std::uint64_t>(which);
}

void drain_contexts() {
  for (std::atomic<handle>& each : lasting<used_contexts>().all) {
    const handle context = each.exchange(0);
    if (context != 0) context_scope(context).drain();
  }
}

counted_call::counted_call(call_group group) : group_(group) {
  static const bool has_begun = begin_working();
  static_cast<void>(has_begun);
  note_context();
  if (report().counts_calls != 0) start_ns_ = clock_ns();
}

counted_call::~counted_call() {
  if (start_ns_ == 0) return;
  add_to(report().calls[static_cast<std::size_t>(group_)]);
  add_to(report().calls_ns[static_cast<std::size_t>(group_)], clock_ns() - start_ns_);
}

}  // namespace what_if
}  // namespace gpusweep
