#include "sdk/plugin.hpp"
#include "sdk/program/program.hpp"

namespace gpusweep {
namespace sdk {

// How long an existing program takes, and what it says of itself.
void measure(const cell& cell, recorder& out) {
  program(cell, {}).measure(out);
}

void build(const cell& cell, recorder& /*out*/) {
  const program built(cell, {});
}

void offer_loop(const cell& cell, recorder& /*out*/, const loop_watcher& watch) {
  program(cell, {}).offer(watch);
}

void trace(const cell& cell, recorder& out) {
  program(cell, {}).trace(out);
}

}  // namespace sdk
}  // namespace gpusweep
