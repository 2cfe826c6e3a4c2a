#include "sdk/jit/ptx/warp_skew.hpp"

#include <algorithm>
#include <sstream>

#include "sdk/jit/ptx/held_copies.hpp"
#include "sdk/jit/ptx/late_copies.hpp"
#include "sdk/jit/ptx/ptx_edits.hpp"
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

// Of a grid's first block, one warp in four starts 200,000 cycles late, and one in 64 twenty times
// as late. So other blocks, and kernels of other streams, get ahead of it.
const char* const late_start_text = R"({
.reg .u32 gpusweep_start, gpusweep_value, gpusweep_cycles;
.reg .pred gpusweep_test;
mov.u32 gpusweep_value, %ctaid.x;
mov.u32 gpusweep_start, %ctaid.y;
or.b32 gpusweep_value, gpusweep_value, gpusweep_start;
mov.u32 gpusweep_start, %ctaid.z;
or.b32 gpusweep_value, gpusweep_value, gpusweep_start;
setp.ne.u32 gpusweep_test, gpusweep_value, 0;
@gpusweep_test bra.uni gpusweep_started_#;
mov.u32 gpusweep_start, %clock;
mov.u32 gpusweep_value, %warpid;
mad.lo.u32 gpusweep_value, gpusweep_value, 40503, gpusweep_start;
mul.lo.u32 gpusweep_value, gpusweep_value, 0x9E3779B1;
setp.ge.u32 gpusweep_test, gpusweep_value, 0x40000000;
@gpusweep_test bra.uni gpusweep_started_#;
setp.lt.u32 gpusweep_test, gpusweep_value, 0x04000000;
selp.u32 gpusweep_cycles, 4000000, 200000, gpusweep_test;
gpusweep_starting_#:
mov.u32 gpusweep_value, %clock;
sub.u32 gpusweep_value, gpusweep_value, gpusweep_start;
setp.lt.u32 gpusweep_test, gpusweep_value, gpusweep_cycles;
@gpusweep_test bra.uni gpusweep_starting_#;
gpusweep_started_#:
}
)";

bool is_atomic(const std::string& code) {
  return (contains(code, "atom.") || starts_with(code, "red.")) && code.back() == ';';
}

bool is_barrier(const std::string& code) {
  return !code.empty() && code.back() == ';' &&
         (starts_with(code, "bar.") || starts_with(code, "barrier.")) &&
         !contains(code, ".warp.") && !contains(code, ".arrive");
}

bool pauses_after(const std::string& code, skew_aim aim) {
  return is_barrier(code) || (aim == skew_aim::atomics && is_atomic(code));
}

// The PTX with a pause after each barrier, and without the kernels other than that one.
std::string with_pauses(const std::string& ptx, const std::string& entry, skew_aim aim,
                        bool& involves_others) {
  std::string made;
  std::istringstream lines(ptx);
  int pauses = 0;
  std::ptrdiff_t depth = 0;
  bool is_in_other = false;
  for (std::string line; std::getline(lines, line);) {
    const std::string code = trimmed(line.substr(0, line.find("//")));
    if (depth == 0 && contains(code, ".entry ") && code.back() != ';')
      is_in_other = !entry.empty() && !contains(code + '(', ".entry " + entry + '(');
    const bool was_inside = depth > 0;
    depth += std::count(code.begin(), code.end(), '{') - std::count(code.begin(), code.end(), '}');
    const bool was_in_other = is_in_other;
    if (was_inside && depth == 0) is_in_other = false;
    // The file's other kernels would only take time to compile.
    if (was_in_other) continue;
    (made += was_inside ? code : line) += '\n';
    if (!was_inside) continue;
    involves_others =
        involves_others || is_barrier(code) || is_atomic(code) || contains(code, ".shared");
    if (pauses_after(code, aim)) made += replaced(pause_text, "#", concat(++pauses));
  }
  return made;
}

}  // namespace

std::string with_skewed_warps(const std::string& ptx, const std::string& entry, skew_aim aim) {
  bool involves_others = entry.empty();
  const std::string made = with_pauses(ptx, entry, aim, involves_others);
  const std::map<std::size_t, std::size_t> bodies = kernel_bodies(made);
  if (!involves_others || bodies.empty()) return "";
  ptx_edits edits;
  for (const auto& each : bodies) {
    edits.insert(each.first, replaced(concat('\n', pause_text, late_start_text), "#", "0"));
  }
  return with_late_copies(with_held_copies(edits.applied_to(made)));
}

std::string with_room_for(const std::string& ptx, std::uint64_t threads) {
  ptx_edits edits;
  for (const auto& each : kernel_bodies(ptx)) {
    const std::size_t bounds = ptx.rfind(')', each.first);
    const std::string stated = ptx.substr(bounds, each.first - bounds);
    if (!contains(stated, "ntid") && !contains(stated, ".maxnreg"))
      edits.insert(each.first - 1, concat(".maxntid ", threads, '\n'));
  }
  return edits.applied_to(ptx);
}

}  // namespace sdk
}  // namespace gpusweep
