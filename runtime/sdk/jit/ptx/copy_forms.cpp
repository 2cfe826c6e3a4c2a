#include "sdk/jit/ptx/copy_forms.hpp"

#include <algorithm>
#include <cctype>

#include "support/failure.hpp"
#include "support/strings.hpp"

namespace gpusweep {
namespace sdk {
namespace {

// A slot's first word ends with the number of its copy's form, and each operand has a further one.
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

copy_forms::copy_forms(std::string space, unsigned most_operands)
    : space_(std::move(space)), most_operands_(most_operands) {}

void copy_forms::admit(const std::string& copy) {
  const queued_copy parts = take_apart(copy);
  if (!parts.form.empty() && parts.operands.size() <= most_operands_ &&
      std::count(forms_.begin(), forms_.end(), parts.form) == 0)
    forms_.push_back(parts.form);
}

unsigned copy_forms::slot_bytes() const {
  return word_bytes * (most_operands_ + 1);
}

std::string copy_forms::registers_text() const {
  return concat(".reg .u32 gpusweep_n;\n.reg .u64 gpusweep_slot;\n.reg .pred gpusweep_holds;\n",
                ".reg .u32 gpusweep_u32_<", most_operands_, ">;\n.reg .u64 gpusweep_u64_<",
                most_operands_, ">;\n");
}

std::string copy_forms::storing_text(const std::string& copy) const {
  const queued_copy parts = take_apart(copy);
  const auto form = std::find(forms_.begin(), forms_.end(), parts.form);
  if (form == forms_.end()) return "";
  std::string text;
  for (std::size_t i = 0; i < parts.operands.size(); ++i) {
    const queued_operand& each = parts.operands[i];
    text += concat("add.", each.type, ' ', each.stand_in(i), ", ", each.source, ", ", each.offset,
                   ";\nst.", space_, '.', each.type, ' ', operand_place(i), ", ", each.stand_in(i),
                   ";\n");
  }
  return concat(text, "st.", space_, ".u32 [gpusweep_slot+4], ", form - forms_.begin(), ";\n");
}

std::string copy_forms::making_text() const {
  const std::string operands = joined(forms_, " ");
  std::string text = concat("ld.", space_, ".u32 gpusweep_n, [gpusweep_slot+4];\n");
  for (std::size_t i = 0; i < most_operands_; ++i) {
    for (const char* type : {"u32", "u64"}) {
      const std::string name = concat("gpusweep_", type, '_', i);
      if (contains(operands, name))
        text += concat("ld.", space_, '.', type, ' ', name, ", ", operand_place(i), ";\n");
    }
  }
  for (std::size_t i = 0; i < forms_.size(); ++i) {
    text += concat("setp.eq.u32 gpusweep_holds, gpusweep_n, ", i, ";\n@gpusweep_holds ", forms_[i],
                   ";\n");
  }
  return text;
}

std::string address_text(const std::string& address, const char* into) {
  const queued_copy parts = take_apart('[' + address);
  if (parts.operands.size() != 1) return "";
  const queued_operand& only = parts.operands[0];
  return concat(only.type == "u64" ? "cvt.u32.u64 " : "mov.u32 ", into, ", ", only.source,
                ";\nadd.u32 ", into, ", ", into, ", ", only.offset, ";\n");
}

}  // namespace sdk
}  // namespace gpusweep
