#include "support/part_name.hpp"

#include <cstdint>

#include "support/strings.hpp"

namespace gpusweep {
namespace sdk {
namespace {

const std::size_t longest_part_name = 120;

std::string without_parameters(const std::string& name) {
  if (name.empty() || name.back() != ')') return name;
  int depth = 0;
  for (std::size_t at = name.size() - 1; at > 0; --at) {
    depth += static_cast<int>(name[at] == ')') - static_cast<int>(name[at] == '(');
    if (depth == 0) return name.substr(0, at);
  }
  return name;
}

// A template's name starts with its return type, which may be spelt as a std::enable_if.
std::string without_return_type(const std::string& name) {
  int depth = 0;
  for (std::size_t at = name.size(); at > 0; --at) {
    const char c = name[at - 1];
    depth += static_cast<int>(c == '>' || c == ')') - static_cast<int>(c == '<' || c == '(');
    if (depth == 0 && c == ' ') return name.substr(at);
  }
  return starts_with(name, "void ") ? name.substr(5) : name;
}

std::string without_scopes_in_arguments(const std::string& name) {
  const std::size_t arguments = name.find('<');
  std::string made = name.substr(0, arguments);
  for (std::size_t at = arguments; at < name.size(); ++at) {
    if (name.compare(at, 2, "::") != 0 || !is_name_character(made.back())) {
      made += name[at];
      continue;
    }
    while (is_name_character(made.back())) made.pop_back();
    ++at;
  }
  return made;
}

// FNV-1a, since the name is stored and so must not depend on the standard library.
std::string digest_of_name(const std::string& name) {
  std::uint32_t hash = 2166136261U;
  for (const char c : name) hash = (hash ^ static_cast<unsigned char>(c)) * 16777619U;
  std::string digits;
  for (; digits.size() < 8; hash <<= 4U) digits += "0123456789abcdef"[hash >> 28U];
  return digits;
}

}  // namespace

std::string part_name_of(const std::string& demangled) {
  std::string name = without_scopes_in_arguments(
      without_return_type(without_parameters(replaced(demangled, "(anonymous namespace)::", ""))));
  if (name.size() <= longest_part_name) return name;
  return name.substr(0, longest_part_name - 9) + '~' + digest_of_name(name);
}

}  // namespace sdk
}  // namespace gpusweep
