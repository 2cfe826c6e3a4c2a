#pragma once

#include "audit/audit.hpp"
#include "sdk/cuda/examination/rehearsal.hpp"

namespace gpusweep {
namespace sdk {

// What the first round finds out about an own kernel, for its later rounds and passes to reuse.
struct kernel_findings {
  subject_behaviour behaviour;
  std::vector<reset_rule> resets;  // of each buffer, and then of the symbols
  bool moves_its_bytes = true;     // false if most of an output is unwritten

  std::string text() const;
  static kernel_findings from(const std::string& text);
};

// Rehearses it, for all that would make its time mislead. Throws as a measurement does.
kernel_findings find_behaviour(rehearsal& trial, bool is_timed);

audit_settings audit_settings_for(const cell& cell, const own_kernel& kernel, const recorder& out);

// Audits it against the other version or variant that the cell's request holds. Throws
// wrong_result, and `unsupported` if the two can't be held against each other.
audit_report audit_against_baseline(const cell& cell, own_kernel& kernel, const recorder& out);

}  // namespace sdk
}  // namespace gpusweep
