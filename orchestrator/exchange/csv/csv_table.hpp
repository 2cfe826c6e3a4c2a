#pragma once

#include <array>
#include <functional>
#include <istream>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "exchange/csv/csv_reader.hpp"

namespace gpusweep {

inline constexpr auto csv_required_columns =
    std::to_array<std::string_view>({"experiment", "target", "metric", "unit", "value"});
inline constexpr auto csv_optional_columns = std::to_array<std::string_view>(
    {"run", "started_at", "round", "device", "plugin", "source", "note"});

// The header of a parameter's column. A name that would read as another gets a prefix.
std::string parameter_column(const std::string& name);

// A CSV file in the import format, wherever its header starts and whatever separates its fields.
class csv_table {
 public:
  class row {
   public:
    row(const csv_table& table, const std::vector<std::string>& fields,
        const std::vector<std::string>& before)
        : table_(&table), fields_(&fields), before_(&before) {}

    // Whether it has only another value than the row before it, as the samples of a round have.
    [[nodiscard]] bool repeats() const;

    // Empty if the file has no such column.
    [[nodiscard]] std::string operator[](std::string_view column) const;

    // Names and values, less the empty ones.
    [[nodiscard]] std::vector<std::pair<std::string, std::string>> parameters() const;

   private:
    const csv_table* table_;
    const std::vector<std::string>* fields_;
    const std::vector<std::string>* before_;
  };

  // Only borrows `bytes`, which it reads from the start for each pass.
  csv_table(std::istream& bytes, std::string file);

  // If not, no line resembles the header, and there is nothing more to ask of it.
  [[nodiscard]] bool has_header() const { return !header_.empty(); }

  [[nodiscard]] char separator() const { return separator_; }

  // Until `visit` gives false. An input_error from it gets the row's file and line.
  void for_each_row(const std::function<bool(const row&)>& visit) const;

 private:
  void find_header();
  void index_columns();

  std::istream* bytes_;
  std::string file_;
  std::size_t header_line_ = 0;
  char separator_ = ',';
  std::vector<std::string> header_;
  std::map<std::string, std::size_t, std::less<>> columns_;
  std::vector<std::pair<std::string, std::size_t>> parameters_;
};

}  // namespace gpusweep
