#pragma once

#include <filesystem>

#include "exchange/importer.hpp"
#include "model/diagnosis.hpp"

namespace gpusweep {

struct diagnosed_file {
  diagnosis found;
  std::string source;  // "trace.json, a trace of Nsight Systems"
  run_record run;      // not yet stored
};

// Unless the settings name them, the run's target is `trace`, and its experiment is the file's
// name.
diagnosed_file diagnose_file(const std::filesystem::path& file, import_settings settings);

// Gives the run's id.
std::int64_t store_diagnosis(const std::filesystem::path& database, run_record run);

}  // namespace gpusweep
