#include "experiment/draft/launch_site.hpp"

#include <fmt/format.h>
#include <algorithm>
#include <cmath>

#include "base/text.hpp"
#include "experiment/draft/variable_uses.hpp"
#include "kernel_spec/expression.hpp"

namespace gpusweep {
namespace {

constexpr int most_lookups = 200;
constexpr std::size_t longest_expression = 1000;

using token_texts = std::vector<std::string>;

// A number, or up to three of a dim3. Empty if it isn't known.
struct sizes {
  std::vector<double> values;
  bool is_certain = false;
};

// Those between the commas, if all the texts are one pair of brackets. Otherwise none.
std::vector<std::span<const std::string>> items_in(std::span<const std::string> list) {
  if (list.empty() || !is_one_of(list.front(), {"(", "{"})) return {};
  std::vector<std::span<const std::string>> items;
  int depth = 0;
  auto start = list.begin() + 1;
  for (auto each = list.begin(); each != list.end(); ++each) {
    if (is_one_of(*each, {"(", "{"})) ++depth;
    if (is_one_of(*each, {")", "}"})) --depth;
    if ((depth == 0) != (each + 1 == list.end())) return {};
    if (depth == 0 || (depth == 1 && *each == ","))
      items.emplace_back(std::exchange(start, each + 1), each);
  }
  return items;
}

// A whole number of C++ in decimal digits. Empty for any other token.
std::string literal_in(const std::string& token) {
  char* end = nullptr;
  const std::uint64_t value = std::strtoull(token.c_str(), &end, 0);
  const bool is_whole =
      end != token.c_str() && std::string_view(end).find_first_not_of("uUlL") == std::string::npos;
  return is_whole ? std::to_string(value) : "";
}

// Follows the names in an expression to the constants that they were given before it.
class constants {
 public:
  explicit constants(const source_stream& source) : source_(&source) {}

  // Of the tokens from `first` up to `end`.
  sizes evaluate(std::size_t first, std::size_t end) {
    token_texts texts;
    bool is_certain = true;
    for (std::size_t i = first; i < end; ++i) {
      if (!expand(source_->text(i), texts) || source_->at(i).is_conditional) is_certain = false;
    }
    sizes made = sizes_in(texts, first);
    made.is_certain = made.is_certain && is_certain && !made.values.empty();
    return made;
  }

 private:
  // Macros are text: twice `16 + 16` is 48. Gives whether all of them are certain.
  bool expand(const std::string& token, token_texts& to) {
    const source_stream::macro* found = source_->find_macro(token);
    if (found == nullptr || found->has_parameters || to.size() > longest_expression ||
        ++lookups_ > most_lookups) {
      to.push_back(token);
      return found == nullptr;
    }
    bool is_certain = found->is_certain;
    for (const std::string& each : found->body) is_certain = expand(each, to) && is_certain;
    return is_certain;
  }

  // `block`, `dim3(a, b)`, `{a, b}`, `(a, b)` after a declared name, or a number.
  sizes sizes_in(std::span<const std::string> texts, std::size_t place) {
    if (texts.size() == 1 && is_identifier(texts.front())) return variable(texts.front(), place);
    const bool is_cast = !texts.empty() && texts.front() == "dim3";
    const std::span<const std::string> list = texts.subspan(is_cast ? 1 : 0);
    const auto items = items_in(list);
    if (items.empty()) return number_in(texts, place);
    if (items.size() == 1) return sizes_in(items.front(), place);
    // Anywhere else, a comma between parentheses is an operator.
    const bool is_list = is_cast || list.front() == "{" || is_identifier(source_->text(place - 1));
    if (items.size() > 3 || !is_list) return {};
    sizes made{{}, true};
    for (const auto& each : items) {
      const sizes one = number_in(each, place);
      if (one.values.empty()) return {};
      made.values.push_back(one.values.front());
      made.is_certain = made.is_certain && one.is_certain;
    }
    return made;
  }

  // Only what means the same in C++ as in an experiment's expressions gets there.
  sizes number_in(std::span<const std::string> texts, std::size_t place) {
    std::string plain;
    bool is_certain = true;
    for (std::size_t i = 0; i < texts.size(); ++i) {
      const std::string& token = texts[i];
      const std::size_t left = texts.size() - i - 1;
      if (is_one_of(token, {"+", "-", "*", "/", "%", "(", ")"})) {
        if (i > 0 && token == texts[i - 1] && token != "(" && token != ")") return {};
        plain += token;
      } else if (token == "<" && i == 1 && left == 2 && texts[2] == "<") {
        plain += "*2^";
        ++i;
      } else if (is_identifier(token)) {
        const sizes named = variable(token, place);
        std::size_t member = 0;
        if (left >= 2 && texts[i + 1] == "." && is_one_of(texts[i + 2], {"x", "y", "z"}))
          member = static_cast<std::size_t>(texts[i += 2][0] - 'x');
        if (named.values.empty()) return {};
        plain += fmt::format("({:.0f})", member < named.values.size() ? named.values[member] : 1);
        is_certain = is_certain && named.is_certain;
      } else {
        plain += "(" + literal_in(token) + ")";
      }
    }
    return computed(plain, is_certain);
  }

  static sizes computed(const std::string& text, bool is_certain) {
    try {
      const double value = sdk::evaluate(
          text, [](const std::string& /*name*/) { return std::nan(""); }, sdk::arithmetic::whole);
      // Beyond these, the type would decide.
      return value >= 0 && value < 0x1p31 ? sizes{{value}, is_certain} : sizes();
    } catch (const std::invalid_argument&) {
      return {};
    }
  }

  // Where a write can't be followed, the value before it remains as a guess.
  sizes variable(const std::string& name, std::size_t place) {
    const auto uses = ++lookups_ > most_lookups ? std::nullopt : uses_of(*source_, name, place);
    if (!uses) return {};
    sizes now;
    for (const variable_uses::write& each : uses->writes) {
      const std::size_t end = source_->end_of_item(each.value);
      sizes given =
          uses->is_dim3 && end == each.value ? sizes{{1}, true} : evaluate(each.value, end);
      if (each.member || !each.operation.empty()) given = changed(now, each, given);
      if (!given.values.empty() && (each.always_runs || now.values.empty()))
        now.values = given.values;
      now.is_certain = given.is_certain && each.always_runs;
    }
    now.is_certain = now.is_certain && uses->is_followed;
    return now;
  }

  static sizes changed(sizes now, const variable_uses::write& by, sizes given) {
    if (now.values.empty() || given.values.size() != 1) return {};
    const std::size_t member = by.member.value_or(0);
    now.values.resize(std::max(now.values.size(), member + 1), 1);
    if (!by.operation.empty()) {
      given = computed(
          fmt::format("{:.0f}{}{:.0f}", now.values[member], by.operation, given.values.front()),
          given.is_certain);
    }
    if (given.values.empty()) return {};
    now.values[member] = given.values.front();
    now.is_certain = now.is_certain && given.is_certain;
    return now;
  }

  const source_stream* source_;
  int lookups_ = 0;
};

// Empty unless all are whole numbers above 0.
token_texts texts_of(const sizes& found) {
  if (std::ranges::any_of(found.values, [](double each) { return each < 1 || each >= 1e6; }))
    return {};
  return transformed(found.values, [](double each) { return fmt::format("{:.0f}", each); });
}

// Reads the template's arguments after a name, if it has any. Gives the place after them.
std::size_t read_template_arguments(const source_stream& source, std::size_t name,
                                    token_texts& to) {
  std::size_t at = name + 1;
  if (source.text(at) != "<" || source.spells(at, "<<")) return at;
  std::size_t start = ++at;
  for (int depth = 1; depth > 0 && at < source.size() && source.text(at) != ";"; ++at) {
    if (source.at(at).close != source_stream::nowhere) at = source.at(at).close;
    if (source.text(at) == "<") ++depth;
    if (source.text(at) == ">") --depth;
    if (depth > 1 || (depth == 1 && source.text(at) != ",")) continue;
    to.push_back(join(texts_of(constants(source).evaluate(std::exchange(start, at + 1), at)), ""));
  }
  return at;
}

token_texts without_last_ones(token_texts threads) {
  while (threads.size() > 1 && threads.back() == "1") threads.pop_back();
  return threads;
}

}  // namespace

launch_site launch_of(const std::string& kernel, const source_stream& source) {
  std::optional<launch_site> chosen;
  bool is_certain = !source.is_in_a_macro(kernel);
  for (const std::size_t name : source.places_of(kernel)) {
    launch_site made;
    const std::size_t next = read_template_arguments(source, name, made.template_arguments);
    if (!source.spells(next, "<<<")) {
      // Unless it is declared here, or asked about, its address may be launched in any way.
      const std::string callee = source.callee_around(name);
      is_certain = is_certain && (source.text(next) == "(" || callee.starts_with("cudaFunc") ||
                                  callee.starts_with("cudaOccupancy"));
      continue;
    }
    const std::size_t comma = source.end_of_item(next + 3);
    const sizes threads = source.text(comma) == ","
                              ? constants(source).evaluate(comma + 1, source.end_of_item(comma + 1))
                              : sizes();
    made.threads = texts_of(threads);
    if (!chosen || (chosen->threads.empty() && !made.threads.empty())) chosen = made;
    is_certain = is_certain && threads.is_certain && !made.threads.empty() &&
                 without_last_ones(made.threads) == without_last_ones(chosen->threads);
  }
  if (!chosen) return {};
  chosen->are_threads_certain = is_certain;
  return *chosen;
}

}  // namespace gpusweep
