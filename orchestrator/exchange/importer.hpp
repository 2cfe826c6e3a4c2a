#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>

#include "base/utc.hpp"
#include "exchange/csv/dates.hpp"
#include "exchange/csv/decimals.hpp"
#include "model/results/run.hpp"

namespace gpusweep {

// What the readers of all formats are given.
struct import_settings {
  std::function<manifest_ptr(const std::string&)> plugin_named;
  std::function<void(run_record)> deliver;
  std::function<void(const std::string&)> warn;
  // Asked about a run whose file names its branch, but not whether that is the main line.
  std::function<bool(const run_record&)> is_on_side_branch = [](const run_record&) {
    return false;
  };
  std::string target;      // instead of the one that another tool's file names
  std::string experiment;  // for a format that names none
  std::string stand_in;    // that of the file's format, which import_file() sets
  std::optional<decimal_mark> decimal;
  std::optional<date_order> dates;
  std::string now = utc_now();  // the date of runs that have none
};

// The path itself, or the files in a folder. It warns of those that can't be results.
std::vector<std::filesystem::path> files_to_import(const std::filesystem::path& path,
                                                   const import_settings& settings);

// Whether this is the name that a tool's files get for a target when they name no machine.
bool is_stand_in(const std::string& target);

// Delivers each run of a file, whose format is told by its content. Throws input_error.
void import_file(const std::filesystem::path& path, const import_settings& settings);

}  // namespace gpusweep
