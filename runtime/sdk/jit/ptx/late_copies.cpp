#include "sdk/jit/ptx/late_copies.hpp"

#include <cctype>
#include <sstream>

#include "support/failure.hpp"
#include "support/strings.hpp"

namespace gpusweep {
namespace sdk {
namespace {

// Each thread queues up to 32 copies: the source, the destination, the size, the size of the
// source, and the number of its group. A full queue gives up its oldest. Every other warp has no
// room at all, and copies at once.
const char* const queue_text = R"(
.local .align 8 .b8 gpusweep_queue[768];
.reg .u32 gpusweep_head, gpusweep_tail, gpusweep_group, gpusweep_room;
.reg .u32 gpusweep_to, gpusweep_size, gpusweep_taken;
.reg .u64 gpusweep_place, gpusweep_from;
.reg .pred gpusweep_holds;
mov.u32 gpusweep_head, 0;
mov.u32 gpusweep_tail, 0;
mov.u32 gpusweep_group, 0;
mov.u32 gpusweep_room, %clock;
mul.lo.u32 gpusweep_room, gpusweep_room, 0x9E3779B1;
shr.u32 gpusweep_room, gpusweep_room, 31;
shl.b32 gpusweep_room, gpusweep_room, 5;
)";

std::string place_in_queue(const char* index) {
  return concat("and.b32 gpusweep_size, ", index,
                ", 31;\nmov.u64 gpusweep_place, gpusweep_queue;\n",
                "mad.wide.u32 gpusweep_place, gpusweep_size, 24, gpusweep_place;\n");
}

// Makes the oldest copy, whose place has been found.
std::string oldest_copy_text() {
  std::string text =
      "ld.local.u64 gpusweep_from, [gpusweep_place];\n"
      "ld.local.v2.u32 {gpusweep_to, gpusweep_size}, [gpusweep_place+8];\n"
      "ld.local.u32 gpusweep_taken, [gpusweep_place+16];\n";
  for (const int size : {4, 8, 16}) {
    text += concat("setp.eq.u32 gpusweep_holds, gpusweep_size, ", size,
                   ";\n@gpusweep_holds cp.async.c", size == 16 ? 'g' : 'a',
                   ".shared.global [gpusweep_to], [gpusweep_from], ", size, ", gpusweep_taken;\n");
  }
  return text + "add.u32 gpusweep_head, gpusweep_head, 1;\n";
}

// Makes the queued copies that are in no later group than that many before the open one.
std::string wait_text(const std::string& groups_back) {
  return concat(
      "gpusweep_next_#:\nsetp.eq.u32 gpusweep_holds, gpusweep_head, gpusweep_tail;\n"
      "@gpusweep_holds bra gpusweep_now_#;\n",
      place_in_queue("gpusweep_head"),
      "ld.local.u32 gpusweep_size, [gpusweep_place+20];\nadd.u32 gpusweep_size, gpusweep_size, ",
      groups_back,
      ";\nsetp.gt.u32 gpusweep_holds, gpusweep_size, gpusweep_group;\n"
      "@gpusweep_holds bra gpusweep_now_#;\n",
      oldest_copy_text(), "bra gpusweep_next_#;\ngpusweep_now_#:\ncp.async.wait_all;\n");
}

bool is_register(const std::string& operand) {
  return starts_with(operand, "%r");
}

// From "[%rd1+16]".
std::string load_address(const char* type, const char* to, const std::string& operand) {
  const std::string inner = trimmed(operand.substr(1, operand.size() - 2));
  const std::size_t plus = inner.find('+');
  return concat("cvt.", type, '.', type, ' ', to, ", ", inner.substr(0, plus), ";\nadd.", type, ' ',
                to, ", ", to, ", ", plus == std::string::npos ? "0" : inner.substr(plus + 1),
                ";\n");
}

// Empty for a copy with operands of a rarer kind, which is then made at once.
std::string queueing_text(const std::string& copy) {
  std::vector<std::string> operands;
  std::istringstream list(copy.substr(std::min(copy.find('['), copy.size())));
  for (std::string each; std::getline(list, each, ',');) operands.push_back(trimmed(each));
  if (!operands.empty() && contains(copy, "cache_hint")) operands.pop_back();
  if (operands.size() < 3 || !is_register(trimmed(operands[0].substr(1))) ||
      !is_register(trimmed(operands[1].substr(1))) ||
      (!is_register(operands.back()) && std::isdigit(operands.back()[0]) == 0))
    return "";
  return concat("setp.eq.u32 gpusweep_holds, gpusweep_room, 0;\n@gpusweep_holds ", copy,
                ";\n@gpusweep_holds bra gpusweep_after_#;\n", place_in_queue("gpusweep_tail"),
                "sub.u32 gpusweep_size, gpusweep_tail, gpusweep_head;\n"
                "setp.lt.u32 gpusweep_holds, gpusweep_size, gpusweep_room;\n"
                "@gpusweep_holds bra gpusweep_free_#;\n",
                oldest_copy_text(), "gpusweep_free_#:\n",
                load_address("u32", "gpusweep_to", operands[0]),
                load_address("u64", "gpusweep_from", operands[1]),
                "st.local.u64 [gpusweep_place], gpusweep_from;\n"
                "st.local.u32 [gpusweep_place+8], gpusweep_to;\nst.local.u32 [gpusweep_place+12], ",
                operands[2], ";\nst.local.u32 [gpusweep_place+16], ", operands.back(),
                ";\nst.local.u32 [gpusweep_place+20], gpusweep_group;\n"
                "add.u32 gpusweep_tail, gpusweep_tail, 1;\n");
}

std::string late_form_of(const std::string& instruction) {
  const std::string wait = "cp.async.wait_group";
  const char* const commit = "add.u32 gpusweep_group, gpusweep_group, 1;\n";
  if (instruction == "cp.async.commit_group") return commit;
  if (instruction == "cp.async.wait_all") return commit + wait_text("1");
  if (starts_with(instruction, wait)) return wait_text(instruction.substr(wait.size()) + "+1");
  const bool is_copy =
      starts_with(instruction, "cp.async.ca.") || starts_with(instruction, "cp.async.cg.");
  return is_copy ? queueing_text(instruction) : "";
}

}  // namespace

std::string with_late_copies(const std::string& body) {
  // An mbarrier may wait for the copies in place of a group.
  if (!contains(body, "cp.async.wait_") || contains(body, "cp.async.mbarrier")) return body;
  std::string made = queue_text;
  std::size_t done = 0;
  for (std::size_t at = 0; (at = body.find("cp.async.", at)) != std::string::npos; ++at) {
    const std::size_t end = body.find(';', at);
    const std::string late = late_form_of(trimmed(body.substr(at, end - at)));
    if (late.empty()) continue;
    // The instruction's predicate, if it has one, now guards the first of these branches.
    made += body.substr(done, at - done) +
            replaced(concat("bra gpusweep_late_#;\nbra gpusweep_after_#;\ngpusweep_late_#:\n", late,
                            "gpusweep_after_#:\n"),
                     "#", concat(at));
    done = end + 1;
  }
  return made + body.substr(done);
}

}  // namespace sdk
}  // namespace gpusweep
