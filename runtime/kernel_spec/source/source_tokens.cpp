#include "kernel_spec/source/source_tokens.hpp"

#include <algorithm>
#include <cctype>

#include "support/strings.hpp"

namespace gpusweep {
namespace sdk {
namespace {

std::size_t end_of_literal(const std::string& text, std::size_t start) {
  std::size_t at = start + 1;
  while (at < text.size() && text[at] != text[start] && text[at] != '\n')
    at += text[at] == '\\' ? 2 : 1;
  return at < text.size() && text[at] == text[start] ? at + 1 : at;
}

// Gives where the next token may start. `token` stays empty for a blank or a comment.
std::size_t read_token(const std::string& text, std::size_t at, std::string& token) {
  if (text.compare(at, 2, "//") == 0) return text.find('\n', at);
  if (text.compare(at, 2, "/*") == 0) return std::min(text.find("*/", at + 2), text.size()) + 2;
  if (text[at] != '\n' && std::isgraph(static_cast<unsigned char>(text[at])) == 0) return at + 1;
  std::size_t end = at + (text.compare(at, 2, "::") == 0 || text.compare(at, 2, "##") == 0 ? 2 : 1);
  while (is_name_character(text[at]) && end < text.size() && is_name_character(text[end])) ++end;
  token = text.substr(at, end - at);
  return token == "\"" || token == "'" ? end_of_literal(text, at) : end;
}

}  // namespace

source_tokens::source_tokens(const std::string& text) {
  const std::string whole = replaced(replaced(text, "\\\r\n", ""), "\\\n", "") + '\n';
  std::vector<std::string> line;
  for (std::size_t at = 0; at < whole.size();) {
    std::string token;
    at = read_token(whole, at, token);
    if (!token.empty() && token != "\n") line.push_back(token);
    if (token != "\n" || line.empty()) continue;
    std::vector<std::string>& to = line.front() == "#" ? directives : code;
    to.insert(to.end(), line.begin(), line.end());
    if (line.size() > 3 && line[0] == "#" && line[1] == "define")
      macros.emplace(line[2], joined({line.begin() + 3, line.end()}, " "));
    line.clear();
  }
}

}  // namespace sdk
}  // namespace gpusweep
