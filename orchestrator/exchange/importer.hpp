#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>

#include "base/utc.hpp"
#include "exchange/dates.hpp"
#include "exchange/decimals.hpp"
#include "model/run.hpp"

namespace gpusweep {

// What the readers of all formats are given.
struct import_settings {
  std::function<manifest_ptr(const std::string&)> plugin_named;
  std::function<void(run_record)> deliver;
  std::function<void(const std::string&)> warn;
  std::string target;  // for formats that name none
  std::optional<decimal_mark> decimal;
  std::optional<date_order> dates;
  std::string now = utc_now();  // the date of runs that have none
};

// Delivers each run of a gpusweep database, our JSON export, nvbench JSON, Google Benchmark JSON or
// CSV, told apart by content. Throws input_error.
void import_file(const std::filesystem::path& path, const import_settings& settings);

}  // namespace gpusweep
