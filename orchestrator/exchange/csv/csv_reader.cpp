#include "exchange/csv/csv_reader.hpp"

#include <fmt/format.h>
#include <algorithm>

#include "base/error.hpp"
#include "base/text.hpp"

namespace gpusweep {

// Reads on until it has that character, or the text ends.
std::size_t csv_reader::find(char wanted, std::size_t from) {
  while (rest_.find(wanted, from) == std::string_view::npos) {
    if (rest_.size() > most_record_bytes) {
      fail(wanted == '"'
               ? "a quote is never closed"
               : fmt::format("the line is over the limit of {} MiB", most_record_bytes >> 20U));
    }
    const std::string piece = pieces_ ? pieces_->next() : "";
    if (piece.empty()) break;
    from = std::max(from, rest_.size());
    rest_ = buffer_.erase(0, buffer_.size() - rest_.size()).append(piece);
  }
  return rest_.find(wanted, from);
}

bool csv_reader::next_line(std::string& line) {
  line_ = next_line_++;
  const std::size_t end = find('\n', 0);
  if (rest_.empty()) return false;
  line = rest_.substr(0, end);
  rest_.remove_prefix(std::min(line.size() + 1, rest_.size()));
  return true;
}

bool csv_reader::next(std::vector<std::string>& fields) {
  while (true) {
    line_ = next_line_;
    find('\n', 0);
    if (rest_.empty()) return false;
    // The strings are kept from one record to the next, which spares an allocation for each field.
    std::size_t count = 0;
    for (bool more = true; more; ++count) {
      if (count == fields.size()) fields.emplace_back();
      take_field(fields[count]);
      more = rest_.starts_with(separator_);
      rest_.remove_prefix(rest_.empty() ? 0 : 1);
    }
    fields.resize(count);
    ++next_line_;
    if (!std::ranges::all_of(fields, &std::string::empty)) return true;
  }
}

void csv_reader::fail(std::string_view cause) const {
  throw input_error(fmt::format("{}:{}: {}", file_, line_, cause));
}

void csv_reader::skip_spaces() {
  rest_.remove_prefix(std::min(rest_.find_first_not_of(' '), rest_.size()));
}

void csv_reader::take_field(std::string& into) {
  skip_spaces();
  if (rest_.starts_with('"')) {
    into = take_quoted();
    return;
  }
  const std::string_view field(rest_.begin(), std::ranges::find_if(rest_, [&](char c) {
                                 return c == separator_ || c == '\n';
                               }));
  rest_.remove_prefix(field.size());
  into = trim(field);
  if (into.find("\u00A0") != std::string::npos)
    into = std::string(trim(replace_all(into, "\u00A0", " ")));
}

std::string csv_reader::take_quoted() {
  std::string field;
  while (rest_.starts_with('"')) {
    const auto close = find('"', 1);
    if (close == std::string_view::npos) fail("a quote is never closed");
    field += rest_.substr(1, close - 1);
    rest_.remove_prefix(close + 1);
    find('\n', 0);
    if (rest_.starts_with('"')) field += '"';
  }
  next_line_ += static_cast<std::size_t>(std::ranges::count(field, '\n'));
  skip_spaces();
  if (!rest_.empty() && rest_.front() != separator_ && rest_.front() != '\n')
    fail("there is text after a closing quote; inside quotes, write a quote twice");
  return field;
}

std::vector<std::string> fields_of(const std::string& line, char separator) {
  std::vector<std::string> fields;
  try {
    csv_reader(line, separator, "").next(fields);
  } catch (const input_error&) {
    fields.clear();  // a title, or the wrong separator
  }
  return fields;
}

}  // namespace gpusweep
