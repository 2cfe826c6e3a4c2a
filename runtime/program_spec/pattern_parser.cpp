// Turns the text of an output_pattern into its instructions, by recursive descent.
#include <algorithm>
#include <cctype>
#include <map>
#include <stdexcept>

#include "program_spec/output_pattern.hpp"
#include "support/failure.hpp"
#include "support/strings.hpp"

namespace gpusweep {
namespace sdk {

class pattern_parser {
 public:
  explicit pattern_parser(const std::string& text)
      : text_(&text), names_value_(contains(text, "(?<value>") || contains(text, "(?P<value>")) {}

  void parse_into(output_pattern& made) {
    made.code_ = alternatives();
    if (!at_end()) fail("a ) has no (; write \\) for the character");
    if (!has_[output_pattern::value])
      fail("it needs parentheses around the number, as in 'time: ([0-9.]+) ms'");
    append(made.code_, single(action::accept));
    made.has_ = has_;
    if (!has_alternatives_) made.required_ = longest_literal_;
  }

 private:
  using action = output_pattern::action;
  using code = std::vector<output_pattern::instruction>;
  using byte_set = std::bitset<256>;

  static const std::size_t most_instructions = 2200;
  static const std::size_t unbounded = most_instructions + 1;
  static const int most_depth = 32;

  [[noreturn]] static void fail(const std::string& cause) { throw std::invalid_argument(cause); }

  static code single(action what, std::ptrdiff_t first = 0, std::ptrdiff_t second = 0) {
    return code(1, output_pattern::instruction{what, first, second, byte_set(), false});
  }
  static std::ptrdiff_t length(const code& part) {
    return static_cast<std::ptrdiff_t>(part.size());
  }
  static void append(code& to, const code& more) {
    if (to.size() + more.size() > most_instructions)
      fail("it is too long, once its {counts} are spelt out");
    to.insert(to.end(), more.begin(), more.end());
  }
  static code one_of(const byte_set& bytes) {
    code made = single(action::take);
    made[0].bytes = bytes;
    made[0].is_separator = bytes.count() <= 8 && (bytes & ascii_where(isdigit)).none();
    return made;
  }
  static code literal(const std::string& text) {
    code made;
    for (const char c : text) append(made, one_of(byte_set().set(static_cast<unsigned char>(c))));
    return made;
  }
  static code either(const code& preferred, const code& other) {
    code made = single(action::fork, 1, length(preferred) + 2);
    append(made, preferred);
    append(made, single(action::jump, length(other) + 1));
    append(made, other);
    return made;
  }
  static byte_set ascii_where(int (*test)(int)) {
    byte_set bytes;
    for (std::size_t c = 0; c < 128; ++c) bytes[c] = test(static_cast<int>(c)) != 0;
    return bytes;
  }

  bool at_end() const { return at_ >= text_->size(); }
  char peek(std::size_t ahead = 0) const {
    return at_ + ahead < text_->size() ? (*text_)[at_ + ahead] : '\0';
  }
  bool take(const std::string& wanted) {
    if (text_->compare(at_, wanted.size(), wanted) != 0) return false;
    at_ += wanted.size();
    return true;
  }

  code alternatives() {
    code made = sequence();
    while (take("|")) {
      has_alternatives_ = has_alternatives_ || depth_ == 0;
      made = either(made, sequence());
    }
    return made;
  }

  code sequence() {
    code made;
    std::string run;  // of plain characters
    while (!at_end() && peek() != '|' && peek() != ')') {
      std::string plain;
      code part = at_ == after_value_ ? unit_or_atom(plain) : atom(plain);
      if (take_count(part) || plain.empty()) {
        run.clear();
      } else if (depth_ == 0) {
        run += plain;
        if (run.size() > longest_literal_.size()) longest_literal_ = run;
      }
      append(made, part);
    }
    return made;
  }

  // A program that scales its times prints the slowest in another unit than the pattern spells out.
  code unit_or_atom(std::string& plain) {
    for (const std::string unit : {"ns", "us", "\u00B5s", "\u03BCs", "ms", "s"}) {
      const char next = peek(unit.size());
      if (is_name_character(next) || contains("?*+{", std::string(1, next)) || !take(unit))
        continue;
      code others = single(action::if_widened);
      append(others, pattern_parser("(?:[num\u00B5\u03BC]?s|sec|min)\\b").alternatives());
      return either(literal(unit), others);
    }
    return atom(plain);
  }

  // Only a label, the line's start or the "/step" of "ms/step" shows that a figure in another unit
  // is the same metric.
  void note_end_of_value(bool has_label) {
    std::size_t unit = text_->find_first_not_of(" *+?", at_);
    while (unit != std::string::npos && text_->compare(unit, 2, "\\s") == 0)
      unit = text_->find_first_not_of(" *+?", unit + 2);
    if (unit == std::string::npos) return;
    const std::string start = text_->substr(unit, 5);
    const bool is_per_thing = contains(start, "s/") || contains(start, "s\\/");
    if (has_label || is_per_thing || starts_with(*text_, "^")) after_value_ = unit;
  }

  // Sets `plain` if the atom is one character that stands for itself.
  code atom(std::string& plain) {
    if (take("(")) return group();
    if (take("[")) return bracket();
    if (take(".")) return one_of(byte_set().set());
    if (take("^")) return single(action::at_start);
    if (take("$")) return single(action::at_end);
    if (take("\\b")) return single(action::at_word_edge);
    if (take("\\B")) return single(action::off_word_edge);
    if (contains("*+?", std::string(1, peek())))
      fail(concat("a ", peek(), " repeats nothing; write \\", peek(), " for the character"));
    byte_set bytes;
    if (take_class(bytes)) return one_of(bytes);
    plain = character();
    return literal(plain);
  }

  // Which group a "(" opens. It is group_count for one that only holds its parts together.
  output_pattern::group group_name() {
    if (take("?:")) return output_pattern::group_count;
    if (peek() != '?') {
      const bool is_value = !names_value_ && !has_[output_pattern::value];
      return is_value ? output_pattern::value : output_pattern::group_count;
    }
    if (take("?<") || take("?P<")) {
      if (take("value>")) return output_pattern::value;
      if (take("unit>")) return output_pattern::unit;
      if (take("part>")) return output_pattern::part;
    }
    fail(
        "of the groups that start with (? only (?:, (?<value>, (?<unit> and (?<part> are "
        "supported");
  }

  // What a value may take besides, in a search that is widened.
  static code if_widened(const std::string& text) {
    code made = single(action::if_widened);
    append(made, pattern_parser(text).alternatives());
    return repeated(made, 0, 1, false);
  }

  static code widened(const code& number) {
    const auto takes_digit = [](const output_pattern::instruction& each) {
      return (each.bytes & ascii_where(isdigit)).any();
    };
    if (std::none_of(number.begin(), number.end(), takes_digit)) return number;
    const std::string between = "[,'_\u00A0\u2009\u202F\u2019]";
    code made = if_widened("[-+\u2212]?(?:\\d{1,3}" + between + ")*");
    append(made, number);
    append(made, if_widened("(?:" + between + R"(\d+)*(?:\.\d+)?(?:[eE][-+]?\d+)?)"));
    return made;
  }

  code group() {
    if (++depth_ > most_depth) fail("it is nested too deeply");
    const output_pattern::group which = group_name();
    if (which != output_pattern::group_count) has_.set(which);
    code inside = alternatives();
    if (!take(")")) fail("a ) is missing; write \\( for the character");
    --depth_;
    if (which == output_pattern::group_count) return inside;
    if (which == output_pattern::value) note_end_of_value(!trimmed(longest_literal_).empty());
    code made = single(action::start_group, which);
    append(made, which == output_pattern::value ? widened(inside) : inside);
    append(made, single(action::end_group, which));
    return made;
  }

  // \d, \s, \w and their opposites.
  bool take_class(byte_set& into) {
    if (peek() != '\\' || !contains("dswDSW", std::string(1, peek(1)))) return false;
    const int letter = std::tolower(peek(1));
    byte_set bytes = ascii_where(letter == 'd' ? isdigit : isspace);
    if (letter == 'w') bytes = ascii_where(isalnum).set('_');
    into |= letter == peek(1) ? bytes : ~bytes;
    at_ += 2;
    return true;
  }

  bool take_named_class(byte_set& into) {
    static const std::map<std::string, int (*)(int)> tests = {
        {"alnum", isalnum}, {"alpha", isalpha}, {"blank", isblank},
        {"digit", isdigit}, {"lower", islower}, {"punct", ispunct},
        {"space", isspace}, {"upper", isupper}, {"xdigit", isxdigit}};
    for (const auto& each : tests) {
      if (!take("[:" + each.first + ":]")) continue;
      into |= ascii_where(each.second);
      return true;
    }
    return false;
  }

  // One character, perhaps escaped, with all its bytes.
  std::string character() {
    const bool is_escaped = take("\\");
    if (at_end()) fail(is_escaped ? "it ends in a backslash" : "a ] is missing");
    std::string made(1, (*text_)[at_++]);
    while ((static_cast<unsigned char>(peek()) & 0xC0U) == 0x80U) made += (*text_)[at_++];
    if (made == "\n" || made == "\r" || (is_escaped && (made == "n" || made == "r"))) {
      if (in_negation_) return "\n";
      fail("a pattern sees one line at a time, without its end");
    }
    if (!is_escaped || made == "_" || !is_name_character(made[0])) return made;
    if (made != "t") fail("\\" + made + " isn't supported");
    return "\t";
  }

  code bracket() {
    const bool is_negated = in_negation_ = take("^");
    byte_set bytes;
    std::vector<std::string> wide;  // characters of several bytes
    for (bool is_first = true; is_first || !take("]"); is_first = false) {
      if (!take_class(bytes) && !take_named_class(bytes)) take_range(bytes, wide);
    }
    in_negation_ = false;
    if (is_negated && !wide.empty()) fail("[^...] takes only ASCII characters");
    code made = one_of(is_negated ? ~bytes : bytes);
    for (const std::string& each : wide) made = either(literal(each), made);
    return made;
  }

  void take_range(byte_set& bytes, std::vector<std::string>& wide) {
    const std::string low = character();
    const std::string high = peek(1) != ']' && take("-") ? character() : low;
    if (low.size() > 1 && low == high) {
      wide.push_back(low);
      return;
    }
    if (low.size() > 1 || high.size() > 1 || high < low)
      fail(concat(low, '-', high, " is no range of ASCII characters"));
    for (unsigned c = static_cast<unsigned char>(low[0]); c <= static_cast<unsigned char>(high[0]);
         ++c) {
      bytes.set(c);
    }
  }

  std::size_t number() {
    std::size_t value = 0;
    for (; isdigit(static_cast<unsigned char>(peek())) != 0; ++at_) {
      value = 10 * value + static_cast<std::size_t>(peek() - '0');
      if (value > most_instructions) fail("a count in braces is too large");
    }
    return value;
  }

  // A brace without a number after it is a plain character, as in JSON.
  bool take_braces(std::size_t& least, std::size_t& most) {
    if (isdigit(static_cast<unsigned char>(peek(1))) == 0 || !take("{")) return false;
    most = least = number();
    if (take(",")) most = peek() == '}' ? std::size_t(unbounded) : number();
    if (!take("}") || most < least) fail("a count is written {2}, {2,} or {2,5}");
    return true;
  }

  // Repeats `part` as a following *, +, ? or {count} says, if there is one.
  bool take_count(code& part) {
    std::size_t least = 0;
    std::size_t most = unbounded;
    if (take("+")) {
      least = 1;
    } else if (take("?")) {
      most = 1;
    } else if (!take("*") && !take_braces(least, most)) {
      return false;
    }
    part = repeated(part, least, most, take("?"));
    return true;
  }

  static code repeated(const code& part, std::size_t least, std::size_t most, bool is_lazy) {
    const auto optional = [&](const code& body) -> code {
      const std::ptrdiff_t past = length(body) + 1;
      code made = is_lazy ? single(action::fork, past, 1) : single(action::fork, 1, past);
      append(made, body);
      return made;
    };
    code made;
    for (std::size_t i = 0; i < least; ++i) append(made, part);
    code rest;
    if (most == unbounded) {
      rest = part;
      append(rest, single(action::jump, -length(part) - 1));
      rest = optional(rest);
    }
    for (std::size_t i = least; most != unbounded && i < most; ++i) {
      rest.insert(rest.begin(), part.begin(), part.end());
      rest = optional(rest);
    }
    append(made, rest);
    return made;
  }

  const std::string* text_;
  bool names_value_;
  std::size_t at_ = 0;
  std::size_t after_value_ = std::string::npos;  // and after the blanks that follow it
  int depth_ = 0;
  std::bitset<output_pattern::group_count> has_;
  bool in_negation_ = false;
  bool has_alternatives_ = false;  // outside all groups
  std::string longest_literal_;    // likewise
};

output_pattern::output_pattern(const std::string& text) {
  pattern_parser(text).parse_into(*this);
}

}  // namespace sdk
}  // namespace gpusweep
