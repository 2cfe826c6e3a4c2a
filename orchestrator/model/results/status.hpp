#pragma once

#include "base/enum_names.hpp"

namespace gpusweep {

GPUSWEEP_ENUM(cell_status, pending, ok, unsupported, wrong_result, error, crashed, timeout);

// An unsupported cell is a fact about the target, not a failure.
constexpr bool is_failure(cell_status status) {
  return status != cell_status::pending && status != cell_status::ok &&
         status != cell_status::unsupported;
}

GPUSWEEP_ENUM(run_status, running, complete, interrupted);

GPUSWEEP_ENUM(run_kind, full, partial, confirmation, comparison, tuning);

GPUSWEEP_ENUM(run_source, measured, imported, published);

GPUSWEEP_ENUM(claim_verdict, holds, fails, inconclusive, not_applicable);

// From the most pressing to the least. `accepted` is a regression that its commit has announced,
// and `unconfirmed` was a suspect that didn't repeat.
GPUSWEEP_ENUM(change_verdict, broken, regressed, not_compared, changed, accepted, improved, fixed,
              removed, unconfirmed);

GPUSWEEP_ENUM(change_cause, code, machine, unknown);

}  // namespace gpusweep
