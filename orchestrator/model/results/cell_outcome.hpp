#pragma once

#include "model/results/run.hpp"

namespace gpusweep {

// "timeout: no answer in 5 s"
inline std::string status_and_detail(const cell_record& cell) {
  return name_of(cell.status) + (cell.detail.empty() ? "" : ": " + cell.detail);
}

}  // namespace gpusweep
