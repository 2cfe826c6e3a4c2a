#pragma once

#include <map>
#include <string>
#include <vector>

#include "model/status.hpp"
#include "model/telemetry.hpp"

namespace gpusweep {

using fact_map = std::map<std::string, std::string>;

inline std::string fact_or_empty(const fact_map& facts, const std::string& key) {
  const auto found = facts.find(key);
  return found == facts.end() ? "" : found->second;
}

// What a worker reports for one cell in one round.
struct round_outcome {
  cell_status status = cell_status::ok;
  std::string detail;
  fact_map facts;  // resolved_blocks, resolved_threads
  std::map<std::string, std::vector<double>> samples;
  std::map<std::string, std::vector<double>> series;
  std::map<std::string, std::string> attachments;
  telemetry sensors;
};

}  // namespace gpusweep
