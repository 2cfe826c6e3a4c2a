// The second worker writes its pid to second.pid, and its cell to second.log.
#include <unistd.h>
#include <cstdlib>
#include <fstream>

#include "sdk/api/second_worker.hpp"
#include "sdk/plugin.hpp"

namespace gpusweep {
namespace sdk {
namespace {

void be_second(const cell& cell) {
  std::ofstream log("second.log");
  for (const auto& each : cell.all()) log << each.first << '=' << each.second << '\n';
  log << "own=" << cell.options().has("definition.stages") << '\n' << std::flush;
  std::ofstream("second.pid") << getpid() << '\n';
  if (cell.options().is("fate", "crash")) std::abort();
  if (cell.options().is("fate", "wrong")) throw wrong_result("y[3] is 1, not 2");
  if (cell.options().is("fate", "hang")) sleep(600);  // NOLINT(concurrency-mt-unsafe): one thread
}

}  // namespace

void measure(const cell& cell, recorder& out) {
  if (cell.options().has("fate")) {
    be_second(cell);
    return;
  }
  sdk::cell other = cell.of_kernel("other");
  other.set_option("fate", cell.text("fate"));
  second_worker second(other);
  while (!second.has_ended()) usleep(1000);
  out.record("reading", 1);
  out.record("late", cell.options().is("round", "1") ? 100 : 0);
}

}  // namespace sdk
}  // namespace gpusweep
