#pragma once

#include <span>

#include "model/run.hpp"

namespace gpusweep {

inline constexpr std::size_t fewest_samples_for_p99 = 100;

round_record make_round(int round, std::vector<double> samples);

std::vector<double> round_values(std::span<const round_record> rounds);
std::vector<double> all_samples(std::span<const round_record> rounds);

// The median of the round medians, its 95% interval over rounds, and the p99 of all samples.
summary summarise(std::span<const round_record> rounds);

}  // namespace gpusweep
