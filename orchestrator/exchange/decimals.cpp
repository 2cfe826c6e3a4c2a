#include "exchange/decimals.hpp"

namespace gpusweep {
namespace {

std::optional<std::string> without_grouping(std::string digits, char separator) {
  for (const char* space : {"\u00A0", "\u202F", "\u2019", "'", " "}) {
    digits = replace_all(std::move(digits), space, {&separator, 1});
  }
  const auto groups = split(digits, separator);
  if (groups.size() == 1) return digits;
  const auto is_group = [](const std::string& group) { return group.size() == 3; };
  if (groups[0].empty() || groups[0].size() > 3 || groups[0][0] == '0' ||
      !std::all_of(groups.begin() + 1, groups.end(), is_group)) {
    return std::nullopt;
  }
  return join(groups, "");
}

}  // namespace

std::optional<std::string> plain_number(std::string_view text, decimal_mark mark) {
  const std::string unsigned_text = replace_all(std::string(text), "\u2212", "-");
  std::string_view rest = unsigned_text;
  const std::string sign = rest.starts_with('-') ? "-" : "";
  if (rest.starts_with('-') || rest.starts_with('+')) rest.remove_prefix(1);
  const std::string_view exponent = rest.substr(std::min(rest.find_first_of("eE"), rest.size()));
  rest.remove_suffix(exponent.size());

  const auto halves = split(rest, mark == decimal_mark::point ? '.' : ',');
  const auto whole = without_grouping(halves[0], mark == decimal_mark::point ? ',' : '.');
  const std::string fraction = halves.size() == 2 ? halves[1] : "";
  if (halves.size() > 2 || !whole || !is_digits(*whole + fraction)) return std::nullopt;
  return sign + *whole + (fraction.empty() ? "" : "." + fraction) + std::string(exponent);
}

std::optional<decimal_mark> mark_shown_by(std::string_view text) {
  const bool as_point = plain_number(text, decimal_mark::point).has_value();
  if (as_point == plain_number(text, decimal_mark::comma).has_value()) return std::nullopt;
  return as_point ? decimal_mark::point : decimal_mark::comma;
}

}  // namespace gpusweep
