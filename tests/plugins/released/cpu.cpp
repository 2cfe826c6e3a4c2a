// It uses the trace() of release 0.1.0.
#include "sdk/failure.hpp"
#include "sdk/plugin.hpp"

void gpusweep::sdk::measure(const cell& /*cell*/, recorder& out) {
  out.record("reading", 1);
  out.fact("verified", false);
  out.note(concat("unverified: ", "nothing is compared"));
}

void gpusweep::sdk::trace(const cell& /*cell*/, recorder& out) {
  out.record("own_trace", 2);
}
