#pragma once

#include <sstream>
#include <stdexcept>
#include <string>

// How a measurement ends without a figure. Any other exception makes the cell an `error`.
namespace gpusweep {
namespace sdk {

// The cell is valid, but this target can't run it. The message names the limit.
class unsupported : public std::runtime_error {
 public:
  explicit unsupported(const std::string& limit) : std::runtime_error(limit) {}
};

class wrong_result : public std::runtime_error {
 public:
  explicit wrong_result(const std::string& difference) : std::runtime_error(difference) {}
};

// Its arguments, printed one after the other.
template <class... Parts>
std::string concat(const Parts&... parts) {
  std::ostringstream text;
  text.precision(17);
  const bool written[] = {static_cast<bool>(text << parts)...};
  static_cast<void>(written);
  return text.str();
}

}  // namespace sdk
}  // namespace gpusweep
