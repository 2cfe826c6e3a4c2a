#pragma once

#include <string>
#include <vector>

namespace gpusweep {
namespace sdk {

// Less the figures that a faster program would rightly change: "sum 55 in 3.2 ms" is "sum 55 in #".
std::string without_timings(const std::string& line);

// The first lines that an execution prints, without their timings. They show what the host has made
// of its results, which it may have read before they were there.
class printed_results {
 public:
  explicit printed_results(std::size_t most_lines) : most_lines_(most_lines) {}

  void add(const char* bytes, std::size_t size);

  // Sorted, since threads and processes may print in any order.
  std::vector<std::string> finish();

 private:
  void end_line();

  std::size_t most_lines_;
  std::vector<std::string> lines_;
  std::string line_;
  bool has_returned_ = false;  // to the line's start, as a progress bar does
};

}  // namespace sdk
}  // namespace gpusweep
