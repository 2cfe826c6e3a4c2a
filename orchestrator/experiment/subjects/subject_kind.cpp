#include "experiment/subjects/subject_kind.hpp"

#include "experiment/subjects/kernel/kernel_kind.hpp"
#include "experiment/subjects/program/command_section.hpp"

namespace gpusweep {

std::vector<subject_kind>& subject_kinds() {
  static std::vector<subject_kind> all{kernel_kind(), program_kind()};
  return all;
}

}  // namespace gpusweep
