#pragma once

#include <filesystem>

#include "exchange/importer.hpp"
#include "exchange/traces/trace_file.hpp"
#include "explain/trace/diagnose.hpp"

namespace gpusweep {

struct finished_diagnosis {
  diagnosis found;
  std::string source;  // "trace.json, a trace of Nsight Systems"
  run_record run;      // not yet stored
};

// Unless the settings name them, the run's target is `trace`, and its experiment is the file's
// name.
finished_diagnosis diagnose_file(const std::filesystem::path& file, import_settings settings);

// The two steps of that, for any trace. The first gives its kernels their short names.
diagnosed_trace diagnosis_of(trace_file& read);
run_record run_of_diagnosis(const trace_file& read, const diagnosed_trace& diagnosed,
                            const std::string& source, const import_settings& settings);

// Where a pass has recorded a cell's program, puts its findings in the recording's place.
void keep_only_findings(round_outcome& of_pass, const fact_map& of_device);

// Gives the run's id.
std::int64_t store_diagnosis(const std::filesystem::path& database, run_record run);

}  // namespace gpusweep
