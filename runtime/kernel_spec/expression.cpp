#include "kernel_spec/expression.hpp"

#include <algorithm>
#include <cmath>

#include "support/failure.hpp"

namespace gpusweep {
namespace sdk {
namespace {

using operation = expression::operation;

bool is_whole(double number) {
  return number == std::floor(number);
}

double truth_of(bool holds) {
  return holds ? 1 : 0;
}

double compute(operation what, double left, double right) {
  switch (what) {
    case operation::add:
      return left + right;
    case operation::subtract:
      return left - right;
    case operation::multiply:
      return left * right;
    case operation::remainder:
      return std::fmod(left, right);
    case operation::power:
      return std::pow(left, right);
    case operation::least:
      return std::min(left, right);
    case operation::most:
      return std::max(left, right);
    case operation::equal:
      return truth_of(left == right);
    case operation::unequal:
      return truth_of(left != right);
    case operation::less:
      return truth_of(left < right);
    case operation::less_or_equal:
      return truth_of(left <= right);
    case operation::greater:
      return truth_of(left > right);
    case operation::greater_or_equal:
      return truth_of(left >= right);
    default:
      return left / right;
  }
}

}  // namespace

operand::operand(std::string text) : number(std::nan("")), word(std::move(text)) {
  try {
    const expression parsed(word);
    if (parsed.variables().empty()) number = parsed.evaluate({}, arithmetic::real);
  } catch (const std::invalid_argument&) {
    return;  // a word, such as 2/sm
  }
}

void expression::fail(const std::string& cause) const {
  throw std::invalid_argument(concat("in \"", text_, "\": ", cause));
}

std::vector<std::pair<std::string, std::string>> expression::compared_words() const {
  std::vector<std::pair<std::string, std::string>> all;
  for (std::size_t i = 2; i < steps_.size(); ++i) {
    if (steps_[i].what != operation::equal && steps_[i].what != operation::unequal) continue;
    const bool word_is_first = steps_[i - 2].what == operation::constant;
    const step& word = steps_[i - (word_is_first ? 2 : 1)];
    const step& name = steps_[i - (word_is_first ? 1 : 2)];
    if (word.what == operation::constant && name.what == operation::variable &&
        std::isnan(constants_[word.index].number)) {
      all.emplace_back(variables_[name.index], constants_[word.index].word);
    }
  }
  return all;
}

double expression::number_in(const held& value) const {
  if (std::isfinite(value.number)) return value.number;
  if (value.source == nullptr)
    throw std::invalid_argument(concat('"', text_, "\" gives no finite number"));
  if (value.name == nullptr) fail("a word in quotes goes only with == and !=");
  throw std::invalid_argument(
      concat(*value.name, " is ", value.source->word, ", which is no number"));
}

double expression::combine(operation what, const held& left, const held& right,
                           arithmetic mode) const {
  const auto is_word = [](const held& each) {
    return each.source != nullptr && std::isnan(each.number);
  };
  if ((what == operation::equal || what == operation::unequal) &&
      (is_word(left) || is_word(right))) {
    const bool same = left.source != nullptr && right.source != nullptr &&
                      !left.source->word.empty() && left.source->word == right.source->word;
    return truth_of(same == (what == operation::equal));
  }
  const double a = number_in(left);
  const double b = number_in(right);
  if (what == operation::divide && mode == arithmetic::whole && is_whole(a) && is_whole(b))
    return std::trunc(a / b);
  return compute(what, a, b);
}

double expression::evaluate(const std::vector<operand>& values, arithmetic mode) const {
  stack_.clear();
  for (std::size_t at = 0; at < steps_.size();) {
    const step& now = steps_[at++];
    if (now.what == operation::constant) {
      stack_.push_back({constants_[now.index].number, &constants_[now.index], nullptr});
    } else if (now.what == operation::variable) {
      stack_.push_back({values[now.index].number, &values[now.index], &variables_[now.index]});
    } else if (now.what == operation::skip_if_false || now.what == operation::skip_if_true) {
      if ((number_in(stack_.back()) != 0) == (now.what == operation::skip_if_true)) {
        at = now.index;
      } else {
        stack_.pop_back();
      }
    } else if (now.what == operation::function) {
      stack_.back() = {now.function(number_in(stack_.back())), nullptr, nullptr};
    } else {
      const held right = stack_.back();
      stack_.pop_back();
      stack_.back() = {combine(now.what, stack_.back(), right, mode), nullptr, nullptr};
    }
  }
  return number_in(stack_.back());
}

double evaluate(const std::string& text, const variable_reader& read, arithmetic mode) {
  const expression parsed(text);
  std::vector<operand> values;
  for (const std::string& name : parsed.variables()) values.emplace_back(read(name));
  return parsed.evaluate(values, mode);
}

}  // namespace sdk
}  // namespace gpusweep
