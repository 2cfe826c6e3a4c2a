#pragma once

#include <string_view>
#include <vector>

namespace gpusweep {

// A file of the source tree that the build compiled in (cmake/embed.cmake).
struct embedded_file {
  std::string_view name;
  std::string_view text;
};

// Each list is sorted by name.
namespace embedded {
const std::vector<embedded_file>& axes();
const std::vector<embedded_file>& migrations();
const std::vector<embedded_file>& queries();
const std::vector<embedded_file>& schema_outline();
const std::vector<embedded_file>& templates();
}  // namespace embedded

}  // namespace gpusweep
