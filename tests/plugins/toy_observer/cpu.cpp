#include <sys/mman.h>
#include <sys/resource.h>

#include "sdk/observer.hpp"
#include "sdk/plugin.hpp"
#include "sdk/stopwatch.hpp"

namespace gpusweep {
namespace sdk {
namespace {

void touch_pages(const cell& cell) {
  for (std::uint64_t i = 0; i < cell.count("pages"); ++i) {
    void* const page = mmap(nullptr, 1, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    *static_cast<volatile char*>(page) = 1;
    munmap(page, 1);
  }
}

double faults_so_far() {
  rusage usage = {};
  getrusage(RUSAGE_THREAD, &usage);
  return static_cast<double>(usage.ru_minflt);
}

void observe_faults(const cell& cell, recorder& out) {
  watch_loop(cell, out, [&](const loop& turn) {
    turn.run();
    const double before = faults_so_far();
    turn.run();
    out.record("page_faults", faults_so_far() - before);
  });
}

}  // namespace

void prepare_process(const cell& /*process*/) {
  add_observer("faults", observe_faults);
}

void measure(const cell& cell, recorder& out) {
  out.sample("turn_time", [&] { return time_us([&] { touch_pages(cell); }); });
}

void offer_loop(const cell& cell, recorder& /*out*/, const loop_watcher& watch) {
  watch({[] {}, [&] { touch_pages(cell); }, [] {}, nullptr});
}

}  // namespace sdk
}  // namespace gpusweep
