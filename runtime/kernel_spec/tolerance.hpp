#pragma once

#include <cstddef>
#include <string>

#include "kernel_spec/definition.hpp"
#include "sdk/workload/element.hpp"

namespace gpusweep {
namespace sdk {

// How far a value may be from the one that is wanted: `atol` + `rtol` * |wanted|.
class tolerance {
 public:
  // Unless the check states either, they suit the coarser of the two types. `atol` is then a share
  // of `magnitude`, since a small difference of large terms has the error of those. Rounding errors
  // add up over `runs`.
  tolerance(const check_definition& check, element_type found, element_type wanted,
            double magnitude, unsigned runs);

  // For inputs on which values may cancel, so that no `rtol` alone could hold, and whose outputs
  // are `growth` times as large as those for which `atol` was stated.
  static tolerance with_cancellation(const check_definition& check, element_type found,
                                     element_type wanted, double magnitude, double growth);

  static tolerance exact() {
    return {check_definition(), element_type::uint8, element_type::uint8, 0, 1};
  }

  double rtol() const { return rtol_; }
  double atol() const { return atol_; }
  void widen(double by) { atol_ += by; }

  bool is_exact() const { return rtol_ == 0 && atol_ == 0; }
  bool allows(double found, double wanted) const;

  // Keeps count of a value that it doesn't allow. Gives whether that is the worst so far.
  bool reject(double found, double wanted);

  std::size_t rejected() const { return rejected_; }
  double worst_error() const { return worst_error_; }

  // The keys of a check that would allow all that was rejected, or that there are none.
  std::string advice() const;

 private:
  double rtol_;
  double atol_;
  double stated_rtol_ = 0;
  unsigned runs_;
  std::size_t rejected_ = 0;
  double worst_error_ = 0;
  double worst_share_ = 0;
};

// With three significant digits.
std::string brief_number(double value);

}  // namespace sdk
}  // namespace gpusweep
