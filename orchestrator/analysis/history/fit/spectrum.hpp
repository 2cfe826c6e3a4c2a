#pragma once

#include <span>
#include <vector>

#include "analysis/history/run_slots.hpp"

namespace gpusweep {

// How much of a series' sum of squares a sine wave of each frequency would explain.
class spectrum {
 public:
  // The series' mean must be 0.
  spectrum(std::span<const double> x, run_slots slots);

  struct peak {
    double frequency = 0;  // in turns for each slot; 0 if there is no peak
    double explained = 0;
  };

  // The highest from the `lowest` frequency on, after weighing each by `weight(frequency)`.
  template <class Weight>
  [[nodiscard]] peak highest(double lowest, Weight weight) const {
    peak best;
    for (std::size_t i = 1; i < explained_.size(); ++i) {
      const double frequency = static_cast<double>(i) * spacing_;
      if (frequency < lowest) continue;
      const double explained = explained_[i] * weight(frequency);
      if (explained > best.explained) best = {frequency, explained};
    }
    return best;
  }

 private:
  std::vector<double> explained_;
  double spacing_;
};

}  // namespace gpusweep
