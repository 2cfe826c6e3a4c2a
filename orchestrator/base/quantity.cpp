#include "base/quantity.hpp"

#include <fmt/format.h>
#include <array>
#include <charconv>
#include <cmath>
#include <span>

#include "base/error.hpp"
#include "base/text.hpp"

namespace gpusweep {
namespace {

struct multiplier {
  std::string_view suffix;
  double factor;
};

constexpr auto count_multipliers = std::to_array<multiplier>({{"", 1},
                                                              {"k", 1e3},
                                                              {"m", 1e6},
                                                              {"g", 1e9},
                                                              {"t", 1e12},
                                                              {"ki", 0x1p10},
                                                              {"mi", 0x1p20},
                                                              {"gi", 0x1p30},
                                                              {"ti", 0x1p40}});

// Both the micro sign and the Greek letter mu are in use.
constexpr auto nanosecond_multipliers = std::to_array<multiplier>({{"ns", 1},
                                                                   {"us", 1e3},
                                                                   {"\u00B5s", 1e3},
                                                                   {"\u03BCs", 1e3},
                                                                   {"ms", 1e6},
                                                                   {"s", 1e9},
                                                                   {"sec", 1e9},
                                                                   {"min", 60e9},
                                                                   {"h", 3600e9}});

std::optional<double> factor_of(std::span<const multiplier> multipliers, std::string_view suffix) {
  const std::string wanted = lower(suffix);
  for (const multiplier& entry : multipliers) {
    if (entry.suffix == wanted) return entry.factor;
  }
  return std::nullopt;
}

// Reads a decimal number from the front of `text`, and removes it.
std::optional<double> take_number(std::string& text) {
  const auto digit = [&](std::size_t i) { return i < text.size() && is_digits({&text[i], 1}); };
  std::string plain;
  for (std::size_t i = text.starts_with('+') ? 1 : 0; i < text.size(); ++i) {
    if (text[i] != '_' || i == 0 || !digit(i - 1) || !digit(i + 1)) plain += text[i];
  }
  double number = 0;
  const auto [end, error] = std::from_chars(plain.data(), plain.data() + plain.size(), number);
  if (error != std::errc{} || !std::isfinite(number)) return std::nullopt;
  text = trim(std::string_view(plain).substr(static_cast<std::size_t>(end - plain.data())));
  return number;
}

std::int64_t whole(double number, std::string_view text, std::string_view what) {
  // From here on, a double no longer holds every integer.
  if (std::abs(number) >= 0x1p53) throw input_error(json_quote(text) + " is too large");
  const double rounded = std::round(number);
  if (std::abs(number - rounded) > std::abs(number) * 1e-15) {
    throw input_error(fmt::format("{} is not {}", json_quote(text), what));
  }
  return static_cast<std::int64_t>(rounded);
}

}  // namespace

std::optional<quantity> split_quantity(std::string_view text) {
  std::string rest(trim(text));
  auto number = take_number(rest);
  if (number && rest.starts_with('^')) {
    rest = std::string(trim(std::string_view(rest).substr(1)));
    const auto exponent = take_number(rest);
    if (!exponent) return std::nullopt;
    number = std::copysign(std::pow(std::abs(*number), *exponent), *number);
  }
  if (!number) return std::nullopt;
  return quantity{*number, rest};
}

std::int64_t parse_count(std::string_view text) {
  // A bare "m" could as well mean milli.
  if (const auto parts = split_quantity(text); parts && parts->unit != "m") {
    if (const auto factor = factor_of(count_multipliers, parts->unit))
      return whole(parts->number * *factor, text, "a whole number");
  }
  throw input_error(json_quote(text) + " is not a whole number; write it like 4096, 2^12 or 4Ki");
}

std::int64_t parse_bytes(std::string_view text) {
  if (const auto parts = split_quantity(text)) {
    std::string unit = lower(parts->unit);
    if (unit.ends_with('b')) unit.pop_back();
    if (const auto factor = factor_of(count_multipliers, unit))
      return whole(parts->number * *factor, text, "a whole number of bytes");
  }
  throw input_error(json_quote(text) + " is not a size; write it like 4096, 48KiB or 1MB");
}

std::chrono::nanoseconds parse_duration(std::string_view text) {
  const auto parts = split_quantity(text);
  if (parts && parts->unit.empty() && parts->number == 0) return {};
  const auto factor = parts ? factor_of(nanosecond_multipliers, parts->unit) : std::nullopt;
  if (!parts || !factor) {
    throw input_error(json_quote(text) +
                      " is not a duration; write a number and a unit: ns, us, ms, s or min");
  }
  if (parts->number < 0) throw input_error(json_quote(text) + " is a negative duration");
  return std::chrono::nanoseconds(
      whole(parts->number * *factor, text, "a whole number of nanoseconds"));
}

double parse_real(std::string_view text) {
  const auto parts = split_quantity(text);
  if (!parts || !parts->unit.empty() || !std::isfinite(parts->number))
    throw input_error(json_quote(text) + " is not a number");
  return parts->number;
}

double parse_fraction(std::string_view text) {
  const auto parts = split_quantity(text);
  if (parts && (parts->unit.empty() || parts->unit == "%")) {
    const double fraction = parts->unit.empty() ? parts->number : parts->number / 100;
    if (fraction >= 0 && fraction < 1) return fraction;
  }
  throw input_error(json_quote(text) + " is not a share below 100%; write it like 5% or 0.05");
}

std::optional<double> microseconds_per(std::string_view unit) {
  const auto factor = factor_of(nanosecond_multipliers, trim(unit));
  if (!factor) return std::nullopt;
  return *factor / 1e3;
}

std::string duration_text(std::chrono::nanoseconds duration) {
  std::int64_t count = duration.count();
  if (count == 0) return "0";
  constexpr std::array units{"ns", "us", "ms", "s"};
  std::size_t unit = 0;
  for (; unit + 1 < units.size() && count % 1000 == 0; ++unit) count /= 1000;
  return fmt::format("{}{}", count, units.at(unit));
}

std::string real_text(double number) {
  return fmt::format("{}", number == 0 ? 0.0 : number);
}

}  // namespace gpusweep
