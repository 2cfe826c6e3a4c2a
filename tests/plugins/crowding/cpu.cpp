// It has its own open_device(), and appends "event pid" to events.log. There is room for 4 workers.
#include <unistd.h>
#include <cstdlib>
#include <fstream>
#include <thread>

#include "sdk/plugin.hpp"

namespace gpusweep {
namespace sdk {
namespace {

bool& was_crowded() {
  static bool crowded = false;
  return crowded;
}

void log_event(const char* event) {
  std::ofstream("events.log", std::ios::app) << concat(event, ' ', getpid(), '\n');
}

}  // namespace

void open_device(const cell& process, recorder& out) {
  was_crowded() = process.options().has("crowded");
  log_event(was_crowded() ? "crowd" : "alone");
  std::this_thread::sleep_for(std::chrono::milliseconds(20));
  out.fact("room_for_workers", 4);
  log_event("ready");
}

void measure(const cell& cell, recorder& out) {
  log_event("measure");
  if (cell.options().has("brief")) log_event("brief");
  const bool is_faulty = cell.options().count("round") >= 3;
  if (is_faulty && cell.is("fault", "crash")) std::abort();
  if (is_faulty && cell.is("fault", "greedy") && was_crowded()) throw unsupported("out of memory");
  out.record("pid", getpid());
}

}  // namespace sdk
}  // namespace gpusweep
