#include "support/power_rails.hpp"

#include "support/failure.hpp"
#include "support/system_files.hpp"

namespace gpusweep {
namespace sdk {

double power_rail::watts() const {
  if (!milliwatts.empty()) return read_number(milliwatts) / 1e3;
  return read_number(millivolts) * read_number(milliamperes) / 1e6;
}

std::vector<power_rail> power_rails(const std::string& root) {
  std::vector<power_rail> all;
  for (const std::string& name :
       matching(root, "sys/bus/i2c/drivers/ina3221x/*/iio*/rail_name_?")) {
    all.push_back(
        {read_text(name), concat(directory_of(name), "/in_power", name.back(), "_input"), "", ""});
  }
  for (const std::string& label : matching(root, "sys/class/hwmon/hwmon*/in?_label")) {
    const char channel = label[label.rfind('_') - 1];
    const std::string current = concat(directory_of(label), "/curr", channel, "_input");
    // Other channels are plain voltages, or the sum of the shunts.
    if (file_exists(current)) {
      all.push_back(
          {read_text(label), "", concat(directory_of(label), "/in", channel, "_input"), current});
    }
  }
  return all;
}

}  // namespace sdk
}  // namespace gpusweep
