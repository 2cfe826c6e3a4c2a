#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <vector>

namespace gpusweep {
namespace sdk {

// What one kernel counted, by the hardware's names.
using counter_readings = std::map<std::string, double>;

// How a metric comes from the hardware's counters, for one kernel or for several.
struct counter_formula {
  enum class rule : std::uint8_t { sum, least, most, mean, quotient };

  std::string metric;
  std::string counter;
  rule combine;
  std::string other;  // the weight of a mean, or the divisor of a quotient
  double scale;
  std::vector<std::string> rivals;  // in each kernel, the highest of these and `counter` counts

  // NaN if there is nothing to divide by, as for the loads of a kernel that has none.
  double value_of(const std::vector<const counter_readings*>& kernels) const;
};

// Of a metric with a friendly name, the first formula whose counters the chip has. Any other name
// is taken for a counter's own. Gives false if the chip has no such thing.
bool find_formula(const std::string& metric, const std::function<bool(const std::string&)>& exists,
                  counter_formula& found);

}  // namespace sdk
}  // namespace gpusweep
