#include "sdk/jit/ptx/copy_queue.hpp"

#include <algorithm>
#include <cctype>

#include "support/failure.hpp"
#include "support/strings.hpp"

namespace gpusweep {
namespace sdk {
namespace {

// The queue starts with its head, its tail, the open group's number and its room. Each slot has its
// copy's group and form, and then the operands.
const unsigned header_bytes = 16;
const unsigned word_bytes = 8;

struct queued_operand {
  std::string type;    // "u32" or "u64"
  std::string source;  // a register
  std::string offset;  // that an address adds to it

  std::string stand_in(std::size_t number) const { return concat("gpusweep_", type, '_', number); }
};

struct queued_copy {
  std::string form;  // empty if it can't be queued
  std::vector<queued_operand> operands;
};

// Compilers name their registers by their width.
std::string type_of_register(const std::string& name) {
  const std::string prefix = name.substr(0, name.find_first_of("0123456789"));
  if (prefix == "%rd") return "u64";
  return prefix == "%r" ? "u32" : "";
}

queued_copy take_apart(const std::string& copy) {
  const char* const marks = "[]{}, \t\n";
  queued_copy made;
  std::size_t done = std::min(copy.find('['), copy.size());
  made.form = copy.substr(0, done);
  for (std::size_t at = 0; (at = copy.find_first_not_of(marks, done)) != std::string::npos;) {
    made.form += copy.substr(done, at - done);
    done = std::min(copy.find_first_of(marks, at), copy.size());
    const std::string word = copy.substr(at, done - at);
    if (std::isdigit(word[0]) != 0) {
      made.form += word;
      continue;
    }
    const std::size_t plus = word.find('+');
    const queued_operand operand = {type_of_register(word), word.substr(0, plus),
                                    plus == std::string::npos ? "0" : word.substr(plus + 1)};
    if (operand.type.empty() || operand.offset.empty()) return {};
    made.form += operand.stand_in(made.operands.size());
    made.operands.push_back(operand);
  }
  made.form += copy.substr(done);
  return made;
}

std::string operand_place(std::size_t number) {
  return concat("[gpusweep_slot+", word_bytes * (number + 1), ']');
}

}  // namespace

copy_queue::copy_queue(std::string family, unsigned slots, unsigned most_operands, unsigned offset)
    : family_(std::move(family)), slots_(slots), most_operands_(most_operands), offset_(offset) {}

bool copy_queue::admit(const std::string& copy) {
  const queued_copy parts = take_apart(copy);
  if (parts.form.empty() || parts.operands.size() > most_operands_) return false;
  if (std::count(forms_.begin(), forms_.end(), parts.form) == 0) forms_.push_back(parts.form);
  return true;
}

unsigned copy_queue::end() const {
  return offset_ + header_bytes + slots_ * word_bytes * (most_operands_ + 1);
}

std::string copy_queue::in_scope(const std::string& code) const {
  const char* const header = "{gpusweep_head, gpusweep_tail, gpusweep_group, gpusweep_room}";
  const std::string place = concat("[gpusweep_state+", offset_, ']');
  return concat(
      "{\n.reg .u32 gpusweep_head, gpusweep_tail, gpusweep_group, gpusweep_room, gpusweep_n;\n"
      ".reg .u64 gpusweep_slot;\n.reg .pred gpusweep_holds;\n.reg .u32 gpusweep_u32_<",
      most_operands_, ">;\n.reg .u64 gpusweep_u64_<", most_operands_, ">;\nld.local.v4.u32 ",
      header, ", ", place, ";\n", code, "st.local.v4.u32 ", place, ", ", header, ";\n}\n");
}

std::string copy_queue::slot_text(const char* index) const {
  return concat("and.b32 gpusweep_n, ", index, ", ", slots_ - 1,
                ";\nmad.wide.u32 gpusweep_slot, gpusweep_n, ", word_bytes * (most_operands_ + 1),
                ", gpusweep_state;\nadd.u64 gpusweep_slot, gpusweep_slot, ", offset_ + header_bytes,
                ";\n");
}

// Its slot has been found.
std::string copy_queue::oldest_copy_text() const {
  std::string text = "ld.local.u32 gpusweep_n, [gpusweep_slot+4];\n";
  for (std::size_t i = 0; i < most_operands_; ++i) {
    for (const char* type : {"u32", "u64"})
      text += concat("ld.local.", type, " gpusweep_", type, '_', i, ", ", operand_place(i), ";\n");
  }
  for (std::size_t i = 0; i < forms_.size(); ++i) {
    text += concat("setp.eq.u32 gpusweep_holds, gpusweep_n, ", i, ";\n@gpusweep_holds ", forms_[i],
                   ";\n");
  }
  return text + "add.u32 gpusweep_head, gpusweep_head, 1;\n";
}

std::string copy_queue::start_text() const {
  return in_scope(concat(
      "mov.u32 gpusweep_head, 0;\nmov.u32 gpusweep_tail, 0;\nmov.u32 gpusweep_group, 0;\n"
      "mov.u32 gpusweep_room, %clock;\nmul.lo.u32 gpusweep_room, gpusweep_room, 0x9E3779B1;\n"
      "shr.u32 gpusweep_room, gpusweep_room, 31;\nmul.lo.u32 gpusweep_room, gpusweep_room, ",
      slots_, ";\n"));
}

std::string copy_queue::queueing_text(const std::string& copy) const {
  const queued_copy parts = take_apart(copy);
  const auto form = std::find(forms_.begin(), forms_.end(), parts.form);
  if (form == forms_.end()) return "";
  std::string stores;
  for (std::size_t i = 0; i < parts.operands.size(); ++i) {
    const queued_operand& each = parts.operands[i];
    stores +=
        concat("add.", each.type, ' ', each.stand_in(i), ", ", each.source, ", ", each.offset,
               ";\nst.local.", each.type, ' ', operand_place(i), ", ", each.stand_in(i), ";\n");
  }
  return in_scope(concat("setp.eq.u32 gpusweep_holds, gpusweep_room, 0;\n@gpusweep_holds ", copy,
                         ";\n@gpusweep_holds bra gpusweep_taken_#;\n", slot_text("gpusweep_tail"),
                         "sub.u32 gpusweep_n, gpusweep_tail, gpusweep_head;\n"
                         "setp.lt.u32 gpusweep_holds, gpusweep_n, gpusweep_room;\n"
                         "@gpusweep_holds bra gpusweep_free_#;\n",
                         oldest_copy_text(), "gpusweep_free_#:\n", stores,
                         "st.local.u32 [gpusweep_slot], gpusweep_group;\n"
                         "st.local.u32 [gpusweep_slot+4], ",
                         form - forms_.begin(),
                         ";\nadd.u32 gpusweep_tail, gpusweep_tail, 1;\ngpusweep_taken_#:\n"));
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
