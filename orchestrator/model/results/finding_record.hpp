#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "model/results/run.hpp"

// What has got worse, from the run in which it began until it is fixed or accepted.

namespace gpusweep {

GPUSWEEP_ENUM(finding_status, open, accepted, fixed);

GPUSWEEP_ENUM(finding_kind, regression, failed_cell, failed_claim);

// A time, and the commit that was measured then.
struct moment {
  std::string at;
  std::string commit;
};

// One figure that is worse, or one cell or claim that fails, on one target.
struct symptom {
  finding_kind kind = finding_kind::regression;
  std::string target;
  std::string side_branch;  // empty on the main line
  std::string experiment;
  std::string cell;
  std::string metric;  // as in a change_record
  std::string unit;
  std::optional<double> before;
  std::optional<double> after;
  std::int64_t run = 0;  // the first that shows it
  moment since;
  std::string note;
  attribution behind;

  // Keys for the runs and commits with which it may have begun, the likeliest first. Symptoms of
  // one change share one.
  std::vector<std::string> origins;

  std::string why;
  std::string accepted_at;
  moment fixed;

  [[nodiscard]] std::optional<double> ratio() const {
    return before && after ? ratio_between(*before, *after) : std::nullopt;
  }
  [[nodiscard]] bool is_accepted() const { return !accepted_at.empty(); }
  [[nodiscard]] bool is_fixed() const { return !fixed.at.empty(); }
};

// One change, with all that it has made worse. The other members sum up its symptoms.
struct finding_record {
  std::int64_t id = 0;
  finding_status status = finding_status::open;
  std::vector<symptom> symptoms;  // those that are still open first, and then the worst
  std::vector<std::string> targets;
  std::vector<std::string> experiments;
  std::size_t cells = 0;
  moment since;
  attribution behind;
  std::string why;
  moment fixed;  // once all symptoms are

  [[nodiscard]] const symptom& worst() const { return symptoms.front(); }
};

}  // namespace gpusweep
