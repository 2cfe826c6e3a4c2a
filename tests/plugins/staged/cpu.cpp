// STAGED_FACTOR scales the time of the first blur. A kernel before each run belongs to no part.
#include "sdk/cupti/tracer.hpp"
#include "sdk/plugin.hpp"
#include "support/system.hpp"
#include "support/toolkit.hpp"

namespace gpusweep {
namespace sdk {
namespace {

std::uint64_t blur_ns(const cell& cell) {
  const std::string factor = environment_value("STAGED_FACTOR");
  return cell.count("blur") * (factor.empty() ? 1 : std::stoull(factor));
}

void launch(const char* name, std::uint64_t nanoseconds) {
  static const toolkit_library fake("cupti", "GPUSWEEP_CUPTI");
  const auto start = static_cast<std::uint64_t>(tracer::now());
  fake.call("fake_named_kernel", name, start, start + nanoseconds, 7U);
  fake.call("fake_advance", nanoseconds);
}

}  // namespace

void measure(const cell& cell, recorder& out) {
  out.record("total", 6 + static_cast<double>(blur_ns(cell)) / 1e3);
}

void offer_loop(const cell& cell, recorder& out, const loop_watcher& watch) {
  out.name_parts(cell.is("parts", "kernels") ? part_naming{{}, true}
                                             : part_naming{{"first", "wide", "narrow"}, false});
  const auto run = [&] {
    if (cell.is("parts", "fused")) {
      launch("_Z5fusedv", 6000 + blur_ns(cell));
      return;
    }
    launch("_ZN6camera7debayerEPf", 4000);
    launch("_Z4blurPf", blur_ns(cell));
    launch("_Z4blurPf", 2000);
  };
  watch({[] { launch("_Z7restorev", 50000); }, run, [] {}, nullptr});
}

}  // namespace sdk
}  // namespace gpusweep
