#pragma once

#include <cstdint>
#include <map>
#include <random>
#include <string>
#include <vector>

namespace gpusweep {
namespace sdk {

// Names the directory in which each traced process of a program leaves a report, as NAME.tally.
const char* const tally_directory_variable = "GPUSWEEP_TALLY_DIRECTORY";

// A program's launches by kernel, in memory that doesn't grow with their number.
class kernel_tally {
 public:
  static const std::size_t most_samples = 200;

  struct kernel {
    std::uint64_t launches = 0;
    std::uint64_t total_ns = 0;
    std::vector<std::uint64_t> samples_ns;  // every launch is as likely to be among them
  };

  // `name` is a part's (part_name.hpp).
  void add_launch(const std::string& name, std::uint64_t duration_ns);

  const std::map<std::string, kernel>& kernels() const { return kernels_; }

  // Of one process: its tally, or why it has none.
  std::string report() const;
  static std::string failure_report(const std::string& cause);

  // Throws `unsupported` with the cause for the report of a failure.
  void add_report(const std::string& text);

 private:
  std::map<std::string, kernel> kernels_;
  std::mt19937_64 random_{1};  // NOLINT(cert-msc32-c,cert-msc51-cpp): it only spreads the samples
};

}  // namespace sdk
}  // namespace gpusweep
