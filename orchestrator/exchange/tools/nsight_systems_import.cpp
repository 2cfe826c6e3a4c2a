// The summaries of `nsys stats`, which all have a row for each kernel, copy, range or call, with
// its count and its times. Each row is a cell of one process.
#include <nlohmann/json.hpp>

#include "base/units.hpp"
#include "exchange/tools/profiled_kernels.hpp"
#include "exchange/tools/tool_table.hpp"

namespace gpusweep {
namespace {

struct summary_field {
  std::string text;
  std::string unit;  // from its column's name, as in "Avg (ns)"
};

// The first of these columns that the row has. Their names vary with the report and the version.
std::optional<summary_field> field_named(const table_row& row,
                                         std::initializer_list<std::string_view> names) {
  for (const std::string_view name : names) {
    for (const auto& [column, text] : row) {
      const std::size_t open = std::min(column.find('('), column.size());
      if (trim(std::string_view(column).substr(0, open)) != name) continue;
      const std::string unit = column.substr(std::min(open + 1, column.size()));
      return summary_field{text, unit.substr(0, unit.find(')'))};
    }
  }
  return std::nullopt;
}

std::optional<summary_field> count_in(const table_row& row) {
  return field_named(row, {"instances", "count", "num calls", "calls", "operations"});
}

std::optional<summary_field> name_in(const table_row& row) {
  return field_named(row, {"name", "operation", "range"});
}

bool is_summary(const table_row& row) {
  return field_named(row, {"total time"}) && field_named(row, {"time"}) && count_in(row) &&
         name_in(row);
}

bool is_host_call(const table_row& row) {
  return field_named(row, {"num calls", "calls"}) ||
         fact_or_empty(row, "category").ends_with("_API");
}

class summary_reader {
 public:
  summary_reader(const import_input& input, const import_settings& settings)
      : numbers_(input.root->is_null() ? settings.decimal : decimal_mark::point),
        run_(settings, "", sampling::one_process) {
    for_each_tool_row(input, is_summary, [&](table_row& row) {
      numbers_.see(count_in(row)->text, true);
      for (const std::string_view name : {"time", "total time", "avg", "average", "med"}) {
        if (const auto field = field_named(row, {name}))
          numbers_.see(field->text, name == "total time" && field->unit == "ns");
      }
      kernels_.see(name_in(row)->text);
      has_only_calls_ = has_only_calls_ && is_host_call(row);
    });
  }

  void add(table_row& row) {
    const double count = number_of(*count_in(row));
    if (count < 1 || count > 1e15) throw input_error("the count can't be " + count_in(row)->text);
    // Old versions name the unit only once, or leave it at nanoseconds.
    const summary_field total = *field_named(row, {"total time"});
    const auto time_us = [&](const summary_field& field) {
      const std::string& unit = field.unit.empty() ? total.unit : field.unit;
      const auto factor = unit_factor(unit.empty() ? "ns" : unit, "us");
      if (!factor) throw input_error(json_quote(unit) + " is not a unit of time");
      return number_of(field) * *factor;
    };
    const auto middle = field_named(row, {"med", "median", "avg", "average"});
    const auto deviation = field_named(row, {"stddev"});
    // A call's time is mostly a wait for something that has a row of its own.
    const bool decides = has_only_calls_ || !is_host_call(row);
    cell_record& into = cell_of(row);
    run_builder::add_reported(
        into, time_metric("duration", decides), middle ? time_us(*middle) : time_us(total) / count,
        deviation && numbers_.read(deviation->text) ? time_us(*deviation) : 0, std::llround(count));
    run_builder::add_reported(into, total_duration_metric(decides), time_us(total), 0, 1);
  }

  run_builder& run() { return run_; }

 private:
  [[nodiscard]] double number_of(const summary_field& field) const {
    const std::optional<double> number = numbers_.read(field.text);
    if (!number) throw input_error(json_quote(field.text) + " is not a number");
    return *number;
  }

  // A range may be named after the kernel in it.
  cell_record& cell_of(table_row& row) {
    const std::string name = name_in(row)->text;
    if (name.empty()) throw input_error("the row has no name");
    if (row.contains("range")) return run_.new_cell(name, {untyped_setting("kind", "range")});
    if (is_host_call(row)) return run_.new_cell(name, {untyped_setting("kind", "call")});
    const auto [kernel, given] = kernels_.cell_of(name, row["gridxyz"], row["blockxyz"]);
    return run_.new_cell(kernel, given);
  }

  number_reader numbers_;
  kernel_names kernels_;
  run_builder run_;
  bool has_only_calls_ = true;
};

void read_nsight_systems(const import_input& input, const import_settings& settings) {
  summary_reader summaries(input, settings);
  for_each_tool_row(input, is_summary, [&](table_row& row) { summaries.add(row); });
  settings.deliver(summaries.run().finish(settings.now));
}

}  // namespace

import_format nsight_systems_format() {
  const auto recognises = [](const import_input& input) {
    return has_tool_table(input, is_summary);
  };
  return {"Nsight Systems (`nsys stats`)", "nsys", recognises, read_nsight_systems,
          json_shape::many};
}

}  // namespace gpusweep
