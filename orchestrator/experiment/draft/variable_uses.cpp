#include "experiment/draft/variable_uses.hpp"

#include <algorithm>

namespace gpusweep {
namespace {

constexpr std::size_t nowhere = source_stream::nowhere;

class use_reader {
 public:
  explicit use_reader(const source_stream& source) : source_(&source) {}

  [[nodiscard]] bool is_member(std::size_t name) const {
    return is_one_of(text(name - 1), {".", "::"}) || source_->spells(name - 2, "->");
  }

  // `T name`, `T& name`, `T<U> name`, or a later name of `T first, name`.
  [[nodiscard]] bool is_declared(std::size_t name) const {
    if (!is_one_of(text(name + 1), {"=", "(", "{", "[", ";", ",", ")", ":", ">"}) ||
        source_->spells(name + 1, "=="))
      return false;
    if (is_type_word(name - 1)) return true;
    const std::size_t first = at(name).statement;
    if (!is_type_word(first) || at(first).parent != at(name).parent) return false;
    if (text(name - 1) == ",") return is_type_word(first + 1) && !has_chevrons_before(name);
    for (std::size_t i = first; i < name; ++i) {
      if (!is_identifier(text(i)) && !is_one_of(text(i), {"::", "<", ">", "&", "*"})) return false;
    }
    return is_one_of(text(name - 1), {">", "&", "*"}) && !source_->spells(name - 2, ">>") &&
           !has_chevrons_before(name);
  }

  // That of a parameter, or of a loop's own variable, is the block or statement that follows.
  [[nodiscard]] std::size_t end_of_scope(std::size_t name) const {
    const std::size_t parent = at(name).parent;
    if (!is_parameter(name)) return at(parent).close;
    std::size_t end = text(parent) == "(" ? at(parent).close : name;
    while (end < source_->size() && !is_one_of(text(end), {";", "{"})) ++end;
    if (text(end) == "{") end = at(end).close;
    return end != nowhere && text(end + 1) == "else" ? at(at(parent).parent).close : end;
  }

  [[nodiscard]] bool is_parameter(std::size_t name) const {
    return text(at(name).parent) == "(" || text(at(name).statement) == "template";
  }

  // Rather than in a namespace or a class.
  [[nodiscard]] bool is_local(std::size_t name) const {
    const std::size_t open = at(name).parent;
    return is_parameter(name) || text(open - 1) == ")" ||
           (open != nowhere && !source_->has_any(at(open).statement, open,
                                                 {"namespace", "struct", "class", "extern"}));
  }

  // Another namespace's or a class's may be the one that is meant.
  [[nodiscard]] bool has_namesake(std::size_t name) const {
    return std::ranges::any_of(source_->places_of(text(name)), [&](std::size_t other) {
      return other != name && is_declared(other) && !is_local(other);
    });
  }

  [[nodiscard]] bool is_declared_with(std::size_t name,
                                      std::initializer_list<const char*> words) const {
    std::size_t end = at(name).statement;
    while (end < name && (is_identifier(text(end)) || text(end) == "::")) ++end;
    return source_->has_any(at(name).statement, end, words);
  }

  // A number or a dim3 of its own: no parameter, reference, array or type that would round.
  [[nodiscard]] bool is_plain_variable(std::size_t name) const {
    return !is_parameter(name) && !is_one_of(text(name - 1), {"&", "*", ">"}) &&
           text(name + 1) != "[" && !is_declared_with(name, {"char", "extern"}) &&
           is_declared_with(name, {"int", "unsigned", "long", "auto", "dim3", "size_t", "uint",
                                   "int32_t", "uint32_t", "int64_t", "uint64_t"});
  }

  [[nodiscard]] std::optional<variable_uses::write> write_at(std::size_t name,
                                                             std::size_t place) const {
    variable_uses::write made{name, {}, "", after_member(name), always_runs(name, place)};
    if (made.value != name + 1) made.member = static_cast<std::size_t>(text(name + 2)[0] - 'x');
    if (is_one_of(text(made.value), {"+", "-", "*", "/", "%"})) made.operation = text(made.value++);
    if (text(made.value) != "=" || text(made.value + 1) == "=") return std::nullopt;
    ++made.value;
    return made;
  }

  // Of a use that is no plain assignment.
  [[nodiscard]] bool may_change(std::size_t name) const {
    const std::size_t next = after_member(name);
    for (const char* change : {"++", "--", "<<=", ">>=", "&=", "|=", "^=", "."}) {
      if (source_->spells(next, change)) return true;
    }
    for (const char* change : {"++", "--", ">>"}) {
      if (source_->spells(name - 2, change)) return true;
    }
    if (text(name - 1) == "&") return true;
    const bool stands_alone = is_one_of(text(name - 1), {"(", ",", "=", "{", "?", ":", "["}) &&
                              is_one_of(text(next), {")", ",", ";", "}", ":", "]"});
    if (!stands_alone || has_chevrons_before(name)) return false;
    // It may be bound to a reference.
    if (text(name - 1) == "=") return text(name - 3) == "&" || !is_declared(name - 2);
    return !copies_arguments(at(name).parent);
  }

  // A lambda may run later, or more than once.
  [[nodiscard]] bool has_lambda(std::size_t first, std::size_t end) const {
    for (std::size_t i = first; i < std::min(end, source_->size()); ++i) {
      if (text(i) == "[" && !is_identifier(text(i - 1)) && !is_one_of(text(i - 1), {")", "]"}))
        return true;
    }
    return false;
  }

 private:
  [[nodiscard]] const source_stream::token& at(std::size_t i) const { return source_->at(i); }
  [[nodiscard]] const std::string& text(std::size_t i) const { return source_->text(i); }

  [[nodiscard]] bool is_type_word(std::size_t i) const {
    return is_identifier(text(i)) &&
           !is_one_of(text(i), {"return", "else", "do", "case", "goto", "sizeof", "new", "throw"});
  }

  [[nodiscard]] std::size_t after_member(std::size_t name) const {
    return text(name + 1) == "." && is_one_of(text(name + 2), {"x", "y", "z"}) ? name + 3
                                                                               : name + 1;
  }

  // A launch copies both its sizes and its arguments.
  [[nodiscard]] bool has_chevrons_before(std::size_t name) const {
    const std::size_t parent = at(name).parent;
    if (text(parent) == "(" && source_->spells(parent - 3, ">>>")) return true;
    for (std::size_t i = at(name).statement; i < name; ++i) {
      if (at(i).parent == parent && source_->spells(i, "<<<")) return true;
    }
    return false;
  }

  // Whether what is called at this bracket is known to take no reference.
  [[nodiscard]] bool copies_arguments(std::size_t open) const {
    const std::string& callee = text(open - 1);
    if (!is_identifier(callee)) return false;
    if (const source_stream::macro* found = source_->find_macro(callee)) {
      const std::vector<std::string>& body = found->body;
      const auto changes = [](const std::string& a, const std::string& b) {
        return is_one_of(b, {"=", "&"}) || (a == b && is_one_of(a, {"+", "-", ">"})) ||
               (is_identifier(a) && b == "(");
      };
      return found->is_certain && std::ranges::adjacent_find(body, changes) == body.end();
    }
    if (is_one_of(callee, {"dim3", "printf", "min", "max", "if", "while", "switch"}) ||
        text(open - 2) == "dim3")
      return true;
    bool is_known = false;
    for (const std::size_t each : source_->places_of(callee)) {
      if (text(each + 1) != "(" || is_local(each)) continue;
      for (std::size_t i = each; i < std::min(at(each + 1).close, source_->size()); ++i) {
        if (text(i) == "&") return false;
      }
      is_known = true;
    }
    return is_known;
  }

  // It is a statement of its own, in a block that also holds `place`.
  [[nodiscard]] bool always_runs(std::size_t name, std::size_t place) const {
    return at(name).statement == name && text(at(name).parent) == "{" &&
           place < at(at(name).parent).close && !at(name).is_conditional;
  }

  const source_stream* source_;
};

}  // namespace

std::optional<variable_uses> uses_of(const source_stream& source, const std::string& name,
                                     std::size_t place) {
  const use_reader read(source);
  const std::span<const std::size_t> all = source.places_of(name);
  const auto nearest = std::find_if(
      std::make_reverse_iterator(std::ranges::lower_bound(all, place)), all.rend(),
      [&](std::size_t one) { return read.is_declared(one) && read.end_of_scope(one) >= place; });
  if (nearest == all.rend()) return std::nullopt;

  const std::size_t declared = *nearest;
  const std::size_t end = read.end_of_scope(declared);
  const bool is_constant = read.is_declared_with(declared, {"const", "constexpr"});
  variable_uses made;
  made.is_dim3 = read.is_declared_with(declared, {"dim3"});
  made.writes.push_back({declared,
                         {},
                         "",
                         declared + (source.text(declared + 1) == "=" ? 2 : 1),
                         !source.at(declared).is_conditional});
  made.is_followed = read.is_plain_variable(declared) &&
                     (is_constant || (read.is_local(declared) && !source.is_in_a_macro(name)));
  if (!read.is_local(declared) && read.has_namesake(declared)) made.is_followed = false;
  bool is_assigned = false;
  std::size_t hidden_until = 0;
  for (auto each = nearest.base(); each != all.end() && *each < end; ++each) {
    if (*each < hidden_until || read.is_member(*each)) continue;
    if (read.is_declared(*each)) {
      hidden_until = read.end_of_scope(*each);
    } else if (const auto write = read.write_at(*each, place)) {
      is_assigned = true;
      if (source.end_of_item(write->value) < place) made.writes.push_back(*write);
    } else if (!is_constant && read.may_change(*each)) {
      made.is_followed = false;
    }
  }
  if (is_assigned && (is_constant || read.is_declared_with(declared, {"static"}) ||
                      source.has_any(declared, place, {"for", "while", "do", "switch", "catch"}) ||
                      source.has_any(declared, end, {"goto"}) || read.has_lambda(declared, place)))
    made.is_followed = false;
  return made;
}

}  // namespace gpusweep
