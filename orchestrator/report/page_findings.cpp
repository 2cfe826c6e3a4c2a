#include "report/page_findings.hpp"

#include "base/transformed.hpp"
#include "model/secrets/secrets.hpp"
#include "report/commands/findings_report.hpp"

namespace gpusweep {

page_tracked_finding page_finding_of(const finding_record& finding, const std::string& now) {
  const auto symptom_of = [](const symptom& each) {
    return page_symptom{.target = each.target,
                        .experiment = each.experiment,
                        .cell = each.cell,
                        .metric = each.kind == finding_kind::regression ? each.metric : "",
                        .since = each.since.at,
                        .before = each.before,
                        .text = describe_symptom(each),
                        .is_fixed = each.is_fixed()};
  };
  return {.id = finding.id,
          .status = finding.status,
          .kind = finding.worst().kind,
          .cells = finding.cells,
          .since = finding.since.at,
          .commit = finding.since.commit.substr(0, 7),
          .age = age_of(finding, now),
          .cause = finding.behind.cause,
          .first_bad_commit = finding.behind.first_bad_commit.substr(0, 7),
          .evidence = masked(finding.behind.evidence),
          .why = masked(finding.why),
          .symptoms = transformed(finding.symptoms, symptom_of)};
}

}  // namespace gpusweep
