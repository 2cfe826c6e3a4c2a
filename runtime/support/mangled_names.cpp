#include "support/mangled_names.hpp"

#include <cxxabi.h>
#include <cstdlib>
#include <memory>

#include "support/strings.hpp"

namespace gpusweep {
namespace sdk {
namespace {

// The places of that character outside all brackets.
std::vector<std::size_t> outer_places(const std::string& text, char wanted) {
  std::vector<std::size_t> all;
  int depth = 0;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (depth == 0 && text[i] == wanted) all.push_back(i);
    if (contains("<({[", {text[i]})) ++depth;
    if (contains(">)}]", {text[i]})) --depth;
  }
  return all;
}

std::string plain_type(const std::string& type) {
  return replaced(replaced(replaced(type, " const", ""), " restrict", ""), " ", "");
}

}  // namespace

std::string demangled(const std::string& name) {
  // Without the test, `f` would be the type float.
  const std::unique_ptr<char, void (*)(void*)> readable(
      starts_with(name, "_Z") ? abi::__cxa_demangle(name.c_str(), nullptr, nullptr, nullptr)
                              : nullptr,
      std::free);
  return readable ? readable.get() : name;
}

function_name::function_name(const std::string& mangled)
    : whole(replaced(demangled(mangled), "(anonymous namespace)::", "")) {
  const std::vector<std::size_t> lists = outer_places(whole, '(');
  has_types = !lists.empty();
  if (has_types) {
    const std::string list =
        whole.substr(lists.back() + 1, whole.rfind(')') - lists.back() - 1) + ',';
    std::size_t start = 0;
    for (const std::size_t end : outer_places(list, ',')) {
      if (end > start) parameter_types.push_back(plain_type(list.substr(start, end - start)));
      start = end + 1;
    }
    whole.erase(lists.back());
  }
  // A template's name has its result before it.
  const std::vector<std::size_t> spaces = outer_places(whole, ' ');
  if (!spaces.empty()) whole.erase(0, spaces.back() + 1);
  const std::vector<std::size_t> colons = outer_places(whole, ':');
  bare = whole.substr(colons.empty() ? 0 : colons.back() + 1);
  bare = bare.substr(0, bare.find('<'));
}

}  // namespace sdk
}  // namespace gpusweep
