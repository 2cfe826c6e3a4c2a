#include "sdk/jit/ptx/warp_skew.hpp"

#include <algorithm>
#include <sstream>

#include "sdk/jit/ptx/late_copies.hpp"
#include "support/failure.hpp"
#include "support/strings.hpp"

namespace gpusweep {
namespace sdk {
namespace {

// One warp in eight waits for 4,000 cycles, which is several trips to memory. All threads of a warp
// read the same clock, so they stay together.
const char* const pause_text = R"({
.reg .u32 gpusweep_start, gpusweep_value;
.reg .pred gpusweep_test;
mov.u32 gpusweep_start, %clock;
mov.u32 gpusweep_value, %warpid;
mad.lo.u32 gpusweep_value, gpusweep_value, 40503, gpusweep_start;
mul.lo.u32 gpusweep_value, gpusweep_value, 0x9E3779B1;
setp.ge.u32 gpusweep_test, gpusweep_value, 0x20000000;
@gpusweep_test bra.uni gpusweep_done_#;
gpusweep_wait_#:
mov.u32 gpusweep_value, %clock;
sub.u32 gpusweep_value, gpusweep_value, gpusweep_start;
setp.lt.u32 gpusweep_test, gpusweep_value, 4000;
@gpusweep_test bra.uni gpusweep_wait_#;
gpusweep_done_#:
}
)";

bool is_barrier(const std::string& code) {
  return !code.empty() && code.back() == ';' &&
         (starts_with(code, "bar.") || starts_with(code, "barrier.")) &&
         !contains(code, ".warp.") && !contains(code, ".arrive");
}

bool pauses_after(const std::string& code, skew_aim aim) {
  const bool is_atomic = contains(code, "atom.") && code.back() == ';';
  return is_barrier(code) || (aim == skew_aim::atomics && is_atomic);
}

bool involves_other_warps(const std::string& code, skew_aim aim) {
  return pauses_after(code, aim) || contains(code, ".shared");
}

}  // namespace

std::string with_skewed_warps(const std::string& ptx, const std::string& entry, skew_aim aim) {
  std::string made;
  std::istringstream lines(ptx);
  int pauses = 0;
  std::ptrdiff_t depth = 0;
  bool shares = false;
  std::size_t body_begin = 0;
  std::size_t body_end = 0;
  enum : std::uint8_t { outside, own_head, own_body, other_kernel } place = outside;
  for (std::string line; std::getline(lines, line);) {
    const std::string code = trimmed(line.substr(0, line.find("//")));
    if (depth == 0 && contains(code, ".entry ") && code.back() != ';')
      place = contains(code + '(', ".entry " + entry + '(') ? own_head : other_kernel;
    const bool was_inside = depth > 0;
    depth += std::count(code.begin(), code.end(), '{') - std::count(code.begin(), code.end(), '}');
    const auto was_in = place;
    if (was_inside && depth == 0) place = outside;
    // The file's other kernels would only take time to compile.
    if (was_in == other_kernel) continue;
    if (was_in == own_body) body_end = made.size();
    (made += was_inside ? code : line) += '\n';
    shares = shares || (was_inside && involves_other_warps(code, aim));
    const bool starts = place == own_head && depth > 0;
    if (starts) {
      place = own_body;
      body_begin = made.size();
    }
    if (starts || pauses_after(code, aim)) made += replaced(pause_text, "#", concat(++pauses));
  }
  return shares ? with_late_copies(made, body_begin, body_end) : "";
}

}  // namespace sdk
}  // namespace gpusweep
