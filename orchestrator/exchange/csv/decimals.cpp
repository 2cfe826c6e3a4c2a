#include "exchange/csv/decimals.hpp"

#include "base/quantity.hpp"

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

bool is_ambiguous(const std::string& text) {
  const auto as_point = plain_number(text, decimal_mark::point);
  const auto as_comma = plain_number(text, decimal_mark::comma);
  return as_point && as_comma && as_point != as_comma;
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

void number_reader::see(const std::string& text, bool is_whole) {
  if (is_given_) return;
  std::optional<decimal_mark> shown = mark_shown_by(text);
  if (!shown && is_whole && is_ambiguous(text))
    shown = text.find(',') != std::string::npos ? decimal_mark::point : decimal_mark::comma;
  if (shown && mark_ && shown != mark_) {
    throw input_error(json_quote(text) +
                      " has another decimal mark than the numbers above it, so the file is "
                      "ambiguous; make them alike");
  }
  if (shown) mark_ = shown;
}

std::optional<double> number_reader::read(const std::string& text) const {
  if (!mark_ && is_ambiguous(text)) {
    throw input_error(
        json_quote(text) +
        " is ambiguous, and could be a fraction or thousands; pass --decimal point or "
        "--decimal comma");
  }
  const auto plain = plain_number(text, mark_.value_or(decimal_mark::point));
  const auto parts = plain ? split_quantity(*plain) : std::nullopt;
  return parts && parts->unit.empty() ? std::optional(parts->number) : std::nullopt;
}

}  // namespace gpusweep
