#pragma once

#include <string>
#include <vector>

namespace gpusweep {
namespace sdk {

// One channel of a Jetson's INA3221 monitors.
struct power_rail {
  std::string name;
  std::string milliwatts;  // a file; else the product of the next two
  std::string millivolts;
  std::string milliamperes;

  // NaN if it can't be read, as by a user who isn't root on some boards.
  double watts() const;
};

// Those in the system's tree under `root`, by either generation of the driver.
std::vector<power_rail> power_rails(const std::string& root);

}  // namespace sdk
}  // namespace gpusweep
