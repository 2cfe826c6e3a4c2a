#pragma once

#include <string>

#include "model/results/finding_record.hpp"
#include "report/page_types.hpp"

namespace gpusweep {

page_tracked_finding page_finding_of(const finding_record& finding, const std::string& now);

}  // namespace gpusweep
