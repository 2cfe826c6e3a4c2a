#include "exchange/csv/csv_table.hpp"

#include <fmt/format.h>
#include <algorithm>

#include "base/error.hpp"
#include "base/spreadsheet.hpp"
#include "base/text.hpp"

namespace gpusweep {
namespace {

constexpr std::string_view parameter_prefix = "_param:";
constexpr std::size_t most_lines_above_header = 100;

bool is_reserved(const std::string& name) {
  return name.starts_with('_') || std::ranges::count(csv_required_columns, name) > 0 ||
         std::ranges::count(csv_optional_columns, name) > 0;
}

std::vector<std::string> missing_from(const std::vector<std::string>& header) {
  std::vector<std::string> missing;
  for (const std::string_view name : csv_required_columns) {
    if (std::ranges::count(header, name, fold) == 0) missing.emplace_back(name);
  }
  return missing;
}

}  // namespace

std::string parameter_column(const std::string& name) {
  return is_reserved(name) || fold(name) != name ? std::string(parameter_prefix) + name : name;
}

std::string csv_table::row::operator[](std::string_view column) const {
  const auto found = table_->columns_.find(column);
  return found == table_->columns_.end() ? "" : unguard_formula((*fields_)[found->second]);
}

std::vector<std::pair<std::string, std::string>> csv_table::row::parameters() const {
  std::vector<std::pair<std::string, std::string>> given;
  for (const auto& [name, position] : table_->parameters_) {
    const std::string& value = (*fields_)[position];
    if (value.empty()) continue;
    if (name.empty())
      throw input_error(fmt::format("column {} has a value but no name", position + 1));
    given.emplace_back(name, unguard_formula(value));
  }
  return given;
}

bool csv_table::row::repeats() const {
  const std::size_t value = table_->columns_.find("value")->second;
  for (std::size_t i = 0; i < before_->size(); ++i) {
    if (i != value && (*fields_)[i] != (*before_)[i]) return false;
  }
  return !before_->empty();
}

csv_table::csv_table(std::istream& bytes, std::string file)
    : bytes_(&bytes), file_(std::move(file)) {
  find_header();
  index_columns();
}

void csv_table::find_header() {
  csv_reader lines(*bytes_, separator_, file_);
  std::string candidate;
  std::vector<std::string> missing = missing_from({});
  header_line_ = 1;
  for (std::size_t line = 1;
       line <= most_lines_above_header && !missing.empty() && lines.next_line(candidate); ++line) {
    for (const char separator : {',', ';', '\t', '|'}) {
      std::vector<std::string> fields = fields_of(candidate, separator);
      if (missing_from(fields).size() >= missing.size()) continue;
      missing = missing_from(fields);
      header_ = std::move(fields);
      header_line_ = line;
      separator_ = separator;
    }
  }
  // Any table may have a value and a unit, but few an experiment or a target as well.
  const bool lacks_both =
      std::ranges::count(missing, "experiment") + std::ranges::count(missing, "target") == 2;
  if (missing.size() > (lacks_both ? 2 : 3)) {
    header_.clear();
  } else if (!missing.empty()) {
    throw input_error(fmt::format("{}:{}: the CSV header lacks the {} {}", file_, header_line_,
                                  missing.size() == 1 ? "column" : "columns", join(missing, ", ")));
  }
}

void csv_table::index_columns() {
  for (std::size_t i = 0; i < header_.size(); ++i) {
    const bool escaped = header_[i].starts_with(parameter_prefix);
    const std::string name = escaped ? header_[i] : fold(header_[i]);
    if (!columns_.emplace(name, i).second && !name.empty()) {
      throw input_error(
          fmt::format("{}:{}: the column {} appears twice", file_, header_line_, json_quote(name)));
    }
    if (escaped || !is_reserved(name))
      parameters_.emplace_back(name.substr(escaped ? parameter_prefix.size() : 0), i);
  }
}

void csv_table::for_each_row(const std::function<bool(const row&)>& visit) const {
  csv_reader reader(*bytes_, separator_, file_);
  std::string above;
  for (std::size_t line = 0; line < header_line_; ++line) reader.next_line(above);
  std::vector<std::string> before;
  for (std::vector<std::string> fields; reader.next(fields);) {
    // Files that were joined repeat their header.
    if (fields == header_ || (fields.size() == 1 && fields[0].starts_with('#'))) continue;
    if (fields.size() != header_.size()) {
      reader.fail(fmt::format(
          "the row has {}, and the header {}{}", counted(fields.size(), "field"), header_.size(),
          fields.size() > header_.size() ? "; put quotes around a value that holds the separator"
                                         : ""));
    }
    try {
      if (!visit(row(*this, fields, before))) return;
      before.swap(fields);
    } catch (const input_error& error) {
      reader.fail(error.what());
    }
  }
}

}  // namespace gpusweep
