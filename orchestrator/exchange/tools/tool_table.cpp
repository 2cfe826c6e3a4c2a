#include "exchange/tools/tool_table.hpp"

#include <fmt/format.h>

#include "exchange/csv/csv_reader.hpp"
#include "exchange/tools/tool_json.hpp"

namespace gpusweep {
namespace {

using field_list = std::vector<std::string>;

// Stands for the separator of a table in columns.
constexpr char aligned = ' ';

// The names above aligned columns have two spaces or more between them.
field_list aligned_names(const std::string& line) {
  field_list names = transformed(split(replace_all(line, "  ", "\n"), '\n'),
                                 [](const std::string& each) { return std::string(trim(each)); });
  std::erase(names, "");
  return names;
}

table_row row_of(const field_list& names, const field_list& fields = {}) {
  table_row row;
  for (std::size_t i = 0; i < names.size(); ++i)
    row[lower(trim(names[i]))] = fields.empty() ? "" : trim(fields[i]);
  return row;
}

table_row row_of(const json& object) {
  table_row row;
  for (const auto& [key, value] : object.items()) {
    // Another format's root may hold the whole file.
    if (value.is_primitive() || std::ranges::all_of(value, &json::is_primitive))
      row[lower(key)] = text_of(value);
  }
  return row;
}

// Follows the tables through a text, a line at a time.
class table_follower {
 public:
  explicit table_follower(header_test is_header) : is_header_(is_header) {}

  // Takes the line for a table's header, if it is one.
  bool starts_table(const std::string& line) {
    // Most lines hold a number, and this spares splitting them five ways.
    const auto starts_number = [](char before, char c) {
      return c >= '0' && c <= '9' && std::string_view(",;\t|\" ").find(before) != std::string::npos;
    };
    if (std::ranges::adjacent_find(line, starts_number) != line.end()) return false;
    for (const char separator : {',', ';', '\t', '|', aligned}) {
      field_list names = separator == aligned ? aligned_names(line) : fields_of(line, separator);
      if (!is_header_(row_of(names))) continue;
      names_ = std::move(names);
      separator_ = separator;
      starts_.clear();
      return true;
    }
    return false;
  }

  std::optional<table_row> take(const std::string& line) {
    if (starts_table(line) || names_.empty()) return std::nullopt;
    if (line.find_first_not_of("-+|:= ") == std::string::npos) {
      if (separator_ == aligned) take_rule(line);
      return std::nullopt;
    }
    if (separator_ == aligned && starts_.size() != names_.size())
      throw input_error("the columns have no rule of dashes under their names");
    const field_list fields =
        separator_ == aligned ? columns_of(line) : fields_of(line, separator_);
    const auto is_figure = [](const std::string& each) { return is_digits(each.substr(0, 1)); };
    if (!is_figure(line) && std::ranges::none_of(fields, is_figure)) {
      // A few words are a remark, and more are another table's header.
      if (std::ranges::count_if(fields, std::not_fn(&std::string::empty)) > 3) names_.clear();
      return std::nullopt;
    }
    if (fields.size() != names_.size()) {
      throw input_error(fmt::format("the row has {}, and the header {}",
                                    counted(fields.size(), "field"), names_.size()));
    }
    return row_of(names_, fields);
  }

 private:
  // Columns start where the rule's dashes do, and end at a blank line.
  void take_rule(const std::string& line) {
    if (trim(line).empty() && !starts_.empty()) names_.clear();
    if (!starts_.empty()) return;
    for (std::size_t at = line.find('-'); at != std::string::npos;
         at = line.find('-', line.find(' ', at)))
      starts_.push_back(at);
  }

  [[nodiscard]] field_list columns_of(std::string_view line) const {
    field_list fields;
    for (std::size_t i = 0; i < starts_.size() && starts_[i] < line.size(); ++i) {
      const std::size_t end = i + 1 < starts_.size() ? starts_[i + 1] : line.size();
      fields.emplace_back(trim(line.substr(starts_[i], end - starts_[i])));
    }
    return fields;
  }

  header_test is_header_;
  field_list names_;  // empty outside a table of the tool
  char separator_ = ',';
  std::vector<std::size_t> starts_;
};

}  // namespace

bool has_tool_table(const import_input& input, header_test is_header) {
  const json& root = *input.root;
  if (!root.is_null()) return !root.empty() && is_header(row_of(root.is_array() ? root[0] : root));
  table_follower tables(is_header);
  return std::ranges::any_of(split(input.start, '\n'),
                             [&](const std::string& line) { return tables.starts_table(line); });
}

void for_each_tool_row(const import_input& input, header_test is_header,
                       const std::function<void(table_row&)>& visit) {
  if (!input.root->is_null()) {
    const auto take = [&](const json& object) {
      table_row row = row_of(object);
      if (!is_header(row)) throw input_error("this lacks the figures that the first entry has");
      visit(row);
    };
    for_each_in(*input.documents, [&](const json& document) {
      if (document.is_array()) {
        for_each_in(document, take);
      } else {
        take(document);
      }
    });
    return;
  }
  csv_reader lines(*input.bytes, ',', input.path);
  table_follower tables(is_header);
  for (std::string line; lines.next_line(line);) {
    try {
      if (std::optional<table_row> row = tables.take(line)) visit(*row);
    } catch (const input_error& error) {
      lines.fail(error.what());
    }
  }
}

}  // namespace gpusweep
