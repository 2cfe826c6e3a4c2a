#include "sdk/jit/ptx/held_copies.hpp"

#include "sdk/jit/ptx/copy_forms.hpp"
#include "sdk/jit/ptx/ptx_edits.hpp"
#include "support/failure.hpp"
#include "support/strings.hpp"

namespace gpusweep {
namespace sdk {
namespace {

// The table is in global memory, since a kernel may need all of its shared memory. Only a grid's
// first blocks have slots in it.
const unsigned held_blocks = 128;
const unsigned held_slots = 8;

// A slot starts with its state. In a full one, the highest two bits say which wait it is for, the
// next 15 are from its grid's number, and the lowest 15 from the barrier's address.
const unsigned being_filled = 1;
const unsigned being_served = 2;
const unsigned for_barrier = 1U << 30U;
const unsigned for_none_yet = 2U << 30U;  // a plain copy, until its thread names a barrier
const unsigned for_any = 3U << 30U;
const unsigned grid_bits = 0x7FFFU << 15U;

// It may be another block of the cluster that waits.
const unsigned oldest_cycles = 100000;

std::string in_brackets(const std::string& instruction, std::size_t open) {
  return trimmed(instruction.substr(open + 1, instruction.find(']', open) - open - 1));
}

// Puts the state of a slot that is for that barrier into `gpusweep_key`. Empty if it can't.
std::string key_text(const std::string& barrier) {
  const std::string address = address_text(barrier, "gpusweep_key");
  if (address.empty()) return "";
  return concat(address, "bfe.u32 gpusweep_key, gpusweep_key, 3, 15;\n",
                "or.b32 gpusweep_key, gpusweep_key, gpusweep_grid;\n",
                "or.b32 gpusweep_key, gpusweep_key, ", for_barrier, ";\n");
}

std::string skip_unless(const std::string& test, const char* label) {
  return concat("setp.", replaced(test, ".u32 ", ".u32 gpusweep_holds, "),
                ";\n@!gpusweep_holds bra gpusweep_", label, "_#;\n");
}

std::string linear_text(const char* into, const char* index, const char* size) {
  std::string text = concat("mov.u32 ", into, ", ", index, ".z;\n");
  for (const char* axis : {".y", ".x"}) {
    text += concat("mov.u32 gpusweep_n, ", size, axis, ";\nmov.u32 gpusweep_seen, ", index, axis,
                   ";\nmad.lo.u32 ", into, ", ", into, ", gpusweep_n, gpusweep_seen;\n");
  }
  return text;
}

// One that tries would sleep, while the copy that it waits for is still held.
std::string without_sleeping(const std::string& wait) {
  const std::size_t hint = wait.find(',', wait.find(',', wait.find(']')) + 1);
  return replaced(wait.substr(0, hint), "try_wait", "test_wait");
}

class held_table {
 public:
  explicit held_table(const std::string& ptx)
      : holds_plain_(contains(ptx, "cp.async.mbarrier")), has_bulk_(contains(ptx, "complete_tx")) {}

  void admit(const std::string& instruction) {
    if (is_bulk(instruction) || is_plain(instruction)) forms_.admit(instruction);
  }

  bool has_any() const { return !forms_.is_empty(); }

  std::string declaration() const {
    return concat(".global .align 8 .b8 gpusweep_held[", held_blocks * held_slots * slot_bytes(),
                  "];\n");
  }

  // Empty if it stays as it is.
  std::string held_form_of(const std::string& instruction, bool is_end) const {
    const std::string itself = instruction + ";\n";
    if (is_end || starts_with(instruction, "cp.async.wait_") ||
        starts_with(instruction, "barrier.cluster."))
      return serving_text("") + itself;
    if (starts_with(instruction, "mbarrier.")) {
      return concat(without_sleeping(instruction), ";\n",
                    serving_text(key_text(in_brackets(instruction, instruction.find('[')))));
    }
    if (starts_with(instruction, "cp.async.mbarrier."))
      return binding_text(key_text(in_brackets(instruction, instruction.find('[')))) + itself;
    return is_bulk(instruction) || is_plain(instruction) ? holding_text(instruction) : "";
  }

 private:
  static bool is_bulk(const std::string& instruction) {
    return starts_with(instruction, "cp.async.bulk.") && contains(instruction, ".global.") &&
           contains(instruction, "complete_tx");
  }
  bool is_plain(const std::string& instruction) const {
    return holds_plain_ &&
           (starts_with(instruction, "cp.async.ca.") || starts_with(instruction, "cp.async.cg."));
  }

  // After the copy come the clock and the number of the thread that has put it there.
  unsigned slot_bytes() const { return forms_.slot_bytes() + 8; }
  std::string clock_place() const { return concat("[gpusweep_slot+", forms_.slot_bytes(), ']'); }
  std::string owner_place() const {
    return concat("[gpusweep_slot+", forms_.slot_bytes() + 4, ']');
  }

  // The code starts at the block's first slot. A block without slots goes to the label `out`.
  std::string in_block(const std::string& code, const std::string& from_out = "") const {
    return concat(
        "{\n", forms_.registers_text(),
        ".reg .u32 gpusweep_i, gpusweep_seen, gpusweep_key, gpusweep_grid;\n",
        linear_text("gpusweep_i", "%ctaid", "%nctaid"),
        skip_unless(concat("lt.u32 gpusweep_i, ", held_blocks), "out"),
        "mov.u64 gpusweep_slot, %gridid;\ncvt.u32.u64 gpusweep_grid, gpusweep_slot;\n"
        "shl.b32 gpusweep_grid, gpusweep_grid, 15;\nand.b32 gpusweep_grid, gpusweep_grid, ",
        grid_bits, ";\nmov.u64 gpusweep_slot, gpusweep_held;\n",
        "mad.wide.u32 gpusweep_slot, gpusweep_i, ", held_slots * slot_bytes(), ", gpusweep_slot;\n",
        code, "gpusweep_out_#:\n", from_out, "}\n");
  }

  // Goes to the slot that `gpusweep_n` picks.
  std::string picking_text() const {
    return concat("and.b32 gpusweep_n, gpusweep_n, ", held_slots - 1,
                  ";\nmad.wide.u32 gpusweep_slot, gpusweep_n, ", slot_bytes(),
                  ", gpusweep_slot;\n");
  }

  // Leaves the thread's number in `gpusweep_i`.
  std::string slot_of_warp_text() const {
    return concat(linear_text("gpusweep_i", "%tid", "%ntid"),
                  "shr.u32 gpusweep_n, gpusweep_i, 5;\n", picking_text());
  }

  static std::string state_text() {
    return "ld.volatile.global.u32 gpusweep_seen, [gpusweep_slot];\n";
  }

  // Other grids may run at the same time.
  static std::string skip_unless_full(const char* label) {
    return concat(skip_unless(concat("ge.u32 gpusweep_seen, ", for_barrier), label),
                  "and.b32 gpusweep_n, gpusweep_seen, ", grid_bits, ";\n",
                  skip_unless("eq.u32 gpusweep_n, gpusweep_grid", label));
  }

  // Every other copy is made at once, and so is one whose slot is taken.
  std::string holding_text(const std::string& copy) const {
    const std::string key =
        is_bulk(copy) ? key_text(in_brackets(copy, copy.rfind('[')))
                      : concat("or.b32 gpusweep_key, gpusweep_grid, ", for_none_yet, ";\n");
    const std::string stores = forms_.storing_text(copy);
    if (key.empty() || stores.empty()) return "";
    return in_block(
        concat("mov.u32 gpusweep_n, %clock;\nmul.lo.u32 gpusweep_n, gpusweep_n, 0x9E3779B1;\n"
               "shr.u32 gpusweep_n, gpusweep_n, 24;\n",
               skip_unless("lt.u32 gpusweep_n, 128", "out"),
               is_bulk(copy) ? picking_text() + "mov.u32 gpusweep_i, -1;\n" : slot_of_warp_text(),
               "atom.global.cas.b32 gpusweep_seen, [gpusweep_slot], 0, ", being_filled, ";\n",
               skip_unless("eq.u32 gpusweep_seen, 0", "out"), stores, key,
               "mov.u32 gpusweep_n, %clock;\nst.volatile.global.u32 ", clock_place(),
               ", gpusweep_n;\nst.volatile.global.u32 ", owner_place(),
               ", gpusweep_i;\nmembar.gl;\nst.volatile.global.u32 [gpusweep_slot], gpusweep_key;\n"
               "membar.gl;\nbra gpusweep_kept_#;\n"),
        copy + ";\ngpusweep_kept_#:\n");
  }

  // Each barrier that a thread names tracks all of its earlier copies.
  std::string binding_text(const std::string& key) const {
    return in_block(concat(
        slot_of_warp_text(), state_text(), skip_unless_full("out"),
        "ld.volatile.global.u32 gpusweep_n, ", owner_place(), ";\n",
        skip_unless("eq.u32 gpusweep_n, gpusweep_i", "out"), "or.b32 gpusweep_key, gpusweep_grid, ",
        for_any, ";\nor.b32 gpusweep_n, gpusweep_grid, ", for_none_yet, ";\n",
        skip_unless("eq.u32 gpusweep_seen, gpusweep_n", "bind"), key,
        "gpusweep_bind_#:\natom.global.cas.b32 gpusweep_n, [gpusweep_slot], gpusweep_seen, "
        "gpusweep_key;\nmembar.gl;\n"));
  }

  // Without a key, it makes all. A thread goes on only when no other is still making one.
  std::string serving_text(const std::string& key) const {
    const std::string unless_due =
        concat(skip_unless("ne.u32 gpusweep_seen, gpusweep_key", "due"),
               skip_unless(concat("lt.u32 gpusweep_seen, ", for_any), "due"),
               "ld.volatile.global.u32 gpusweep_u32_0, ", clock_place(),
               ";\nmov.u32 gpusweep_n, %clock;\nsub.u32 gpusweep_n, gpusweep_n, gpusweep_u32_0;\n",
               skip_unless(concat("gt.u32 gpusweep_n, ", oldest_cycles), "next"));
    return in_block(
        concat(key, "mov.u32 gpusweep_i, 0;\ngpusweep_look_#:\n", state_text(),
               skip_unless(concat("ne.u32 gpusweep_seen, ", being_served), "look"),
               skip_unless_full("next"), key.empty() ? "" : unless_due,
               "gpusweep_due_#:\natom.global.cas.b32 gpusweep_n, [gpusweep_slot], gpusweep_seen, ",
               being_served, ";\n", skip_unless("eq.u32 gpusweep_n, gpusweep_seen", "look"),
               "membar.gl;\n", has_bulk_ ? "fence.proxy.async;\n" : "", forms_.making_text(),
               holds_plain_ ? "cp.async.wait_all;\n" : "",
               "membar.gl;\nst.volatile.global.u32 [gpusweep_slot], 0;\ngpusweep_next_#:\n"
               "add.u64 gpusweep_slot, gpusweep_slot, ",
               slot_bytes(), ";\nadd.u32 gpusweep_i, gpusweep_i, 1;\n",
               skip_unless(concat("eq.u32 gpusweep_i, ", held_slots), "look"), "membar.cta;\n"));
  }

  bool holds_plain_;
  bool has_bulk_;
  // A tensor's load has a tile, a map, five coordinates, a barrier and a hint for the cache.
  copy_forms forms_{"volatile.global", 9};
};

}  // namespace

std::string with_held_copies(const std::string& ptx) {
  const std::map<std::size_t, std::string> instructions =
      instructions_in(ptx, {"cp.async.", "mbarrier.try_wait", "mbarrier.test_wait",
                            "barrier.cluster.arrive", "ret;", "exit;"});
  held_table table(ptx);
  for (const auto& each : instructions) table.admit(each.second);
  if (!table.has_any()) return ptx;
  const std::map<std::size_t, std::size_t> bodies = kernel_bodies(ptx);
  ptx_edits edits;
  for (const auto& each : instructions) {
    const std::string held =
        table.held_form_of(each.second, ends_thread(each.second, each.first, bodies));
    if (!held.empty()) edits.replace(each.first, each.second, held, "held");
  }
  edits.insert(ptx.find('\n', ptx.find(".address_size")) + 1, table.declaration());
  return edits.applied_to(ptx);
}

}  // namespace sdk
}  // namespace gpusweep
