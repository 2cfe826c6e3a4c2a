#include "engine/inputs/build_targets.hpp"

#include <algorithm>
#include <array>

#include "base/text.hpp"
#include "engine/inputs/file_kinds.hpp"

namespace gpusweep {
namespace {

std::string target_name(const std::string& file) {
  const std::string name = bare_name(file);
  return name.starts_with("lib") ? name.substr(3) : name;
}

bool is_library(const std::string& file) {
  return bare_name(file).starts_with("lib") &&
         (file.ends_with(".so") || file.find(".so.") != std::string::npos || file.ends_with(".a") ||
          file.ends_with(".la"));
}

// As in `LIB := libk.so`, `set(NAME k)` and `project(k)`. The name is empty for any other line.
std::pair<std::string, std::string> variable_in(const std::string& line) {
  const std::vector<std::string> words = path_words(line);
  if (words.size() < 2) return {};
  if (lower(words[0]) == "project") return {"PROJECT_NAME", words[1]};
  if (lower(words[0]) == "set" && words.size() == 3) return {words[1], words[2]};
  const std::size_t equals = line.find('=');
  if (equals == std::string::npos || path_words(line.substr(0, equals)).size() != 1) return {};
  const std::string value(trim(line.substr(equals + 1)));
  if (value.find(' ') != std::string::npos) return {};
  return {words[0], value};
}

// What a line names as its product: before a rule's colon, after `-o` or `ar`, or for automake.
std::vector<std::string> products_in(const std::string& line) {
  std::vector<std::string> words = path_words(line);
  if (!words.empty() && words[0].ends_with("LIBRARIES") && words[0].starts_with("lib_"))
    return words;
  const std::size_t colon = line.find_first_of(":=#\t");
  if (colon != std::string::npos && line[colon] == ':' &&
      line.find('=', colon) != line.find_first_not_of(':', colon))
    return path_words(line.substr(0, colon));
  std::vector<std::string> all;
  words = split(line, ' ');
  for (std::size_t i = 1; i < words.size(); ++i) {
    const std::vector<std::string> tool = path_words(i > 1 ? lower(words[i - 2]) : "");
    if (words[i - 1] == "-o" || (!tool.empty() && tool.back() == "ar"))
      std::ranges::copy(path_words(words[i]), std::back_inserter(all));
  }
  return all;
}

}  // namespace

void build_targets::add_script(const std::string& text) {
  std::string expanded;
  for (std::string line : split(text, '\n')) {
    for (std::size_t at = 0; (at = line.find('$', at)) != std::string::npos; ++at) {
      const std::size_t end = line.find_first_of(")}", at);
      if (end == std::string::npos || end < at + 2) continue;
      const auto known = variables_.find(line.substr(at + 2, end - at - 2));
      if (known == variables_.end()) continue;
      line.replace(at, end + 1 - at, known->second);
      at += known->second.size() - 1;
    }
    // A bound on its length keeps variables that double each other from filling the memory.
    if (const auto [name, value] = variable_in(line); !name.empty() && value.size() < 256)
      variables_[name] = value;
    add_line(line);
    if (!trim(line).starts_with('#')) expanded += line + '\n';
  }
  add_declared_libraries(expanded);
}

// As in `k: k.c`, `-o k`, `LIB = libk.so` and `add_executable(k`.
void build_targets::add_line(const std::string& line) {
  std::string before;
  for (const std::string& word : path_words(line)) {
    const bool is_declared = before.ends_with("library") || before.ends_with("executable");
    if ((word.starts_with("lib") && is_library(word)) || before == "-o" ||
        before == "output_name" ||
        (is_declared && before != "find_library" && line.find("IMPORTED") == std::string::npos) ||
        (before.empty() && line.find(word + ':') != std::string::npos))
      any_.insert(target_name(word));
    before = lower(word);
  }
  for (const std::string& word : products_in(line)) {
    if (is_library(word)) libraries_.insert(target_name(word));
  }
}

// As CMake and Meson do it. A call may take several lines.
void build_targets::add_declared_libraries(const std::string& text) {
  constexpr std::array calls{"add_library",    "cuda_add_library", "library",
                             "shared_library", "static_library",   "both_libraries"};
  constexpr std::array without_file{"IMPORTED", "INTERFACE", "ALIAS", "OBJECT"};
  const std::vector<std::string> pieces = split(text, '(');
  for (std::size_t i = 1; i < pieces.size(); ++i) {
    const std::vector<std::string> before = path_words(lower(pieces[i - 1]));
    const std::vector<std::string> words = path_words(pieces[i].substr(0, pieces[i].find(')')));
    if (before.empty() || words.empty()) continue;
    if (std::ranges::count(calls, before.back()) > 0 &&
        std::ranges::find_first_of(words, without_file) == words.end())
      libraries_.insert(target_name(words[0]));
    const auto renamed = std::ranges::find(words, "OUTPUT_NAME");
    if (words.end() - renamed > 1 && libraries_.contains(target_name(words[0])))
      libraries_.insert(target_name(renamed[1]));
  }
}

bool build_targets::may_give(const std::string& path) const {
  const std::string name = target_name(path);
  return is_systems(path) ? is_library(path) && libraries_.contains(name)
                          : any_.contains(name) || libraries_.contains(name);
}

}  // namespace gpusweep
