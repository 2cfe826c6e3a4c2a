#include "sdk/jit/ptx/added_parameter.hpp"

#include <set>

#include "sdk/jit/ptx/ptx_edits.hpp"
#include "support/strings.hpp"

namespace gpusweep {
namespace sdk {
namespace {

std::size_t after_blanks(const std::string& text, std::size_t at) {
  return std::min(text.find_first_not_of(" \t\n", at), text.size());
}

// Gives where the name stands in what follows ".func" or "call", after the list of its results.
std::size_t start_of_name(const std::string& ptx, std::size_t at) {
  at = after_blanks(ptx, at);
  if (ptx[at] != '(') return at;
  return std::min(ptx.find_first_not_of(", \t\n", ptx.find(')', at) + 1), ptx.size());
}

std::string name_at(const std::string& ptx, std::size_t at) {
  return ptx.substr(at, ptx.find_first_of("(,; \t\n", at) - at);
}

bool is_external(const std::string& ptx, std::size_t at) {
  const std::size_t line = ptx.rfind('\n', at) + 1;
  return contains(ptx.substr(line, at - line), ".extern");
}

}  // namespace

std::string with_added_parameter(const std::string& ptx, const std::string& name) {
  std::set<std::string> defined;
  ptx_edits edits;
  const auto add_after = [&](std::size_t function, const std::string& text) {
    const std::size_t list = ptx.find('(', function) + 1;
    edits.insert(list, ptx[after_blanks(ptx, list)] == ')' ? text : text + ", ");
  };
  const std::string head = ".func ";
  for (std::size_t at = 0; (at = ptx.find(head, at)) != std::string::npos; at += head.size()) {
    if (is_external(ptx, at)) continue;
    const std::size_t function = start_of_name(ptx, at + head.size());
    defined.insert(name_at(ptx, function));
    add_after(function, ".reg .b64 " + name);
  }
  for (std::size_t at = 0; (at = ptx.find("call", at)) != std::string::npos; ++at) {
    const std::string word = name_at(ptx, at);
    if (is_name_character(ptx[at - 1]) || (word != "call" && word != "call.uni")) continue;
    const std::size_t function = start_of_name(ptx, at + word.size());
    if (ptx[function] == '%' || defined.count(name_at(ptx, function)) > 0)
      add_after(function, name);
  }
  // It describes the functions that a pointer may lead to.
  const std::string prototype = ".callprototype";
  for (std::size_t at = 0; (at = ptx.find(prototype, at)) != std::string::npos; ++at)
    add_after(start_of_name(ptx, at + prototype.size()), ".reg .b64 _");
  return edits.applied_to(ptx);
}

}  // namespace sdk
}  // namespace gpusweep
