#include "experiment/launch_site.hpp"

#include <fmt/format.h>
#include <algorithm>
#include <span>

#include "base/text.hpp"
#include "kernel_spec/expression.hpp"

namespace gpusweep {
namespace {

using token_span = std::span<const std::string>;

constexpr int most_lookups = 200;

// The texts between the commas, up to a bracket that closes none of theirs or a semicolon.
std::vector<std::string> list_at(token_span tokens) {
  std::vector<std::string> parts(1);
  int depth = 0;
  for (const std::string& each : tokens) {
    if (each == "(" || each == "<") ++depth;
    if (each == ")" || each == ">") --depth;
    if (depth < 0 || each == ";") break;
    if (each == "," && depth == 0) {
      parts.emplace_back();
    } else {
      parts.back() += each;
    }
  }
  return parts;
}

// Follows names to the constants that they were given before a launch.
class constants {
 public:
  constants(token_span before, const sdk::source_outline& source)
      : before_(before), source_(&source) {}

  // Empty unless it is a whole number above 0.
  std::string number(const std::string& text) {
    try {
      const double value = evaluate(text);
      return value >= 1 && value < 1e6 ? fmt::format("{:.0f}", value) : "";
    } catch (const std::invalid_argument&) {
      return "";
    }
  }

  std::vector<std::string> block_shape(const std::string& text) {
    std::vector<std::string> sizes = definition_of(text, "(");
    if (sizes.empty()) sizes = {text};
    for (std::string& each : sizes) each = number(each);
    return sizes.size() > 3 || std::ranges::count(sizes, "") > 0 ? std::vector<std::string>()
                                                                 : sizes;
  }

 private:
  [[nodiscard]] std::vector<std::string> definition_of(const std::string& name,
                                                       std::string_view after) const {
    for (std::size_t at = before_.size(); at-- > 1;) {
      const bool compares = at + 1 < before_.size() && before_[at + 1] == "=";
      if (before_[at - 1] == name && before_[at] == after && !compares)
        return list_at(before_.subspan(at + 1));
    }
    return {};
  }

  double evaluate(const std::string& text) {
    const auto read = [this](const std::string& name) {
      const std::vector<std::string> assigned = definition_of(name, "=");
      if (++lookups_ > most_lookups || (assigned.empty() && !source_->aliases.contains(name)))
        throw std::invalid_argument(name + " is no constant");
      return evaluate(assigned.empty() ? source_->aliases.at(name) : assigned.front());
    };
    return sdk::evaluate(text, read, sdk::arithmetic::whole);
  }

  token_span before_;
  const sdk::source_outline* source_;
  int lookups_ = 0;
};

}  // namespace

launch_site first_launch_of(const std::string& kernel, const sdk::source_outline& source) {
  static const std::vector<std::string> chevrons{"<", "<", "<"};
  for (const sdk::function_outline& function : source.functions) {
    const token_span body = function.body;
    for (auto at = std::ranges::find(body, kernel); at != body.end();
         at = std::find(at + 1, body.end(), kernel)) {
      const token_span statement(at + 1, std::find(at, body.end(), ";"));
      const auto launch = std::ranges::search(statement, chevrons);
      const std::vector<std::string> grid = list_at({launch.end(), statement.end()});
      if (launch.empty() || grid.size() < 2) continue;
      constants known({body.begin(), at}, source);
      launch_site made{{}, known.block_shape(grid[1])};
      if (launch.begin() != statement.begin())
        made.template_arguments =
            transformed(list_at(statement.subspan(1)),
                        [&](const std::string& each) { return known.number(each); });
      return made;
    }
  }
  return {};
}

}  // namespace gpusweep
