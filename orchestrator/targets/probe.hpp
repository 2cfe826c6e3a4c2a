#pragma once

#include "model/results/probe_result.hpp"
#include "targets/installation.hpp"
#include "targets/transport.hpp"

namespace gpusweep {

// Looks at a target as it stands: `before` and `after` don't run. The device is opened with
// `plugin`, unless a measurement has it.
probe_result probe(const target& where, const installation& programs, const manifest& plugin,
                   const notifier& notify);

}  // namespace gpusweep
