#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

// One round's raw samples as a blob, in their order.
//
// The first byte is a number of decimal places, d. Each sample follows as the zigzag varint of the
// difference between round(sample * 10^d) and the one before. d is the fewest places that hold
// every sample exactly, or keep seven significant digits of every sample, which is finer than any
// of our clocks. Samples too far apart for that have a first byte of 255, and follow as
// little-endian doubles. Encoding decoded samples loses nothing more.

namespace gpusweep {

std::string encode_samples(std::span<const double> samples);

// Throws environment_error if the blob is damaged.
std::vector<double> decode_samples(std::string_view blob);

}  // namespace gpusweep
