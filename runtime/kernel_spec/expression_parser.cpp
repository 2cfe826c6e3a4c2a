// Turns an expression's text into its steps, by recursive descent.
#include <cmath>
#include <cstring>
#include <locale>
#include <map>
#include <sstream>

#include "kernel_spec/expression.hpp"
#include "support/failure.hpp"
#include "support/strings.hpp"

namespace gpusweep {
namespace sdk {
namespace {

using operation = expression::operation;
using unary = double (*)(double);

const int deepest = 64;

bool is_digit(char c) {
  return c >= '0' && c <= '9';
}

const std::map<std::string, unary>& functions() {
  static const std::map<std::string, unary> all = {
      {"abs", [](double x) { return std::fabs(x); }},
      {"ceil", [](double x) { return std::ceil(x); }},
      {"floor", [](double x) { return std::floor(x); }},
      {"sqrt", [](double x) { return std::sqrt(x); }},
      {"log2", [](double x) { return std::log2(x); }}};
  return all;
}

}  // namespace

class expression_parser {
 public:
  explicit expression_parser(expression& into) : made_(&into), text_(&into.text_) {}

  void whole_text() {
    either();
    if (peek() == '=') made_->fail("equality is written ==");
    if (!at_end()) fail_here();
  }

 private:
  [[noreturn]] void fail_here() {
    made_->fail(at_end() ? "it ends too early" : concat("unexpected \"", text_->substr(at_), '"'));
  }

  char peek(std::size_t ahead = 0) const {
    return at_ + ahead < text_->size() ? (*text_)[at_ + ahead] : '\0';
  }
  bool at_end() {
    while (peek() == ' ' || peek() == '\t' || peek() == '\n') ++at_;
    return at_ >= text_->size();
  }
  bool sees(const char* token) {
    const std::size_t length = std::strlen(token);
    return !at_end() && text_->compare(at_, length, token) == 0 &&
           !(is_name_character(*token) && is_name_character(peek(length)));
  }
  bool take(const char* token) {
    if (!sees(token)) return false;
    at_ += std::strlen(token);
    return true;
  }

  void emit(operation what, std::size_t index = 0) {
    made_->steps_.push_back({what, index, nullptr});
  }
  void apply(unary function) { made_->steps_.push_back({operation::function, 0, function}); }
  void constant(double number, const std::string& word = "") {
    emit(operation::constant, made_->constants_.size());
    made_->constants_.emplace_back(number);
    made_->constants_.back().word = word;
  }
  void nested(void (expression_parser::*part)()) {
    if (++depth_ > deepest) made_->fail("it is nested too deeply");
    (this->*part)();
    --depth_;
  }

  // The right side isn't evaluated where the left decides.
  void logic(const char* word, const char* sign, operation skip,
             void (expression_parser::*side)()) {
    (this->*side)();
    while (take(word) || take(sign)) {
      const std::size_t jump = made_->steps_.size();
      emit(skip);
      (this->*side)();
      made_->steps_[jump].index = made_->steps_.size();
      apply([](double x) { return x != 0 ? 1.0 : 0.0; });
    }
  }
  void either() { logic("or", "||", operation::skip_if_true, &expression_parser::both); }
  void both() { logic("and", "&&", operation::skip_if_false, &expression_parser::negation); }

  // As in Python, `not a == b` denies the comparison. `!` binds as tightly as it does in C.
  void negation() {
    if (take("not")) {
      nested(&expression_parser::negation);
      deny();
      return;
    }
    sum();
    if (compare() && compare()) made_->fail("join two comparisons with `and`");
  }
  void deny() {
    apply([](double x) { return x == 0 ? 1.0 : 0.0; });
  }

  bool compare() {
    static const std::pair<const char*, operation> signs[] = {
        {"==", operation::equal},         {"!=", operation::unequal},
        {"<=", operation::less_or_equal}, {">=", operation::greater_or_equal},
        {"<", operation::less},           {">", operation::greater}};
    const auto* sign = std::begin(signs);
    while (sign != std::end(signs) && !take(sign->first)) ++sign;
    if (sign == std::end(signs)) return false;
    sum();
    emit(sign->second);
    return true;
  }

  void sum() {
    for (product(); sees("+") || sees("-");) {
      const char sign = (*text_)[at_++];
      product();
      emit(sign == '+' ? operation::add : operation::subtract);
    }
  }

  void product() {
    const operation divide = in_ceil_ ? operation::divide_exactly : operation::divide;
    for (factor(); sees("*") || sees("/") || sees("%");) {
      const char sign = (*text_)[at_++];
      factor();
      const operation other = sign == '*' ? operation::multiply : operation::remainder;
      emit(sign == '/' ? divide : other);
    }
  }

  void factor() { nested(&expression_parser::signed_power); }
  void signed_power() {
    if (take("-")) {
      factor();
      apply([](double x) { return -x; });
    } else if (take("!")) {
      factor();
      deny();
    } else {
      atom();
      if (!take("^")) return;
      factor();
      emit(operation::power);
    }
  }

  void atom() {
    if (take("(")) {
      either();
      close();
    } else if (is_digit(peek()) || (peek() == '.' && is_digit(peek(1)))) {
      number();
    } else if (peek() == '\'' || peek() == '"') {
      quoted();
    } else {
      named();
    }
  }

  void close() {
    if (!take(")")) made_->fail("a ) is missing");
  }

  void quoted() {
    const std::size_t end = text_->find(peek(), at_ + 1);
    if (end == std::string::npos) made_->fail(concat("a closing ", peek(), " is missing"));
    constant(std::nan(""), text_->substr(at_ + 1, end - at_ - 1));
    at_ = end + 1;
  }

  std::string word() {
    std::string name;
    for (; is_name_character(peek()) || peek() == '.'; ++at_) name += peek();
    return name;
  }

  void named() {
    const std::string name = word();
    if (name.empty()) fail_here();
    if (name == "true" || name == "false") {
      constant(name == "true" ? 1 : 0, name);
    } else if (take("(")) {
      call(name);
      close();
    } else {
      const auto known = positions_.emplace(name, positions_.size());
      if (known.second) made_->variables_.push_back(name);
      emit(operation::variable, known.first->second);
    }
  }

  void number() {
    std::string digits;
    for (; is_digit(peek()) || peek() == '.' || peek() == '_'; ++at_) {
      if (peek() != '_') digits += peek();
    }
    const std::size_t sign = peek(1) == '-' || peek(1) == '+' ? 1 : 0;
    if ((peek() == 'e' || peek() == 'E') && is_digit(peek(1 + sign))) {
      digits += text_->substr(at_, 1 + sign);
      for (at_ += 1 + sign; is_digit(peek()); ++at_) digits += peek();
    }
    std::istringstream stream(digits);
    stream.imbue(std::locale::classic());
    double value = 0;
    if (!(stream >> value) || !stream.eof()) made_->fail(digits + " is no number");
    constant(sees("and") || sees("or") ? value : value * multiplier(word()));
  }

  // A duration is in nanoseconds, as a parameter's is.
  double multiplier(const std::string& written) const {
    static const std::map<std::string, double> known = {
        {"", 1},     {"f", 1},     {"k", 1e3},      {"K", 1e3},         {"M", 1e6},
        {"G", 1e9},  {"Ki", 1024}, {"Mi", 1048576}, {"Gi", 1073741824}, {"ns", 1},
        {"us", 1e3}, {"ms", 1e6},  {"s", 1e9}};
    const bool in_bytes = !written.empty() && written.back() == 'B';
    const auto found = known.find(written.substr(0, written.size() - (in_bytes ? 1 : 0)));
    if (found == known.end())
      made_->fail(concat("a number is followed by \"", written, "\"; is a * missing?"));
    return found->second;
  }

  void call(const std::string& name) {
    if (name == "min" || name == "max") {
      for (either(); take(",");) {
        either();
        emit(name == "min" ? operation::least : operation::most);
      }
      return;
    }
    if (functions().count(name) == 0) {
      made_->fail("unknown function " + name +
                  "; there are min, max, abs, ceil, floor, sqrt and log2");
    }
    const bool outer = in_ceil_;
    in_ceil_ = in_ceil_ || name == "ceil";
    either();
    in_ceil_ = outer;
    apply(functions().at(name));
  }

  expression* made_;
  const std::string* text_;
  std::map<std::string, std::size_t> positions_;  // of the variables
  std::size_t at_ = 0;
  int depth_ = 0;
  bool in_ceil_ = false;
};

expression::expression(std::string text) : text_(std::move(text)) {
  expression_parser(*this).whole_text();
}

}  // namespace sdk
}  // namespace gpusweep
