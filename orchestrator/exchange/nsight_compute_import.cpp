// Nsight Compute's --csv, of the page `details` (a row for each metric) or `raw` (a column for
// each). A kernel is an experiment, a grid a cell, a process a round, and a launch a sample.
#include <set>

#include "base/encoding.hpp"
#include "base/quantity.hpp"
#include "base/transformed.hpp"
#include "base/units.hpp"
#include "exchange/csv_reader.hpp"
#include "exchange/formats.hpp"
#include "exchange/run_builder.hpp"

namespace gpusweep {
namespace {

using record = std::map<std::string, std::string>;

bool is_header(std::string_view line) {
  const std::string text = lower(line);
  return text.find("process id") != std::string::npos &&
         text.find("kernel name") != std::string::npos;
}

// The profiled program's own output comes before the header.
void for_each_record(const import_input& input, const std::function<void(record&)>& visit) {
  csv_reader reader(
      [text = text_reader(*input.bytes, input.path)]() mutable { return text.next(); }, ',',
      input.path);
  std::string line;
  while (!is_header(line)) {
    if (!reader.next_line(line))
      throw input_error("Nsight Compute profiled no kernel, or ran without --csv");
  }
  const char separator = line[std::min(line.find_first_of(",;\t"), line.size())];
  reader.separate_by(separator);
  std::vector<std::string> header;
  csv_reader(line, separator, input.path).next(header);
  const std::vector<std::string> keys = transformed(header, [](const std::string& name) {
    return name.find("__") == std::string::npos ? lower(name) : name;
  });
  for (std::vector<std::string> fields; reader.next(fields);) {
    if (fields == header || fields.front().starts_with("==")) continue;
    // A row leaves out the columns of rules, but has the ones before them.
    if (fields.size() < header.size() && keys[fields.size()].find("rule") == std::string::npos)
      reader.fail("the row has fewer fields than the header");
    record row;
    for (std::size_t i = 0; i < std::min(header.size(), fields.size()); ++i)
      row[keys[i]] = fields[i];
    try {
      visit(row);
    } catch (const input_error& error) {
      reader.fail(error.what());
    }
  }
}

// "void reduce<float, 256>(const T1 *, T1 *)" gives "reduce", "<float, 256>" and "(const T1 *, T1
// *)".
std::array<std::string, 3> split_kernel(std::string name) {
  if (name.starts_with("void ")) name.erase(0, 5);
  const auto take_last = [&](char open, char close) {
    std::size_t start = name.size();
    for (int depth = 0;
         name.ends_with(close) && start > 0 && (depth > 0 || start == name.size());) {
      --start;
      depth += (name[start] == close ? 1 : 0) - (name[start] == open ? 1 : 0);
    }
    std::string last = name.substr(start);
    name.erase(start);
    return last;
  };
  const std::string signature = take_last('(', ')');
  const std::string arguments = take_last('<', '>');
  return {name, arguments, signature};
}

// "(256, 1, 1)" is 256, as in our own grids.
std::string dimensions_of(std::string text) {
  std::erase_if(text, [](char c) { return c == '(' || c == ')' || c == ' '; });
  while (text.ends_with(",1")) text.resize(text.size() - 2);
  return text;
}

// It scales each value by itself, so one metric may come in "Kbyte" and in "Mbyte".
converted_metric metric_of(const std::string& name, const std::string& unit) {
  const auto [factor, base] = split_unit(unit);
  if (base == "us")
    return {time_metric(name, name == "gpu__time_duration.sum" || name == "duration"), factor};
  if (base == "B/s") return {{name, "GB/s", direction::higher, false}, factor / 1e9};
  if (base == "Hz") return {{name, "MHz", direction::neither, false}, factor / 1e6};
  const std::size_t slash = std::min(unit.find('/'), unit.size());
  const unit_parts above = split_unit(unit.substr(0, slash));
  return {{name, above.base + unit.substr(slash), direction::neither, false}, above.factor};
}

class profile_reader {
 public:
  profile_reader(const import_input& input, const import_settings& settings)
      : mark_(settings.decimal) {
    for_each_record(input, [&](record& row) {
      if (!mark_)
        mark_ = mark_shown_by(
            row[row.contains("metric value") ? "metric value" : "gpu__time_duration.sum"]);
      if (row["id"].empty()) return;
      const auto [kernel, arguments, signature] = split_kernel(row["kernel name"]);
      signatures_[kernel + arguments].insert(signature);
      devices_.insert(row["device"]);
      device_name_ = row["device__attribute_display_name"];
    });
    run_.emplace(settings, "ncu", device_name_, sampling::one_process);
    run_->record().info.device = device_name_;
  }

  void add(record& row) {
    if (row["id"].empty()) {
      units_ = row;
    } else if (!row.contains("metric name")) {
      cell_record& into = cell_of(row);
      for (const auto& [name, value] : row) {
        if (name.find("__") != std::string::npos && !name.starts_with("device__"))
          add_value(into, row, name, units_[name], value);
      }
    } else if (!row["metric name"].empty()) {
      add_value(cell_of(row), row, label_of(row), row["metric unit"], row["metric value"]);
    }
  }

  run_builder& run() { return *run_; }

 private:
  // Two sections may use one label for different things.
  static std::string label_of(record& row) {
    const std::string& label = row["metric name"];
    if (label.find("__") != std::string::npos) return label;
    return label == "Duration" ? "duration" : fold(row["section name"]) + "." + fold(label);
  }

  cell_record& cell_of(record& row) {
    const auto [kernel, arguments, signature] = split_kernel(row["kernel name"]);
    std::vector<setting_ptr> given;
    for (const auto& [name, value] :
         record{{"blocks", dimensions_of(row["grid size"])},
                {"threads", dimensions_of(row["block size"])},
                {"template", arguments},
                {"signature", signatures_[kernel + arguments].size() > 1 ? signature : ""},
                {"device", devices_.size() > 1 ? row["device"] : ""}}) {
      if (!value.empty()) given.push_back(untyped_setting(name, value));
    }
    return run_->cell_for(kernel, given);
  }

  // What is "n/a", or a word, is no figure.
  void add_value(cell_record& to, const record& row, const std::string& name,
                 const std::string& unit, const std::string& text) {
    const auto number = plain_number(text, mark_.value_or(decimal_mark::point));
    if (!number || !split_quantity(*number) || !split_quantity(*number)->unit.empty()) return;
    const auto [measured, factor] = metric_of(name, unit);
    const int round =
        rounds_.try_emplace(fact_or_empty(row, "process id"), static_cast<int>(rounds_.size()) + 1)
            .first->second;
    run_builder::add_sample(to, measured, round, parse_real(*number) * factor);
  }

  std::optional<decimal_mark> mark_;
  std::map<std::string, std::set<std::string>> signatures_;
  std::set<std::string> devices_;
  std::string device_name_;
  std::optional<run_builder> run_;
  record units_;
  std::map<std::string, int> rounds_;
};

void read_nsight_compute(const import_input& input, const import_settings& settings) {
  profile_reader profile(input, settings);
  for_each_record(input, [&](record& row) { profile.add(row); });
  settings.deliver(profile.run().finish(settings.now));
}

}  // namespace

import_format nsight_compute_format() {
  const auto recognises = [](const import_input& input) {
    return input.start.find("==PROF==") != std::string::npos ||
           std::ranges::any_of(split(input.start, '\n'), is_header);
  };
  return {"Nsight Compute", recognises, read_nsight_compute};
}

}  // namespace gpusweep
