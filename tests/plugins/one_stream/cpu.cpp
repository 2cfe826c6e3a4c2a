#include "sdk/plugin.hpp"

namespace gpusweep {
namespace sdk {
namespace {

bool& was_promised() {
  static bool promised = false;
  return promised;
}

}  // namespace

void prepare_process(const cell& process) {
  was_promised() = process.options().has("one_stream");
}

void measure(const cell& /*cell*/, recorder& out) {
  out.record("promised", was_promised() ? 1 : 0);
}

}  // namespace sdk
}  // namespace gpusweep
