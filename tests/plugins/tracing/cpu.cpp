#include <cstdlib>

#include "sdk/api/observer.hpp"
#include "sdk/cupti/observers.hpp"
#include "sdk/plugin.hpp"
#include "support/toolkit.hpp"

namespace gpusweep {
namespace sdk {
namespace {

int& traced_so_far() {
  static int count = 0;
  return count;
}

// By the stand-in's clock, a run takes 20 us: 3 before two kernels that overlap, 10 in them, 7
// after.
void play(const cell& cell) {
  static const toolkit_library fake("cupti", "GPUSWEEP_CUPTI");
  if (cell.count("blocks") > 0) {
    fake.call("fake_grid", std::uint64_t(280000), static_cast<std::int32_t>(cell.count("blocks")));
    return;
  }
  const auto start =
      static_cast<std::uint64_t>(tracer::now() - (cell.is("fault", "skewed") ? 5000 : 0));
  fake.call("fake_call", start, start + 2000);
  fake.call("fake_upload", start + 1000, start + 2500, std::uint64_t(4096));
  fake.call("fake_kernel", start + 5000, start + 13000, 8U);
  fake.call("fake_kernel", cell.is("fault", "lost") ? 0 : start + 3000, start + 9000, 7U);
  fake.call("fake_advance", std::uint64_t(20000));
}

void observe_with_blocks(const cell& cell, recorder& out) {
  observe_timeline(cell, out, [](timeline& line) {
    line.collect();
    line.add_blocks({{0, 4000, 5}, {1000, 6000, 5}, {4000, 5000, 5}}, 3);
  });
}

}  // namespace

void measure(const cell& cell, recorder& out) {
  add_observer("timeline", observe_with_blocks);
  out.record("reading", traced_so_far());
  if (!out.is_watched()) return;
  play(cell);
  out.phase("one </run>", [&] { play(cell); });
}

void offer_loop(const cell& cell, recorder& out, const loop_watcher& watch) {
  ++traced_so_far();
  if (cell.is("fault", "crash")) std::abort();
  play(cell);
  watch({[] {}, [&] { play(cell); }, [] {}, nullptr});
  out.record("reading", 1000);
}

}  // namespace sdk
}  // namespace gpusweep
