#include "sdk/jit/ptx/added_parameter.hpp"

#include <map>
#include <set>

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
  std::map<std::size_t, std::string> added;  // after each list's opening bracket
  const auto add_after = [&](std::size_t function, const std::string& text) {
    const std::size_t list = ptx.find('(', function) + 1;
    added[list] = ptx[after_blanks(ptx, list)] == ')' ? text : text + ", ";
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
    if (defined.count(name_at(ptx, function)) > 0) add_after(function, name);
  }
  std::string made;
  std::size_t done = 0;
  for (const auto& each : added) {
    (made += ptx.substr(done, each.first - done)) += each.second;
    done = each.first;
  }
  return made + ptx.substr(done);
}

}  // namespace sdk
}  // namespace gpusweep
