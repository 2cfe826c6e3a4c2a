#include "report/commands/findings_report.hpp"

#include <fmt/format.h>
#include <chrono>

#include "base/text.hpp"
#include "base/utc.hpp"
#include "model/readable.hpp"
#include "model/secrets/secrets.hpp"

namespace gpusweep {
namespace {

table exact_finding_rows(std::span<const finding_record> findings) {
  table rows{{"id", "status", "target", "experiment", "cells", "ratio", "since", "cause",
              "first_bad_commit", "why", "kind", "since_commit", "evidence", "fixed_at",
              "fixed_commit", "side_branch"},
             {}};
  for (const finding_record& each : findings) {
    rows.rows.push_back(
        {each.id, name_of(each.status), join(each.targets, ", "), join(each.experiments, ", "),
         static_cast<std::int64_t>(each.cells), maybe(each.worst().ratio()), each.since.at,
         name_of(each.behind.cause), maybe(each.behind.first_bad_commit), maybe(each.why),
         name_of(each.worst().kind), maybe(each.since.commit), maybe(each.behind.evidence),
         maybe(each.fixed.at), maybe(each.fixed.commit), maybe(each.worst().side_branch)});
  }
  return rows;
}

std::string readable_moment(const moment& when) {
  return readable_time(when.at) + (when.commit.empty() ? "" : fmt::format(", {:.7}", when.commit));
}

std::string readable_cause(const attribution& behind) {
  if (!behind.first_bad_commit.empty()) return fmt::format("commit {:.7}", behind.first_bad_commit);
  return behind.cause == change_cause::unknown ? "" : name_of(behind.cause);
}

std::vector<field> readable_finding_row(const finding_record& each, const std::string& now) {
  const symptom& worst = each.worst();
  const std::string cell = worst.cell.empty() ? "the only one" : worst.cell;
  return {each.id,
          name_of(each.status),
          join(each.targets, ", "),
          join(each.experiments, ", "),
          each.cells > 1 ? fmt::format("{}, and {} more", cell, each.cells - 1) : cell,
          describe_symptom(worst),
          readable_moment(each.since),
          each.status == finding_status::open ? age_of(each, now) : field(),
          maybe(readable_cause(each.behind)),
          each.fixed.at.empty() ? field() : readable_moment(each.fixed),
          maybe(each.why)};
}

}  // namespace

std::string describe_symptom(const symptom& each) {
  if (!each.before || !each.after) return masked(each.note);
  return fmt::format("{} went from {} to {} ({})", each.metric, readable(*each.before, each.unit),
                     readable(*each.after, each.unit),
                     readable_change(*each.before, *each.after, each.unit));
}

std::string age_of(const finding_record& finding, const std::string& now) {
  // A job that starts a little earlier than last night's has still seen one more night.
  constexpr std::chrono::hours leeway{2};
  const auto days =
      (seconds_of(now) - seconds_of(finding.since.at) + leeway) / std::chrono::days(1);
  return days > 0 ? counted(static_cast<std::size_t>(days), "day") : "less than a day";
}

void print_findings(std::ostream& out, std::span<const finding_record> findings,
                    const std::string& now, format style) {
  if (!is_for_people(style)) {
    print_table(out, exact_finding_rows(findings), style);
    return;
  }
  table rows{{"id", "status", "target", "experiment", "cells", "at worst", "since (UTC)",
              "open for", "cause", "fixed (UTC)", "why"},
             {}};
  for (const finding_record& each : findings) rows.rows.push_back(readable_finding_row(each, now));
  drop_empty_columns(rows);
  print_table(out, rows, style);
}

}  // namespace gpusweep
