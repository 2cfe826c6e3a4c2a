#pragma once

#include <vector>

#include "analysis/statistics.hpp"
#include "exchange/csv/csv_reader.hpp"
#include "support/files.hpp"

namespace gpusweep::test {

// Of 40 processes on an H200, each one's median launch call (column 2) or round trip (column 3).
inline std::vector<double> process_medians(std::size_t column) {
  const std::string text = read(source_directory() / "tests/data/h200-processes.csv");
  csv_reader reader(text, ',', "");
  std::vector<std::vector<double>> samples(40);
  std::vector<std::string> fields;
  reader.next(fields);
  while (reader.next(fields))
    samples.at(std::stoul(fields[0])).push_back(std::stod(fields[column]));
  return transformed(samples, median);
}

}  // namespace gpusweep::test
