#pragma once

#include <string>
#include <vector>

#include "protocol/secrets.hpp"

namespace gpusweep {
namespace sdk {

// What an execution has got from the device, printed and written, or what several agree in.
struct seen_results {
  std::string from_device;  // empty if they don't agree in it
  std::vector<std::string> lines;
  std::vector<std::string> written;  // pieces of files

  static seen_results kept_in(const std::string& path);
  void keep_in(const std::string& path) const;

  seen_results in_common_with(const seen_results& other) const;

  // "no longer prints ...". Empty if it has all that is expected.
  std::string difference_from(const seen_results& expected,
                              const protocol::secret_mask& secrets) const;
};

}  // namespace sdk
}  // namespace gpusweep
