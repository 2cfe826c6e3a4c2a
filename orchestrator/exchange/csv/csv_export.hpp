#pragma once

#include <functional>
#include <set>
#include <string>
#include <vector>

#include "model/results/run.hpp"
#include "model/table.hpp"

namespace gpusweep {

// Runs as rows of the CSV import format: one for each raw sample of an ok cell, or for each round
// where the samples were pruned.
class csv_export {
 public:
  // An experiment of these plugins declares its own parameters and metrics, which the rows must
  // then describe.
  explicit csv_export(std::set<std::string> open_plugins)
      : open_plugins_(std::move(open_plugins)) {}

  // Show it every run first, since the header must name all that they need.
  void add_columns_of(const run_record& run);

  [[nodiscard]] std::vector<std::string> columns() const;
  void write(const run_record& run,
             const std::function<void(const std::vector<field>&)>& emit) const;

 private:
  std::set<std::string> open_plugins_;
  std::set<std::string> parameters_;
  std::set<std::size_t> extras_;  // positions among the columns that only some runs need
};

}  // namespace gpusweep
