// Nsight Compute's --csv, of the page `details` (a row for each metric) or `raw` (a column for
// each). A kernel is an experiment, a grid a cell, a process a round, and a launch a sample.
#include <nlohmann/json.hpp>
#include <numeric>
#include <set>

#include "base/transformed.hpp"
#include "base/units.hpp"
#include "exchange/csv/csv_reader.hpp"
#include "exchange/formats.hpp"
#include "exchange/tools/profiled_kernels.hpp"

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
  csv_reader reader(*input.bytes, ',', input.path);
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
    return name.find("__") == std::string::npos ? lower(trim(name)) : std::string(trim(name));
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

// It prints these without a fraction, or else with two decimals.
bool is_counted_in(const std::string& unit) {
  static const std::set<std::string> units{"ns",   "nsecond", "byte",  "cycle",
                                           "inst", "request", "sector"};
  return units.contains(unit);
}

// The sum of each process's launches.
void add_total_duration(cell_record& to) {
  const result* found = to.find("gpu__time_duration.sum");
  if (found == nullptr) found = to.find("duration");
  if (found == nullptr) return;
  for (const round_record& round : std::vector(found->rounds)) {
    run_builder::add_sample(to, total_duration_metric(), round.round,
                            std::accumulate(round.samples.begin(), round.samples.end(), 0.0));
  }
}

class profile_reader {
 public:
  profile_reader(const import_input& input, const import_settings& settings)
      : numbers_(settings.decimal) {
    for_each_record(input, [&](record& row) {
      // What has no unit may be a list or a version.
      for_each_value(
          row, [&](const std::string& name, const std::string& unit, const std::string& text) {
            const bool is_whole = is_counted_in(unit) || name.ends_with("_size");
            if (is_whole || !unit.empty()) numbers_.see(text, is_whole);
          });
      if (row["id"].empty()) return;
      kernels_.see(row["kernel name"]);
      devices_.insert(row["device"]);
      device_name_ = row["device__attribute_display_name"];
    });
    run_.emplace(settings, device_name_, sampling::one_process);
    run_->record().info.device = device_name_;
  }

  void add(record& row) {
    cell_record* into = nullptr;
    for_each_value(row,
                   [&](const std::string& name, const std::string& unit, const std::string& text) {
                     if (into == nullptr) into = &cell_of(row);
                     add_value(*into, row, name, unit, text);
                   });
  }

  run_builder& run() { return *run_; }

 private:
  // With its name and its unit. The page `raw` has its units in a row of their own.
  template <class Visit>
  void for_each_value(record& row, const Visit& visit) {
    if (row["id"].empty()) {
      units_ = row;
    } else if (!row.contains("metric name")) {
      for (const auto& [name, value] : row) {
        if (name.find("__") != std::string::npos && !name.starts_with("device__"))
          visit(name, units_[name], value);
      }
    } else if (!row["metric name"].empty()) {
      visit(label_of(row), row["metric unit"], row["metric value"]);
    }
  }

  // Two sections may use one label for different things.
  static std::string label_of(record& row) {
    const std::string& label = row["metric name"];
    if (label.find("__") != std::string::npos) return label;
    return label == "Duration" ? "duration" : fold(row["section name"]) + "." + fold(label);
  }

  cell_record& cell_of(record& row) {
    auto [kernel, given] =
        kernels_.cell_of(row["kernel name"], row["grid size"], row["block size"]);
    if (devices_.size() > 1) given.push_back(untyped_setting("device", row["device"]));
    return run_->cell_for(kernel, given);
  }

  void add_value(cell_record& to, const record& row, const std::string& name,
                 const std::string& unit, const std::string& text) {
    const std::optional<double> number = numbers_.read(text);
    if (!number) return;
    const auto [measured, factor] = metric_of(name, unit);
    const int round =
        rounds_.try_emplace(fact_or_empty(row, "process id"), static_cast<int>(rounds_.size()) + 1)
            .first->second;
    run_builder::add_sample(to, measured, round, *number * factor);
  }

  number_reader numbers_;
  kernel_names kernels_;
  std::set<std::string> devices_;
  std::string device_name_;
  std::optional<run_builder> run_;
  record units_;
  std::map<std::string, int> rounds_;
};

void read_nsight_compute(const import_input& input, const import_settings& settings) {
  profile_reader profile(input, settings);
  for_each_record(input, [&](record& row) { profile.add(row); });
  for (cell_record& each : profile.run().record().cells) add_total_duration(each);
  settings.deliver(profile.run().finish(settings.now));
}

}  // namespace

import_format nsight_compute_format() {
  const auto recognises = [](const import_input& input) {
    return input.root->is_null() && (input.start.find("==PROF==") != std::string::npos ||
                                     std::ranges::any_of(split(input.start, '\n'), is_header));
  };
  return {"Nsight Compute", "ncu", recognises, read_nsight_compute};
}

}  // namespace gpusweep
