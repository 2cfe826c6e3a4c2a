#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <utility>
#include <vector>

// The one expression language. It has numbers as experiment files spell them, words in quotes,
// variables such as `threads.x`, + - * / % ^, comparisons, `and`, `or` and `not`, parentheses, and
// a few functions. True is 1 and false is 0. All of it throws std::invalid_argument with the cause.
namespace gpusweep {
namespace sdk {

enum class arithmetic : std::uint8_t {
  whole,  // one whole number divided by another is rounded toward zero, as in C, except in ceil()
  real
};

// A variable's value.
struct operand {
  explicit operand(double value = 0) : number(value) {}

  // From a parameter's text, which may be a number, `true`, `false` or any word.
  explicit operand(std::string text);

  double number;     // NaN for a word
  std::string word;  // as it was written
};

// Parsed once, to be evaluated many times. One thread at a time may use it.
class expression {
 public:
  explicit expression(std::string text);

  // Each once, in the order in which evaluate() takes their values.
  const std::vector<std::string>& variables() const { return variables_; }

  // Each variable that is compared with a word in quotes, and that word.
  std::vector<std::pair<std::string, std::string>> compared_words() const;

  double evaluate(const std::vector<operand>& values, arithmetic mode) const;

  enum class operation : std::uint8_t {
    constant,
    variable,
    function,
    skip_if_false,  // these two keep their operand if they skip
    skip_if_true,
    add,
    subtract,
    multiply,
    divide,
    divide_exactly,
    remainder,
    power,
    least,
    most,
    equal,
    unequal,
    less,
    less_or_equal,
    greater,
    greater_or_equal
  };

  // Of a stack machine.
  struct step {
    operation what;
    std::size_t index;  // of a constant, a variable, or the step to skip to
    double (*function)(double);
  };

 private:
  friend class expression_parser;

  struct held {
    double number;
    const operand* source;    // null for what was computed
    const std::string* name;  // null unless it is a variable
  };

  [[noreturn]] void fail(const std::string& cause) const;
  double number_in(const held& value) const;
  double combine(operation what, const held& left, const held& right, arithmetic mode) const;

  std::string text_;
  std::vector<std::string> variables_;
  std::vector<operand> constants_;
  std::vector<step> steps_;
  mutable std::vector<held> stack_;
};

using variable_reader = std::function<double(const std::string& name)>;

double evaluate(const std::string& text, const variable_reader& read, arithmetic mode);

}  // namespace sdk
}  // namespace gpusweep
