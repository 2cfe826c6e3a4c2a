#pragma once

#include <string>
#include <vector>

#include "analysis/judge/comparison.hpp"

// The figures that a program prints in a round may be rows of a table that nothing in their text
// gives away. Their median then hides a change in any one of them.

namespace gpusweep {

// Beyond this, neighbouring figures share a position.
inline constexpr std::size_t most_positions = 1000;

// The mean of some neighbouring figures, in each round of two sides.
struct position {
  std::string name;  // "the 3rd of its 5 figures"
  std::vector<double> a;
  std::vector<double> b;
  bool may_be_rows = true;
};

// The first is the mean of all figures. Others follow only if every execution prints equally many.
// There are none if no round has several figures, or if one lacks its samples.
std::vector<position> positions_of(const judged_side& a, const judged_side& b);

// Where more is better, one figure near 0 hardly moves the mean, although such a step of a rate
// takes longer than all the others. None if a figure is negative. Only for sides that have
// positions.
std::optional<position> harmonic_means_of(const judged_side& a, const judged_side& b);

}  // namespace gpusweep
