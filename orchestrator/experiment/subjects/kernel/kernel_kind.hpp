#pragma once

#include "experiment/subjects/subject_kind.hpp"

namespace gpusweep {

// Own kernels, host functions and sequences, under `kernels:`.
subject_kind kernel_kind();

}  // namespace gpusweep
