#include "sdk/jit/ptx/copy_queue.hpp"

#include "support/failure.hpp"

namespace gpusweep {
namespace sdk {
namespace {

// The queue starts with its head, its tail, the open group's number and its room. Each slot starts
// with its copy's group.
const unsigned header_bytes = 16;

}  // namespace

copy_queue::copy_queue(std::string family, unsigned slots, unsigned most_operands, unsigned offset)
    : family_(std::move(family)), slots_(slots), offset_(offset), forms_("local", most_operands) {}

unsigned copy_queue::end() const {
  return offset_ + header_bytes + slots_ * forms_.slot_bytes();
}

std::string copy_queue::in_scope(const std::string& code) const {
  const char* const header = "{gpusweep_head, gpusweep_tail, gpusweep_group, gpusweep_room}";
  const std::string place = concat("[gpusweep_state+", offset_, ']');
  return concat("{\n.reg .u32 gpusweep_head, gpusweep_tail, gpusweep_group, gpusweep_room;\n",
                forms_.registers_text(), "ld.local.v4.u32 ", header, ", ", place, ";\n", code,
                "st.local.v4.u32 ", place, ", ", header, ";\n}\n");
}

std::string copy_queue::slot_text(const char* index) const {
  return concat("and.b32 gpusweep_n, ", index, ", ", slots_ - 1,
                ";\nmad.wide.u32 gpusweep_slot, gpusweep_n, ", forms_.slot_bytes(),
                ", gpusweep_state;\nadd.u64 gpusweep_slot, gpusweep_slot, ", offset_ + header_bytes,
                ";\n");
}

// Its slot has been found.
std::string copy_queue::oldest_copy_text() const {
  return forms_.making_text() + "add.u32 gpusweep_head, gpusweep_head, 1;\n";
}

std::string copy_queue::start_text() const {
  return in_scope(concat(
      "mov.u32 gpusweep_head, 0;\nmov.u32 gpusweep_tail, 0;\nmov.u32 gpusweep_group, 0;\n"
      "mov.u32 gpusweep_room, %clock;\nmul.lo.u32 gpusweep_room, gpusweep_room, 0x9E3779B1;\n"
      "shr.u32 gpusweep_room, gpusweep_room, 31;\nmul.lo.u32 gpusweep_room, gpusweep_room, ",
      slots_, ";\n"));
}

std::string copy_queue::queueing_text(const std::string& copy) const {
  const std::string stores = forms_.storing_text(copy);
  if (stores.empty()) return "";
  return in_scope(concat("setp.eq.u32 gpusweep_holds, gpusweep_room, 0;\n@gpusweep_holds ", copy,
                         ";\n@gpusweep_holds bra gpusweep_taken_#;\n", slot_text("gpusweep_tail"),
                         "sub.u32 gpusweep_n, gpusweep_tail, gpusweep_head;\n"
                         "setp.lt.u32 gpusweep_holds, gpusweep_n, gpusweep_room;\n"
                         "@gpusweep_holds bra gpusweep_free_#;\n",
                         oldest_copy_text(), "gpusweep_free_#:\n", stores,
                         "st.local.u32 [gpusweep_slot], gpusweep_group;\n"
                         "add.u32 gpusweep_tail, gpusweep_tail, 1;\ngpusweep_taken_#:\n"));
}

std::string copy_queue::commit_text() const {
  return in_scope("add.u32 gpusweep_group, gpusweep_group, 1;\n");
}

std::string copy_queue::wait_text(const std::string& pending_groups) const {
  return in_scope(concat(
      "gpusweep_next_#:\nsetp.eq.u32 gpusweep_holds, gpusweep_head, gpusweep_tail;\n"
      "@gpusweep_holds bra gpusweep_now_#;\n",
      slot_text("gpusweep_head"),
      "ld.local.u32 gpusweep_n, [gpusweep_slot];\nadd.u32 gpusweep_n, gpusweep_n, ", pending_groups,
      ";\nsetp.ge.u32 gpusweep_holds, gpusweep_n, gpusweep_group;\n"
      "@gpusweep_holds bra gpusweep_now_#;\n",
      oldest_copy_text(), "bra gpusweep_next_#;\ngpusweep_now_#:\n", family_, ".commit_group;\n",
      family_, ".wait_group 0;\n"));
}

}  // namespace sdk
}  // namespace gpusweep
