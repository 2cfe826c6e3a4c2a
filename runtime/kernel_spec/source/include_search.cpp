#include "kernel_spec/source/include_search.hpp"

#include <algorithm>

#include "support/strings.hpp"
#include "support/system.hpp"

namespace gpusweep {
namespace sdk {
namespace {

std::size_t end_of_name(const std::string& text, std::size_t at) {
  while (at < text.size() && is_name_character(text[at])) ++at;
  return at;
}

// Past blanks, and comments that end in this line.
std::size_t past_blanks(const std::string& line, std::size_t at) {
  for (;;) {
    at = std::min(line.find_first_not_of(" \t\r\f", at), line.size());
    const std::size_t end = line.compare(at, 2, "/*") == 0 ? line.find("*/", at + 2) : line.size();
    if (end >= line.size()) return at;
    at = end + 2;
  }
}

// The header or the macro that is named there. Its name is empty if there is neither.
inclusion inclusion_at(const std::string& line, std::size_t at, bool is_test) {
  at = past_blanks(line, at);
  const bool is_quoted = line[at] == '"';
  if (!is_quoted && line[at] != '<')
    return {line.substr(at, end_of_name(line, at) - at), false, true, is_test};
  const std::size_t end = line.find(is_quoted ? '"' : '>', at + 1);
  return {end == std::string::npos ? "" : line.substr(at + 1, end - at - 1), is_quoted, false,
          is_test};
}

// In a condition, a header's name in brackets can only be for __has_include, maybe through a macro.
void add_tests(const std::string& line, bool is_condition, std::vector<inclusion>& to) {
  for (std::size_t at = line.find('('); at != std::string::npos; at = line.find('(', at + 1)) {
    const std::size_t word = line.rfind("__has_include", at);
    const bool is_direct =
        word != std::string::npos && past_blanks(line, end_of_name(line, word)) == at;
    const inclusion tested = inclusion_at(line, at + 1, true);
    if (!tested.name.empty() && (is_direct || (is_condition && !tested.is_macro)))
      to.push_back(tested);
  }
}

void add_directive(const std::string& line, directives& to) {
  const std::size_t start = past_blanks(line, 0);
  const std::size_t end = end_of_name(line, start);
  const std::string word = line.substr(start, end - start);
  if (word == "include" || word == "include_next" || word == "import") {
    const inclusion wanted = inclusion_at(line, end, false);
    if (!wanted.name.empty()) to.inclusions.push_back(wanted);
  } else if (word == "if" || word == "elif") {
    add_tests(line, true, to.inclusions);
  } else if (word == "define") {
    const std::size_t name = past_blanks(line, end);
    const std::size_t body = end_of_name(line, name);
    to.macros.emplace(line.substr(name, body - name), line.substr(body, 4096));
    if (contains(line, "__has_include")) add_tests(line, false, to.inclusions);
  }
}

// Whether only blanks, a comment or a byte order mark come before it in its line.
bool starts_line(const std::string& text, std::size_t at) {
  while (at > 0 && (text[at - 1] == ' ' || text[at - 1] == '\t' || text[at - 1] == '\f')) --at;
  return at == 0 || text[at - 1] == '\n' || text[at - 1] == '\r' || text[at - 1] == '\xBF' ||
         (at >= 2 && text.compare(at - 2, 2, "*/") == 0);
}

}  // namespace

directives directives_in(const std::string& text) {
  directives found;
  for (std::size_t at = text.find('#'); at != std::string::npos; at = text.find('#', at)) {
    if (!starts_line(text, at++)) continue;
    std::string line;
    for (bool goes_on = true; goes_on && at < text.size();) {
      const std::size_t end = std::min(text.find_first_of("\r\n", at), text.size());
      line.append(text, at, end - at);
      goes_on = !line.empty() && line.back() == '\\';
      if (goes_on) line.pop_back();
      at = std::min(end + (text.compare(end, 2, "\r\n") == 0 ? 2 : 1), text.size());
    }
    add_directive(line, found);
  }
  return found;
}

void include_search::define(const std::string& macro) {
  const std::size_t end = end_of_name(macro, 0);
  macros_.emplace(macro.substr(0, end),
                  replaced(macro.substr(macro[end] == '=' ? end + 1 : end), "\\\"", "\""));
}

bool include_search::visit(const std::string& path) {
  const auto known = sought_.find(path);
  if (known != sought_.end()) return known->second;
  const std::string file = find_(path);
  if (!file.empty() && found_.insert(file).second) unread_.push_back(file);
  return sought_[path] = !file.empty();
}

void include_search::add_file(const std::string& path) {
  visit(path);
}

void include_search::add_header(const std::string& name, const std::string& beside) {
  if (starts_with(name, "/")) {
    visit(name);
    return;
  }
  if (!beside.empty()) visit(beside + '/' + name);
  for (const std::string& folder : folders_) visit((folder + '/').append(name));
}

void include_search::follow(const inclusion& wanted, const std::string& beside) {
  add_header(wanted.name, wanted.is_quoted ? beside : "");
}

// A macro that nothing defines stands in a branch that isn't taken.
void include_search::expand(const inclusion& use, const std::string& beside,
                            std::set<std::string>& seen) {
  if (!seen.insert(use.name).second) return;
  const auto bodies = macros_.equal_range(use.name);
  for (auto each = bodies.first; each != bodies.second; ++each) {
    const std::string& body = each->second;
    const std::size_t start = past_blanks(body, 0);
    const inclusion value = inclusion_at(body, start, use.is_test);
    const std::size_t next = past_blanks(body, start + value.name.size());
    const bool is_alias =
        value.is_macro && (next == body.size() || body.compare(next, 2, "//") == 0);
    // Braces are filled in by each cell.
    if (!value.is_macro && !contains(value.name, "{")) {
      follow(value, beside);
    } else if (is_alias) {
      expand(value, beside, seen);
    } else {
      computed_name_ = use.name;
      has_computed_test_ = has_computed_test_ || use.is_test;
    }
  }
}

bool include_search::may_compute_absolute_path() const {
  using macro = std::pair<const std::string, std::string>;
  const auto is_absolute = [](const macro& each) -> bool {
    const std::string& body = each.second;
    const std::size_t start = past_blanks(body, 0);
    return body[start] == '/' && is_name_character(body[start + 1]);
  };
  return !computed_name_.empty() && std::any_of(macros_.begin(), macros_.end(), is_absolute);
}

void include_search::finish() {
  do {
    while (!unread_.empty()) {
      const std::string file = unread_.back();
      unread_.pop_back();
      const directives found = read_(file);
      macros_.insert(found.macros.begin(), found.macros.end());
      for (const inclusion& each : found.inclusions) {
        if (each.is_macro) {
          macro_uses_.emplace_back(each, directory_of(file));
        } else {
          follow(each, directory_of(file));
        }
      }
    }
    for (const auto& use : macro_uses_) {
      std::set<std::string> seen;
      expand(use.first, use.second, seen);
    }
  } while (!unread_.empty());
}

}  // namespace sdk
}  // namespace gpusweep
