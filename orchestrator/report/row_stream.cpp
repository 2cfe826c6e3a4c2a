#include "report/row_stream.hpp"

#include <cmath>

#include "base/quantity.hpp"
#include "base/spreadsheet.hpp"

namespace gpusweep {
namespace {

void append_json(std::string& line, const field& value) {
  const auto* real = std::get_if<double>(&value);
  if (const auto* text = std::get_if<std::string>(&value)) {
    append_json_string(line, *text);
  } else if (value == field() || (real != nullptr && !std::isfinite(*real))) {
    line += "null";
  } else {
    line += exact_text(value);
  }
}

void append_csv(std::string& line, const field& value) {
  const auto* plain = std::get_if<std::string>(&value);
  const std::string text = plain != nullptr ? guard_formula(*plain) : exact_text(value);
  if (text.find_first_of(",;\t\"\r\n") == std::string::npos && trim(text) == text) {
    line += text;
  } else {
    line.append("\"").append(replace_all(text, "\"", "\"\"")).append("\"");
  }
}

}  // namespace

std::string exact_text(const field& value) {
  if (const auto* text = std::get_if<std::string>(&value)) return *text;
  if (const auto* json = std::get_if<raw_json>(&value)) return json->text;
  if (const auto* whole = std::get_if<std::int64_t>(&value)) return std::to_string(*whole);
  if (const auto* real = std::get_if<double>(&value)) return real_text(*real);
  return "";
}

row_stream::row_stream(std::ostream& out, const std::vector<std::string>& columns, format style)
    : out_(&out), style_(style) {
  if (style == format::csv) {
    write({columns.begin(), columns.end()});
    return;
  }
  for (const std::string& name : columns) keys_.push_back(json_quote(name) + ":");
  out << '[';
}

void row_stream::write(const std::vector<field>& row) {
  const bool json = style_ == format::json;
  line_.clear();
  if (json) line_ += is_first_ ? "\n{" : ",\n{";
  for (std::size_t i = 0; i < row.size(); ++i) {
    if (i > 0) line_ += ',';
    if (json) {
      append_json(line_ += keys_[i], row[i]);
    } else {
      append_csv(line_, row[i]);
    }
  }
  *out_ << line_ << (json ? '}' : '\n');
  is_first_ = false;
}

void row_stream::finish() {
  if (style_ == format::json) *out_ << "\n]\n";
}

}  // namespace gpusweep
