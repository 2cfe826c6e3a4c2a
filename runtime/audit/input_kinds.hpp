#pragma once

#include <set>
#include <string>
#include <vector>

#include "kernel_spec/pipeline.hpp"

namespace gpusweep {
namespace sdk {

// Numbers from 0 to 1 hide many mistakes, so a kernel is checked on these too. Each changes only
// random inputs, and keeps within a stated `range`.
enum class input_kind : std::uint8_t {
  usual,
  edited,  // the usual ones but for a few, which a cache that samples its input misses
  with_signs,
  negative,
  large,
  huge,
  huge_negative,
  outliers,  // a few huge values among the usual ones, as a model's activations have
  small,
  uneven,    // a few values outweigh the rest, so that a sum shows each of its terms
  opposed,   // every other input is large and negative, and so is the product of two
  lopsided,  // one input is large and the others are small, so that it shows beside a long sum
  coarse,    // a few values, with ties and exact zeros
  zeros,
  descending,
  near_the_top,   // of a stated range, as gates that forget slowly are
  flat,           // one whole number throughout, as in a white image
  runs,           // of equal whole numbers, as in a flat image, a long segment or padding
  round_numbers,  // lengths that are whole tiles
  ends,           // of the range of whole numbers
  large_borders,  // the first and the last value, which a sum in few bits would hide
  whole_with_signs,
  large_whole,
  any_bits
};

struct input_choice {
  input_kind kind;
  std::uint32_t seed;
  std::set<std::string> with_signs;  // the inputs that may be negative
  std::string largest;               // of lopsided ones

  std::string name() const;
};

// A change in the last digits of each real input. An odd number undoes the one before, twice over.
struct nudge {
  unsigned number;  // 0 for none
  double share;

  // Whole values usually stay. With 1 or -1, those of random inputs move too, and zeros go to that
  // side if their range lets them.
  int breaks_ties;
};

// The random inputs without a range whose type has signs.
std::set<std::string> inputs_that_take_signs(const pipeline& kernel, bool of_reals);

// Whether it gives the kernel other inputs than the usual ones.
bool changes_inputs(const pipeline& kernel, const input_choice& choice);

// "x from -1 to 1 and y from 0 to 100": the inputs that it changes.
std::string describe_inputs(const pipeline& kernel, const input_choice& choice);

// For the buffers of `reader`, which has the inputs of `kernel` where it has their names. Throws
// std::range_error if one of its types can't hold them.
std::vector<pattern_tile> inputs_for(const pipeline& reader, const pipeline& kernel,
                                     const input_choice& choice, const nudge& by = nudge());

// How finely both kernels' real inputs can be nudged, as a share of each value.
double least_nudge(const pipeline& one, const pipeline& other);

}  // namespace sdk
}  // namespace gpusweep
