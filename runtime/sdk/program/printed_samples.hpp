#pragma once

#include <string>
#include <vector>

#include "program_spec/output_scanner.hpp"
#include "program_spec/program_job.hpp"
#include "sdk/api/recorder.hpp"

namespace gpusweep {
namespace sdk {

// The samples of one metric that a program prints in one round.
class printed_samples {
 public:
  static const std::size_t most = 100000;

  explicit printed_samples(const program_job::printed_metric& metric);
  printed_samples(const printed_samples&) = delete;
  printed_samples& operator=(const printed_samples&) = delete;

  // Stream 0 is stdout, and 1 is stderr.
  void scan(std::size_t stream, const char* bytes, std::size_t size);

  // Once the program has ended. Gives what was wrong with its output, or nothing.
  std::string end_execution();

  void discard() { samples_.clear(); }
  void record(const recorder& out) const;

 private:
  void take(const std::string& value);

  const program_job::printed_metric* metric_;
  output_pattern pattern_;
  std::vector<output_scanner> scanners_;
  std::vector<double> samples_;
  bool has_matched_ = false;  // in this execution
  std::string fault_;
};

}  // namespace sdk
}  // namespace gpusweep
