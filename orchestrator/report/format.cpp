#include "report/format.hpp"

#include <fmt/format.h>
#include <cmath>

#include "base/unicode.hpp"
#include "model/secrets/secrets.hpp"
#include "report/markdown.hpp"
#include "report/row_stream.hpp"

namespace gpusweep {
namespace {

// Stored text comes from plugins and imports, and must neither drive the terminal nor become
// markup.
std::string one_line(std::string_view stored, format style,
                     markdown_place place = markdown_place::cell_or_heading) {
  if (style != format::markdown) return printable(stored);
  return as_markdown(printable(masked(std::string(stored))), place);
}

struct column_layout {
  std::size_t width = 0;
  bool numeric = true;
};

bool reads_as_number(const std::string& text) {
  return text.empty() || text == "-" ||
         text.find_first_of("0123456789") < 1 + text.find_first_not_of("+-");
}

std::vector<column_layout> lay_out(const table& rows, format style) {
  std::vector<column_layout> layout(rows.columns.size());
  for (std::size_t i = 0; i < layout.size(); ++i) {
    layout[i].width = std::max<std::size_t>(style == format::markdown ? 3 : 1,
                                            text_width(one_line(rows.columns[i], style)));
    for (const auto& row : rows.rows) {
      const std::string text = one_line(display_text(row[i]), style);
      layout[i].width = std::max(layout[i].width, text_width(text));
      layout[i].numeric = layout[i].numeric && reads_as_number(text);
    }
  }
  return layout;
}

void print_aligned(std::ostream& out, const table& rows, format style) {
  const bool markdown = style == format::markdown;
  const std::vector<column_layout> layout = lay_out(rows, style);
  const auto print_row = [&](const auto& row) {
    std::string line = markdown ? "| " : "";
    for (std::size_t i = 0; i < row.size(); ++i) {
      const std::string text = one_line(display_text(row[i]), style);
      const std::string padding(layout[i].width - text_width(text), ' ');
      line.append(layout[i].numeric ? padding + text : text + padding)
          .append(markdown ? " | " : "  ");
    }
    out << line.erase(line.find_last_not_of(' ') + 1) << '\n';
  };
  std::vector<std::string> rule;
  for (const column_layout& column : layout) {
    rule.emplace_back(column.width, '-');
    if (markdown && column.numeric) rule.back().back() = ':';
  }
  print_row(rows.columns);
  print_row(rule);
  for (const auto& row : rows.rows) print_row(row);
  if (markdown) out << '\n';
}

}  // namespace

std::string display_text(const field& value) {
  const auto* real = std::get_if<double>(&value);
  if (real == nullptr) return exact_text(value);
  return std::abs(*real) >= 1e6 && std::abs(*real) < 1e15 ? fmt::format("{:.0f}", *real)
                                                          : fmt::format("{:.6g}", *real);
}

void print_table(std::ostream& out, const table& rows, format style) {
  if (is_for_people(style)) {
    print_aligned(out, rows, style);
    return;
  }
  row_stream stream(out, rows.columns, style);
  for (const auto& row : rows.rows) stream.write(row);
  stream.finish();
}

void drop_empty_columns(table& rows) {
  for (auto i = std::ssize(rows.columns) - 1; i >= 0 && !rows.rows.empty(); --i) {
    if (std::ranges::any_of(rows.rows, [&](const auto& row) { return row.begin()[i] != field(); }))
      continue;
    rows.columns.erase(rows.columns.begin() + i);
    for (auto& row : rows.rows) row.erase(row.begin() + i);
  }
}

void print_heading(std::ostream& out, std::string_view text, format style) {
  const std::string line = one_line(text, style);
  if (style == format::markdown) out << "### " << line << "\n\n";
  if (style == format::table) out << '\n' << line << '\n';
}

void print_note(std::ostream& out, std::string_view text, format style) {
  if (!is_for_people(style) || text.empty()) return;
  out << one_line(masked(std::string(text)), style, markdown_place::paragraph)
      << (style == format::markdown ? "\n\n" : "\n");
}

}  // namespace gpusweep
