#pragma once

#include <map>
#include <random>
#include <string>
#include <vector>

#include "protocol/trace.hpp"

namespace gpusweep {
namespace sdk {

// A program's kernels, named as parts, in memory that doesn't grow with the number of launches. Of
// each it keeps 200, among which every launch is as likely to be, and adds up the rest. Each kind
// of copy and of wait is added up into one event.
class launch_sample {
 public:
  void add(protocol::trace_event launch);
  protocol::trace recorded() const;

 private:
  struct kernel {
    std::vector<protocol::trace_event> kept;
    protocol::trace_event rest{protocol::event_kind::more_kernels, "", 0, 0};
  };

  std::map<std::string, std::string> part_names_;
  std::map<std::string, kernel> kernels_;
  std::map<std::pair<protocol::event_kind, std::string>, std::int64_t> others_ns_;
  std::mt19937_64 random_{1};  // NOLINT(cert-msc32-c,cert-msc51-cpp): it only spreads the samples
};

}  // namespace sdk
}  // namespace gpusweep
