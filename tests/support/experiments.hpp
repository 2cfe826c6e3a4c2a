#pragma once

#include <string>
#include <vector>

#include "experiment/experiment_file.hpp"
#include "support/files.hpp"

namespace gpusweep::test {

inline std::vector<experiment> parse(const std::string& yaml) {
  return parse_experiments(yaml, "sweep.yaml", plugins());
}

inline std::vector<std::string> keys_of(const std::vector<experiment>& experiments) {
  std::vector<std::string> all;
  for (const experiment& each : experiments) {
    for (const cell& one : each.cells) all.push_back(one.key);
  }
  return all;
}

inline std::vector<std::string> keys(const std::string& yaml) {
  return keys_of(parse(yaml));
}

// The message with which the file is refused, or "accepted".
inline std::string refusal(const std::string& yaml) {
  try {
    parse(yaml);
    return "accepted";
  } catch (const input_error& error) {
    return error.what();
  }
}

using words = std::vector<std::string>;

}  // namespace gpusweep::test
