#include "exchange/csv/dates.hpp"

#include <fmt/format.h>
#include <chrono>
#include <regex>

#include "base/utc.hpp"

namespace gpusweep {
namespace {

namespace chrono = std::chrono;

// A text split into its date's words and its time of day.
struct date_parts {
  std::vector<std::string> words;
  int month_by_name = 0;
  bool dotted = false;
  chrono::milliseconds since_midnight{0};  // in UTC
  bool valid = true;
};

int number(const std::ssub_match& digits) {
  return digits.matched ? std::stoi(digits.str()) : 0;
}

// Reads the time of day, and leaves the date in `text`.
void take_time(std::string& text, date_parts& parts) {
  static const std::regex time(
      R"((?:t|,? +(?:at +)?)(\d\d?):(\d\d)(?::(\d\d)(?:[.,](\d+))?)? *(?:([ap])\.?m\.?)? *(?:z|utc|gmt)? *(?:([+-])(\d\d):?(\d\d)?)?( +\d{4})?$)");
  std::smatch found;
  if (!std::regex_search(text, found, time)) return;
  int hour = number(found[1]);
  parts.valid =
      hour < (found[5].matched ? 13 : 24) && number(found[2]) < 60 && number(found[3]) <= 60;
  if (found[5].matched) hour = hour % 12 + (found[5] == "p" ? 12 : 0);
  const chrono::minutes offset(number(found[7]) * 60 + number(found[8]));
  parts.since_midnight = chrono::hours(hour) + chrono::minutes(number(found[2])) +
                         chrono::seconds(number(found[3])) +
                         chrono::milliseconds(std::stoi((found[4].str() + "000").substr(0, 3))) -
                         (found[6] == "-" ? -offset : offset);
  text = found.prefix().str() + found[9].str();
}

int position_among(const std::string& word, std::string_view names) {
  int position = 1;
  for (const std::string& name : split(names, ' ')) {
    if (word.size() >= 3 && name.starts_with(word)) return position;
    ++position;
  }
  return 0;
}

date_parts split_date(std::string_view original) {
  date_parts parts;
  std::string text = replace_all(lower(trim(original.substr(0, 100))), "\u202F", " ");
  take_time(text, parts);
  if (text.size() == 8 && is_digits(text)) text.insert(6, "-").insert(4, "-");
  parts.dotted = text.find('.') != std::string::npos;
  std::ranges::replace_if(
      text, [](char c) { return c == '-' || c == '/' || c == '.' || c == ','; }, ' ');
  for (const std::string& word : split(text, ' ')) {
    const int month = position_among(
        word,
        "january february march april may june july august september october november december");
    if (month != 0) {
      parts.month_by_name = month;
    } else if (is_digits(word) && word.size() <= 4) {
      parts.words.push_back(word);
    } else if (!word.empty() &&
               position_among(word, "monday tuesday wednesday thursday friday saturday sunday") ==
                   0) {
      parts.valid = false;
    }
  }
  parts.valid = parts.valid && parts.words.size() == (parts.month_by_name != 0 ? 2 : 3) &&
                (parts.words.front().size() == 4) != (parts.words.back().size() == 4);
  return parts;
}

bool has_open_order(const date_parts& parts) {
  return parts.valid && parts.month_by_name == 0 && parts.words[2].size() == 4;
}

std::optional<date_order> order_of(const date_parts& parts) {
  if (!has_open_order(parts)) return std::nullopt;
  if (parts.dotted || std::stoi(parts.words[0]) > 12) return date_order::dmy;
  return std::stoi(parts.words[1]) > 12 ? std::optional(date_order::mdy) : std::nullopt;
}

chrono::year_month_day day_of(date_parts parts, std::optional<date_order> order) {
  std::vector<std::string>& words = parts.words;
  if (has_open_order(parts) && order == date_order::mdy) std::swap(words[0], words[1]);
  if (words.back().size() == 4) std::ranges::reverse(words);
  const int month = parts.month_by_name != 0 ? parts.month_by_name : std::stoi(words[1]);
  return chrono::year(std::stoi(words.front())) / std::min(month, 99) /
         std::min(std::stoi(words.back()), 99);
}

std::string iso_text(chrono::milliseconds since_1970) {
  const auto seconds = chrono::floor<chrono::seconds>(since_1970);
  const auto rest = (since_1970 - seconds).count();
  return fmt::format("{}{}Z", utc_second(seconds), rest == 0 ? "" : fmt::format(".{:03}", rest));
}

}  // namespace

std::optional<date_order> order_shown_by(std::string_view text) {
  return order_of(split_date(text));
}

std::string parse_date(std::string_view text, std::optional<date_order> order) {
  if (is_digits(text) && (text.size() == 10 || text.size() == 13)) {
    return iso_text(
        chrono::milliseconds(std::stoll(std::string(text)) * (text.size() == 10 ? 1000 : 1)));
  }
  const date_parts parts = split_date(text);
  if (!order) order = order_of(parts);
  if (has_open_order(parts) && !order && std::stoi(parts.words[0]) != std::stoi(parts.words[1])) {
    throw input_error(json_quote(text) +
                      " could have the day or the month first; pass --dates dmy or --dates mdy");
  }
  if (!parts.valid || !day_of(parts, order).ok()) {
    throw input_error(json_quote(text) +
                      " is not a date; write it like 2026-03-01T02:30:00Z, with a four-digit year");
  }
  return iso_text(chrono::sys_days(day_of(parts, order)).time_since_epoch() + parts.since_midnight);
}

}  // namespace gpusweep
