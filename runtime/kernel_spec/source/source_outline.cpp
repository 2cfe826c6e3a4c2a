#include "kernel_spec/source/source_outline.hpp"

#include <algorithm>

#include "kernel_spec/source/source_tokens.hpp"
#include "kernel_spec/value_type.hpp"
#include "support/strings.hpp"

namespace gpusweep {
namespace sdk {
namespace {

using token_list = std::vector<std::string>;

const int deepest_scope = 64;

bool has_token(const token_list& tokens, const std::string& wanted) {
  return std::find(tokens.begin(), tokens.end(), wanted) != tokens.end();
}

token_list slice(const token_list& tokens, std::size_t first, std::size_t end) {
  end = std::min(end, tokens.size());
  return {tokens.begin() + static_cast<std::ptrdiff_t>(std::min(first, end)),
          tokens.begin() + static_cast<std::ptrdiff_t>(end)};
}

std::size_t position_of(const token_list& tokens, const std::string& wanted) {
  return static_cast<std::size_t>(std::find(tokens.begin(), tokens.end(), wanted) - tokens.begin());
}

// Of the bracket that closes the one at `open`, or the end.
std::size_t closing_of(const token_list& tokens, std::size_t open, const char* close) {
  std::size_t at = open;
  for (int depth = 0; at < tokens.size(); ++at) {
    if (tokens[at] == tokens[open]) ++depth;
    if (tokens[at] == close && --depth == 0) break;
  }
  return at;
}

std::string spelled(const token_list& tokens) {
  std::string text;
  for (const std::string& each : tokens) {
    if (!text.empty() && is_name_character(each[0]) &&
        (is_name_character(text.back()) || text.back() == '*'))
      text += ' ';
    text += each;
  }
  return text;
}

token_list without_attributes(const token_list& tokens) {
  static const token_list with_arguments = {"__launch_bounds__", "__align__",   "alignas",
                                            "__attribute__",     "__maxnreg__", "__cluster_dims__"};
  static const token_list bare = {"__restrict__", "__restrict", "__grid_constant__",
                                  "static",       "inline",     "volatile",
                                  "public",       ":"};
  token_list kept;
  for (std::size_t at = 0; at < tokens.size(); ++at) {
    if (has_token(with_arguments, tokens[at])) {
      at = closing_of(tokens, at + 1, ")");
    } else if (!has_token(bare, tokens[at])) {
      kept.push_back(tokens[at]);
    }
  }
  return kept;
}

std::vector<token_list> between_commas(const token_list& tokens) {
  std::vector<token_list> parts(tokens.empty() ? 0 : 1);
  int depth = 0;
  for (const std::string& each : tokens) {
    if (each == "(" || each == "<" || each == "[") ++depth;
    if (each == ")" || each == ">" || each == "]") --depth;
    if (each == "," && depth <= 0) {
      parts.emplace_back();
    } else {
      parts.back().push_back(each);
    }
  }
  return parts;
}

declaration declaration_of(token_list tokens) {
  static const token_list no_type = {"struct", "typedef", "extern", "__constant__", "__device__"};
  static const token_list no_name = {"int", "float", "double", "char", "long", "short", "bool"};
  declaration made;
  made.initial = spelled(slice(tokens, position_of(tokens, "=") + 1, tokens.size()));
  tokens = slice(tokens, 0, position_of(tokens, "="));
  for (std::size_t at = position_of(tokens, "["); at < tokens.size() && tokens[at] == "[";) {
    const std::size_t close = closing_of(tokens, at, "]");
    made.extents.push_back(spelled(slice(tokens, at + 1, close)));
    at = close + 1;
  }
  tokens = slice(tokens, 0, position_of(tokens, "["));
  tokens.erase(std::remove_if(tokens.begin(), tokens.end(),
                              [](const std::string& each) { return has_token(no_type, each); }),
               tokens.end());
  if (tokens.size() > 1 && is_name_character(tokens.back()[0]) &&
      !has_token(no_name, tokens.back())) {
    made.name = tokens.back();
    tokens.pop_back();
  }
  made.type = trimmed(spelled(tokens));
  return made;
}

std::vector<declaration> parameters_in(const token_list& tokens) {
  std::vector<declaration> all;
  if (tokens == token_list{"void"}) return all;
  for (const token_list& each : between_commas(tokens)) all.push_back(declaration_of(each));
  return all;
}

// As in `float *a, b[3]`, where each has the first one's type, without its star.
std::vector<declaration> variables_of(const token_list& tokens) {
  std::vector<declaration> all;
  for (token_list each : between_commas(tokens)) {
    if (!all.empty()) each.insert(each.begin(), replaced(all.front().type, "*", " ") + ' ');
    all.push_back(declaration_of(each));
  }
  return all;
}

class outline_reader {
 public:
  outline_reader(const token_list& tokens, source_outline& to) : tokens_(&tokens), to_(&to) {}

  void read_file() {
    while (at_ < tokens_->size()) read_scope("", nullptr, 0);
  }

 private:
  // Up to its closing brace. `fields` is null unless it is a struct's.
  void read_scope(const std::string& prefix, std::vector<declaration>* fields, int depth) {
    token_list head;
    while (at_ < tokens_->size()) {
      const std::string& token = (*tokens_)[at_++];
      if (token == "}") return;
      if (token == ";") {
        read_statement(without_attributes(head), prefix, fields);
        head.clear();
      } else if (token == "{") {
        head = read_block(without_attributes(head), prefix, depth + 1);
      } else {
        head.push_back(token);
      }
    }
  }

  // Gives what of the head belongs to the statement that goes on after the block.
  token_list read_block(token_list head, const std::string& prefix, int depth) {
    const bool may_nest = depth < deepest_scope && !head.empty();
    if (may_nest && (head.front() == "namespace" || head == token_list{"extern", "\""})) {
      const std::string name =
          head.front() == "namespace" ? spelled(slice(head, 1, head.size())) : "";
      read_scope(name.empty() ? prefix : prefix + name + "::", nullptr, depth);
      return {};
    }
    std::vector<declaration> templated;
    if (head.size() > 1 && head.front() == "template") {
      const std::size_t close = closing_of(head, 1, ">");
      templated = parameters_in(slice(head, 2, close));
      head = slice(head, close + 1, head.size());
    }
    const std::size_t keyword = std::min(position_of(head, "struct"), position_of(head, "class"));
    if (may_nest && keyword < head.size() && !has_token(head, "(") && !has_token(head, "=") &&
        !has_token(head, "enum")) {
      const std::string name = keyword + 1 < head.size()
                                   ? head[keyword + 1]
                                   : "unnamed_" + std::to_string(to_->structs.size());
      std::vector<declaration> fields;
      read_scope(prefix, &fields, depth);
      to_->structs.emplace(name, fields);
      head = slice(head, 0, keyword);
      head.push_back(name);
      return head;
    }
    const std::size_t open = at_ - 1;
    at_ = closing_of(*tokens_, open, "}") + 1;
    const bool is_value =
        position_of(head, "=") < position_of(head, "(") && !has_token(head, "operator");
    if (!has_token(head, "(") || is_value) return head;
    add_function(head, prefix, templated, slice(*tokens_, open + 1, at_ - 1));
    return {};
  }

  void add_function(const token_list& head, const std::string& prefix,
                    const std::vector<declaration>& templated, token_list body) const {
    const std::size_t open = position_of(head, "(");
    if (open == 0 || !is_name_character(head[open - 1][0])) return;
    function_outline made;
    made.name = prefix + head[open - 1];
    made.is_kernel = has_token(head, "__global__");
    made.is_device = has_token(head, "__device__");
    made.template_parameters = templated;
    made.parameters = parameters_in(slice(head, open + 1, closing_of(head, open, ")")));
    made.body = std::move(body);
    to_->functions.push_back(std::move(made));
  }

  void read_statement(const token_list& head, const std::string& prefix,
                      std::vector<declaration>* fields) const {
    if (head.size() > 3 && head[0] == "using" && head[2] == "=") {
      to_->aliases.emplace(head[1], spelled(slice(head, 3, head.size())));
      return;
    }
    const std::size_t parenthesis = position_of(head, "(");
    if (head.size() < 2 || head[0] == "using" ||
        parenthesis < std::min(position_of(head, "="), position_of(head, "[")))
      return;
    for (declaration each : variables_of(head)) {
      if (each.name.empty()) continue;
      if (head[0] == "typedef") {
        to_->aliases.emplace(each.name, each.type);
      } else if (fields != nullptr) {
        fields->push_back(each);
      } else if (has_token(head, "__constant__") || has_token(head, "__device__")) {
        each.name = prefix + each.name;
        if (has_token(head, "=") && each.initial.empty()) each.initial = "{}";
        to_->symbols.push_back(each);
      } else if (has_token(head, "const") || has_token(head, "constexpr")) {
        to_->aliases.emplace(each.name, each.initial);
      }
    }
  }

  const token_list* tokens_;
  source_outline* to_;
  std::size_t at_ = 0;
};

}  // namespace

void source_outline::add(const std::string& text) {
  const source_tokens tokens(text);
  words.insert(tokens.code.begin(), tokens.code.end());
  words.insert(tokens.directives.begin(), tokens.directives.end());
  aliases.insert(tokens.macros.begin(), tokens.macros.end());
  outline_reader(tokens.code, *this).read_file();
}

const std::vector<declaration>* source_outline::fields_of(const std::string& type) const {
  std::string name = base_type_name(type);
  for (int step = 0; step < deepest_scope; ++step) {
    name = name.substr(0, name.find('<'));
    name = name.substr(name.rfind(':') + 1);
    if (structs.count(name) != 0) return &structs.at(name);
    if (aliases.count(name) == 0) break;
    name = base_type_name(aliases.at(name));
  }
  return nullptr;
}

}  // namespace sdk
}  // namespace gpusweep
