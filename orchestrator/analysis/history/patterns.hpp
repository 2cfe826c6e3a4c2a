#pragma once

#include <vector>

#include "analysis/history/fit/series_model.hpp"

namespace gpusweep {

struct cycle {
  double period = 0;          // in slots
  std::vector<double> shape;  // what it adds to each value; its mean is about 0
};

// A model's cycles, the slowest first. A wave that only refines a slower cycle is a part of it.
std::vector<cycle> cycles_of(const series_model& model, run_slots slots);

// What they add to each value together.
std::vector<double> sum_of_cycles(const series_model& model, run_slots slots);

// What the cycles of a model of `length` slots add at one slot, which may lie beyond them.
double cycles_at(const series_model& model, std::size_t slot, double length);

}  // namespace gpusweep
