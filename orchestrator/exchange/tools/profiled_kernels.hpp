#pragma once

#include <map>
#include <set>

#include "exchange/run_builder.hpp"

namespace gpusweep {

// What the readers of Nsight Compute and Nsight Systems share.

// The sum over a process's launches. One kernel may serve several sizes, and a median of its
// launches shows only the commonest.
inline metric total_duration_metric(bool decides = true) {
  return time_metric("total_duration", decides);
}

// A kernel is an experiment. Its grid and its template's arguments are parameters, and so is its
// signature where the name is overloaded.
class kernel_names {
 public:
  // Show it every kernel first.
  void see(const std::string& kernel);

  // The grid and the block may be empty.
  [[nodiscard]] std::pair<std::string, std::vector<setting_ptr>> cell_of(
      const std::string& kernel, const std::string& grid, const std::string& block) const;

 private:
  std::map<std::string, std::set<std::string>> signatures_;
};

}  // namespace gpusweep
