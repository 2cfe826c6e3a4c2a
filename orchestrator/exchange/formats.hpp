#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string>

#include "exchange/importer.hpp"

namespace gpusweep {

struct import_input {
  std::filesystem::path path;  // as the user named it
  std::istream* bytes;
  std::string start;           // the first 64 KiB of its text
  const nlohmann::json* root;  // null inside, unless the text is JSON
};

// Another tool's format. Each is one file, and is listed in importer.cpp. `read` delivers the runs
// that a run_builder makes, and throws input_error or nlohmann's exceptions, without the file's
// name.
struct import_format {
  const char* tool;
  bool (*recognises)(const import_input&);
  void (*read)(const import_input&, const import_settings&);
  bool may_be_cut_short = false;
};

import_format google_benchmark_format();
import_format hyperfine_format();
import_format kernel_tuner_format();
import_format nsight_compute_format();
import_format nvbench_format();
import_format pytest_benchmark_format();
import_format trtexec_format();

// Our own CSV, which any other text is taken to be.
void import_csv(std::istream& bytes, const std::string& file, const import_settings& settings);

}  // namespace gpusweep
