#pragma once

#include <ostream>
#include <span>
#include <string>

#include "model/results/finding_record.hpp"
#include "report/format.hpp"

namespace gpusweep {

// People also read how long each has been open at the time `now`.
void print_findings(std::ostream& out, std::span<const finding_record> findings,
                    const std::string& now, format style);

// "kernel_time went from 100 us to 130 us (+30.0%)", or how it fails.
std::string describe_symptom(const symptom& each);

// "3 days", or "less than a day".
std::string age_of(const finding_record& finding, const std::string& now);

}  // namespace gpusweep
