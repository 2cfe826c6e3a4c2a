#include "experiment/draft/source_stream.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "kernel_spec/source/source_tokens.hpp"

namespace gpusweep {
namespace {

// No C++ has these tokens.
constexpr const char* directive_start = "@";
constexpr const char* directive_end = "`";
constexpr const char* parameters_follow = "\\";

// The tokenizer sets directives apart, and so would lose where they stand. Here they become code.
std::string with_marked_directives(const std::string& text) {
  std::string marked;
  for (const std::string& line :
       split(replace_all(replace_all(text, "\\\r\n", ""), "\\\n", ""), '\n')) {
    std::string rest(trim(line));
    if (!rest.starts_with('#')) {
      marked.append(line).append("\n");
      continue;
    }
    rest = trim(rest.substr(1));
    const std::size_t name_end = rest.find_first_of(" \t(", rest.find_first_not_of(" \t", 6));
    if (rest.starts_with("define") && name_end != std::string::npos && rest[name_end] == '(')
      rest.insert(name_end, parameters_follow);
    marked.append(directive_start).append(rest).append("\n").append(directive_end).append("\n");
  }
  return marked;
}

bool starts_with_guard(const std::vector<std::string>& all) {
  return all.size() > 8 && all[0] == directive_start && all[1] == "ifndef" && all[5] == "define" &&
         all[6] == all[2] && all[7] == directive_end;
}

}  // namespace

bool is_identifier(const std::string& token) {
  return is_plain(token, "_") && !is_digits(token.substr(0, 1));
}

bool is_one_of(const std::string& token, std::initializer_list<std::string_view> words) {
  return std::ranges::count(words, token) > 0;
}

void source_stream::add(const std::string& text) {
  const std::vector<std::string> all = sdk::source_tokens(with_marked_directives(text)).code;
  int depth = 0;
  int depth_of_guard = starts_with_guard(all) ? 1 : 0;
  // A comment that starts in a directive has swallowed its end, and with that some code.
  bool has_lost_code = false;
  for (auto each = all.begin(); each != all.end(); ++each) {
    const bool is_conditional = depth > depth_of_guard || has_lost_code;
    if (*each != directive_start) {
      if (*each != directive_end) add_token(*each, is_conditional);
      continue;
    }
    const auto end = std::find_if(each + 1, all.end(), [](const std::string& one) {
      return is_one_of(one, {directive_start, directive_end});
    });
    has_lost_code = has_lost_code || end == all.end() || *end != directive_end;
    const std::span<const std::string> directive(each + 1, end);
    each = end - 1;
    if (directive.empty()) continue;
    const std::string& kind = directive.front();
    if (kind.starts_with("if")) ++depth;
    if (depth == depth_of_guard && (kind.starts_with("el") || kind == "endif")) depth_of_guard = 0;
    if (kind == "endif") depth = std::max(0, depth - 1);
    if (directive.size() > 1 && is_one_of(kind, {"define", "undef"}))
      add_macro(directive, is_conditional || has_lost_code);
  }
}

void source_stream::add_macro(std::span<const std::string> directive, bool is_conditional) {
  const auto [found, is_new] = macros_.try_emplace(directive[1]);
  macro& known = found->second;
  const std::span<const std::string> body = directive.subspan(2);
  known.is_certain = is_new && !is_conditional && directive.front() == "define";
  words_of_macros_.insert(body.begin(), body.end());
  if (!known.body.empty()) return;
  known.body = {body.begin(), body.end()};
  known.has_parameters = !body.empty() && body.front() == parameters_follow;
}

void source_stream::add_token(const std::string& text, bool is_conditional) {
  const std::size_t position = tokens_.size();
  const std::size_t parent = open_.empty() ? nowhere : open_.back();
  tokens_.push_back({text, is_conditional, parent, nowhere, statement_});
  if (is_identifier(text)) places_[text].push_back(position);
  if (is_one_of(text, {"(", "[", "{"})) open_.push_back(position);
  if (is_one_of(text, {")", "]", "}"}) && parent != nowhere) {
    tokens_[parent].close = position;
    open_.pop_back();
  }
  // Braces that hold no statement are an initialiser's, and the statement around them goes on.
  if (text == "}" && parent != nowhere && !is_one_of(this->text(position - 1), {";", "}", "{"})) {
    statement_ = tokens_[parent].statement;
  } else if (is_one_of(text, {"{", "}"}) || (text == ";" && this->text(parent) != "(")) {
    statement_ = position + 1;
  }
}

const source_stream::token& source_stream::at(std::size_t position) const {
  static const token none;
  return position < tokens_.size() ? tokens_[position] : none;
}

std::span<const std::size_t> source_stream::places_of(const std::string& name) const {
  const auto found = places_.find(name);
  return found == places_.end() ? std::span<const std::size_t>() : found->second;
}

const source_stream::macro* source_stream::find_macro(const std::string& name) const {
  const auto found = macros_.find(name);
  return found == macros_.end() ? nullptr : &found->second;
}

bool source_stream::is_in_a_macro(const std::string& name) const {
  return words_of_macros_.contains(name);
}

bool source_stream::has_any(std::size_t first, std::size_t end,
                            std::initializer_list<const char*> words) const {
  return std::ranges::any_of(words, [&](const char* word) {
    const std::span<const std::size_t> places = places_of(word);
    const auto next = std::ranges::lower_bound(places, first);
    return next != places.end() && *next < end;
  });
}

std::size_t source_stream::end_of_item(std::size_t first) const {
  std::size_t end = first;
  while (end < size() && !is_one_of(text(end), {",", ";", ")", "]", "}"}) && !spells(end, ">>>"))
    end = (at(end).close != nowhere ? at(end).close : end) + 1;
  return end;
}

bool source_stream::spells(std::size_t first, std::string_view characters) const {
  for (std::size_t i = 0; i < characters.size(); ++i) {
    if (text(first + i) != characters.substr(i, 1)) return false;
  }
  return true;
}

std::string source_stream::callee_around(std::size_t position) const {
  const std::size_t open = at(position).parent;
  return text(open) == "(" && is_identifier(text(open - 1)) ? text(open - 1) : "";
}

}  // namespace gpusweep
