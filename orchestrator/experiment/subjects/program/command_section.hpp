#pragma once

#include "experiment/subjects/subject_kind.hpp"

namespace gpusweep {

// An existing program, under `command:`.
subject_kind program_kind();

}  // namespace gpusweep
