#pragma once

#include <chrono>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace gpusweep {

// Adds the last lines of a program's output to an error's text.
std::string with_last_words(const std::string& detail, std::string_view log, std::size_t lines = 1);

struct program_result {
  std::string output;
  std::string failure;  // with its last words; empty if it succeeded in time
};

// Runs a program to its end. Throws environment_error if it can't start.
program_result run_program(const std::vector<std::string>& command, std::chrono::seconds limit,
                           const std::string& input = "",
                           const std::map<std::string, std::string>& env = {});

}  // namespace gpusweep
