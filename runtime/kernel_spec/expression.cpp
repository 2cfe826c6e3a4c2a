#include "kernel_spec/expression.hpp"

#include <algorithm>
#include <cmath>
#include <locale>
#include <map>
#include <sstream>

#include "support/failure.hpp"
#include "support/strings.hpp"

namespace gpusweep {
namespace sdk {
namespace {

bool is_digit(char c) {
  return c >= '0' && c <= '9';
}

bool is_whole(double number) {
  return number == std::floor(number);
}

// Recursive descent, which evaluates as it goes.
class parser {
 public:
  parser(const std::string& text, const variable_reader& read, arithmetic mode)
      : text_(&text), read_(&read), mode_(mode) {}

  double whole_text() {
    const double value = sum();
    if (!at_end()) fail(concat("unexpected \"", text_->substr(at_), '"'));
    return value;
  }

 private:
  [[noreturn]] void fail(const std::string& cause) const {
    throw std::invalid_argument(concat("in \"", *text_, "\": ", cause));
  }

  char peek(std::size_t ahead = 0) const {
    return at_ + ahead < text_->size() ? (*text_)[at_ + ahead] : '\0';
  }
  bool at_end() {
    while (peek() == ' ' || peek() == '\t' || peek() == '\n') ++at_;
    return at_ >= text_->size();
  }
  bool take(char wanted) {
    if (at_end() || peek() != wanted) return false;
    ++at_;
    return true;
  }

  double sum() {
    for (double value = product();;) {
      if (take('+')) {
        value += product();
      } else if (take('-')) {
        value -= product();
      } else {
        return value;
      }
    }
  }

  double product() {
    for (double value = factor();;) {
      if (take('*')) {
        value *= factor();
      } else if (take('%')) {
        value = std::fmod(value, factor());
      } else if (take('/')) {
        const double divisor = factor();
        const bool rounds = mode_ == arithmetic::whole && is_whole(value) && is_whole(divisor);
        value = rounds ? std::trunc(value / divisor) : value / divisor;
      } else {
        return value;
      }
    }
  }

  double factor() {
    if (++depth_ > 64) fail("it is nested too deeply");
    double value = 0;
    if (take('-')) {
      value = -factor();
    } else {
      value = atom();
      if (take('^')) value = std::pow(value, factor());
    }
    --depth_;
    return value;
  }

  double atom() {
    if (take('(')) return until_closed(sum());
    if (is_digit(peek()) || (peek() == '.' && is_digit(peek(1)))) return number();
    const std::string name = word();
    if (name.empty())
      fail(at_end() ? "it ends too early" : concat("unexpected \"", text_->substr(at_), '"'));
    return take('(') ? until_closed(call(name)) : (*read_)(name);
  }

  double until_closed(double value) {
    if (!take(')')) fail("a ) is missing");
    return value;
  }

  std::string word() {
    std::string name;
    for (; is_name_character(peek()) || peek() == '.'; ++at_) name += peek();
    return name;
  }

  double number() {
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
    if (!(stream >> value) || !stream.eof()) fail(digits + " is no number");
    at_end();
    return value * multiplier(word());
  }

  double multiplier(const std::string& written) const {
    static const std::map<std::string, double> known = {
        {"", 1},    {"f", 1},     {"k", 1e3},      {"K", 1e3},        {"M", 1e6},
        {"G", 1e9}, {"Ki", 1024}, {"Mi", 1048576}, {"Gi", 1073741824}};
    const bool in_bytes = !written.empty() && written.back() == 'B';
    const auto found = known.find(written.substr(0, written.size() - (in_bytes ? 1 : 0)));
    if (found == known.end())
      fail(concat("a number is followed by \"", written, "\"; is a * missing?"));
    return found->second;
  }

  double call(const std::string& name) {
    if (name == "min" || name == "max") {
      double value = sum();
      while (take(',')) value = name == "min" ? std::min(value, sum()) : std::max(value, sum());
      return value;
    }
    const arithmetic outer = mode_;
    if (name == "ceil") mode_ = arithmetic::real;
    const double value = sum();
    mode_ = outer;
    if (name == "ceil") return std::ceil(value);
    if (name == "floor") return std::floor(value);
    if (name == "sqrt") return std::sqrt(value);
    if (name == "log2") return std::log2(value);
    fail("unknown function " + name + "; there are min, max, ceil, floor, sqrt and log2");
  }

  const std::string* text_;
  const variable_reader* read_;
  arithmetic mode_;
  std::size_t at_ = 0;
  int depth_ = 0;
};

}  // namespace

double evaluate(const std::string& expression, const variable_reader& read, arithmetic mode) {
  const double value = parser(expression, read, mode).whole_text();
  if (!std::isfinite(value))
    throw std::invalid_argument(concat('"', expression, "\" gives no finite number"));
  return value;
}

std::vector<std::string> variables_in(const std::string& expression) {
  std::vector<std::string> names;
  const variable_reader collect = [&](const std::string& name) -> double {
    names.push_back(name);
    return 1;
  };
  parser(expression, collect, arithmetic::real).whole_text();
  return names;
}

}  // namespace sdk
}  // namespace gpusweep
