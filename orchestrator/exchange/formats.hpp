#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string>

#include "exchange/importer.hpp"

// One reader for each foreign format. The JSON readers throw errors without the file's name.

namespace gpusweep {

void import_csv(std::istream& bytes, const std::string& file, const import_settings& settings);
void import_nvbench(const nlohmann::json& root, const import_settings& settings);
void import_google_benchmark(const nlohmann::json& root, const import_settings& settings);

}  // namespace gpusweep
