#pragma once

#include "base/text.hpp"
#include "support/files.hpp"

namespace gpusweep::test {

// A file of tests/data/wrapping. Its kernel is called k.
struct wrapping_case {
  std::string name;
  std::string source;
  std::string ptx;
  std::string expected;  // "ok", or a part of the refusal
};

inline std::vector<wrapping_case> wrapping_cases() {
  std::vector<wrapping_case> all;
  for (const auto& file : fs::directory_iterator(source_directory() / "tests/data/wrapping")) {
    wrapping_case& made = all.emplace_back(wrapping_case{file.path().stem(), "", read(file), ""});
    for (const std::string& line : split(made.ptx, '\n')) {
      if (line.starts_with("// expect: ")) made.expected = line.substr(11);
      if (line.starts_with("//| ")) made.source += line.substr(4) + '\n';
    }
  }
  return all;
}

}  // namespace gpusweep::test
