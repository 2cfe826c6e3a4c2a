#include "sdk/jit/ptx/ptx.hpp"

#include <algorithm>
#include <map>
#include <sstream>

#include "support/strings.hpp"

namespace gpusweep {
namespace sdk {
namespace {

bool is_identifier_character(char c) {
  return is_name_character(c) || c == '%' || c == '$' || c == '.';
}

// Inline assembly may name its registers freely, so every name counts as one.
void add_names(const std::string& operand, std::vector<std::string>& to) {
  std::string word;
  for (const char c : operand + ' ') {
    if (is_identifier_character(c)) {
      word += c;
      continue;
    }
    if (!word.empty() && (word[0] < '0' || word[0] > '9')) to.push_back(word);
    word.clear();
  }
}

std::vector<std::string> split_operands(const std::string& text) {
  std::vector<std::string> operands(1);
  int depth = 0;
  for (const char c : text) {
    if (c == '{' || c == '[' || c == '(') ++depth;
    if (c == '}' || c == ']' || c == ')') --depth;
    if (c == ',' && depth == 0) {
      operands.emplace_back();
    } else if (c != ' ' && c != '\t') {
      operands.back() += c;
    }
  }
  if (operands.back().empty()) operands.pop_back();
  return operands;
}

ptx_instruction parse_instruction(const std::string& statement, bool is_inline_asm) {
  ptx_instruction made = {"", "", {}, {}, {}, is_inline_asm};
  std::istringstream words(statement);
  words >> made.opcode;
  if (made.opcode[0] == '@') {
    made.guard = replaced(made.opcode.substr(1), "!", "");
    made.read.push_back(made.guard);
    words >> made.opcode;
  }
  std::string rest;
  std::getline(words, rest);
  made.operands = split_operands(rest);
  const bool is_barrier = (made.is("bar") || made.is("barrier")) && !made.has("red");
  const bool has_result = !is_barrier && !made.is("bra") && !made.is("brx") && !made.is("call");
  for (std::size_t i = 0; i < made.operands.size(); ++i) {
    const bool is_result = i == 0 && has_result && !starts_with(made.operands[0], "[");
    add_names(made.operands[i], is_result ? made.written : made.read);
  }
  return made;
}

// Takes a function's body line by line.
class body_reader {
 public:
  void take(const std::string& line, bool is_inline_asm) {
    if (starts_with(line, ".loc") && !starts_with(line, ".local")) return;  // has no semicolon
    for (std::size_t i = 0; i < line.size(); ++i) {
      const char c = line[i];
      const bool at_start = statement_.empty();
      if (c == ';') {
        end_statement(is_inline_asm);
      } else if (c == ':' && is_label(line, i)) {
        blocks_.emplace_back();
        labels_.emplace(trimmed(statement_), blocks_.size() - 1);
        statement_.clear();
      } else if (!at_start || (c != '{' && c != '}' && c != ' ' && c != '\t')) {
        statement_ += c;
      }
    }
    if (!statement_.empty()) statement_ += ' ';
  }

  std::vector<ptx_block> finish() {
    blocks_.emplace_back();
    for (std::size_t i = 0; i + 1 < blocks_.size(); ++i) link(i);
    return std::move(blocks_);
  }

 private:
  static bool ends_block(const ptx_instruction& last) {
    return last.is("bra") || last.is("brx") || last.is("ret") || last.is("exit") || last.is("trap");
  }

  bool is_label(const std::string& line, std::size_t colon) const {
    const std::string name = trimmed(statement_);
    return !contains(name, ".") && !contains(name, " ") && line.compare(colon, 2, "::") != 0;
  }

  void end_statement(bool is_inline_asm) {
    if (!statement_.empty() && statement_[0] != '.') {
      blocks_.back().instructions.push_back(parse_instruction(statement_, is_inline_asm));
      if (ends_block(blocks_.back().instructions.back())) blocks_.emplace_back();
    }
    statement_.clear();
  }

  // An indirect branch may go to any label. Inline assembly may use one label many times.
  void link(std::size_t i) {
    ptx_block& block = blocks_[i];
    const bool jumps = !block.instructions.empty() && ends_block(block.instructions.back());
    if (!jumps || !block.instructions.back().guard.empty()) block.successors.push_back(i + 1);
    if (!jumps) return;
    const ptx_instruction& last = block.instructions.back();
    if (last.is("ret") || last.is("exit")) block.successors.push_back(blocks_.size() - 1);
    if (last.is("brx")) {
      for (const auto& label : labels_) block.successors.push_back(label.second);
    } else if (last.is("bra") && !last.operands.empty()) {
      const auto named = labels_.equal_range(last.operands[0]);
      for (auto at = named.first; at != named.second; ++at) block.successors.push_back(at->second);
    }
  }

  std::vector<ptx_block> blocks_ = std::vector<ptx_block>(1);
  std::multimap<std::string, std::size_t> labels_;
  std::string statement_;
};

// Of a line like ".visible .entry name(". Empty for any other.
std::string kernel_name(const std::string& line) {
  const std::size_t at = line.find(".entry ");
  if (at == std::string::npos) return "";
  return trimmed(line.substr(at + 7, line.find('(', at) - at - 7));
}

}  // namespace

bool ptx_instruction::is(const std::string& operation) const {
  return starts_with(opcode + '.', operation + '.');
}

bool ptx_instruction::has(const std::string& modifier) const {
  return contains(opcode + '.', '.' + modifier + '.') || contains(opcode, '.' + modifier + "::");
}

std::vector<ptx_variable> device_variables(const std::string& text) {
  std::vector<ptx_variable> all;
  std::istringstream lines(text);
  for (std::string line; std::getline(lines, line);) {
    const std::string head = trimmed(line.substr(0, line.find_first_of("=[;")));
    if (!contains(head, ".global .a") || contains(head, ".param")) continue;
    const std::string name = head.substr(head.find_last_of(" \t") + 1);
    if (!starts_with(name, "gpusweep_") && !starts_with(name, "$str"))
      all.push_back({name, !contains(line, "=")});
  }
  return all;
}

std::vector<ptx_function> parse_ptx(const std::string& text) {
  std::vector<ptx_function> functions;
  std::istringstream lines(text);
  std::string name;
  body_reader body;
  std::ptrdiff_t depth = 0;
  bool is_inline_asm = false;
  for (std::string line; std::getline(lines, line);) {
    // "begin inline asm" and "end inline asm"; old compilers say only "inline asm" both times.
    if (contains(line, "inline asm")) is_inline_asm = !is_inline_asm;
    line = trimmed(line.substr(0, line.find("//")));
    if (depth == 0 && line != "{") {
      if (contains(line, ".entry ") || contains(line, ".func ")) name = kernel_name(line);
      continue;
    }
    body.take(line, is_inline_asm);
    depth += std::count(line.begin(), line.end(), '{') - std::count(line.begin(), line.end(), '}');
    if (depth > 0) continue;
    functions.push_back({name, !name.empty(), body.finish()});
    name.clear();
    body = body_reader();
  }
  return functions;
}

}  // namespace sdk
}  // namespace gpusweep
