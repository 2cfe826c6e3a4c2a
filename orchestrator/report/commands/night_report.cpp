#include "report/commands/night_report.hpp"

#include <fmt/format.h>

#include "model/readable.hpp"
#include "model/results/part.hpp"
#include "model/secrets/secrets.hpp"
#include "report/commands/cell_findings.hpp"
#include "report/commands/diff_report.hpp"
#include "report/commands/findings_report.hpp"

namespace gpusweep {
namespace {

// A summary ends up in a chat message, and a new driver can move every cell at once.
constexpr std::size_t most_listed = 40;

std::vector<const run_record*> runs_with_changes(const night& tonight) {
  auto all = transformed(tonight.undelivered, [](const run_record& each) { return &each; });
  for (const judged_run& each : tonight.runs) all.push_back(&each.run);
  return all;
}

table exact_rows(const night& tonight) {
  table rows{{"target", "verdict", "note", "run_id", "git_commit", "experiment", "cell", "metric",
              "unit", "old_value", "new_value", "ratio", "cause", "first_bad_commit", "evidence"},
             {}};
  for (const trouble& each : tonight.troubles) {
    rows.rows.emplace_back(std::vector<field>{maybe(each.target), "trouble", masked(each.cause)})
        .resize(rows.columns.size());
  }
  for (const gap& each : tonight.gaps) {
    rows.rows
        .emplace_back(std::vector<field>{each.target, name_of(change_verdict::not_compared),
                                         each.cause, field(), field(), each.experiment, each.cell})
        .resize(rows.columns.size());
  }
  for (const run_record* judged : runs_with_changes(tonight)) {
    const run_record& run = *judged;
    for (const change_record& each : run.changes) {
      const attribution behind = each.behind.value_or(attribution());
      rows.rows.push_back({run.info.target, name_of(each.verdict), maybe(each.note), run.info.id,
                           maybe(run.info.git_commit), each.experiment, each.cell,
                           maybe(each.metric), maybe(each.unit), maybe(each.before),
                           maybe(each.after), maybe(each.ratio()),
                           maybe(each.behind ? name_of(behind.cause) : ""),
                           maybe(behind.first_bad_commit), maybe(behind.evidence)});
    }
  }
  return rows;
}

// The failures that an earlier night has reported.
std::vector<std::string> standing_failures(const run_record& run) {
  std::vector<std::string> all;
  const auto add_unless_new = [&](const std::string& experiment, const std::string& cell,
                                  const std::string& metric, const std::string& what) {
    const bool is_new = std::ranges::any_of(run.changes, [&](const change_record& each) {
      return each.experiment == experiment && each.cell == cell && each.metric == metric;
    });
    if (!is_new) all.push_back(fmt::format("{}, {}: {}", experiment, cell, what));
  };
  for (const cell_record& cell : run.cells) {
    if (is_failure(cell.status))
      add_unless_new(cell.identity.experiment, cell.identity.key, "", name_of(cell.status));
  }
  for (const claim_record& each : run.claims) {
    if (each.verdict == claim_verdict::fails)
      add_unless_new(each.experiment, each.cell, each.as_metric(), each.as_metric());
  }
  return all;
}

std::vector<change_record> one_for_each_finding(const run_record& run) {
  cell_findings<change_record> folded;
  for (const change_record& each : run.changes) {
    const auto ratio = part_of(each.metric).empty() ? each.ratio() : std::nullopt;
    folded.add(each, static_cast<int>(each.verdict),
               ratio ? std::optional(each.metric + " " + readable_change(*ratio)) : std::nullopt);
  }
  return folded.rows();
}

bool is_earlier(const finding_record& finding, const night& tonight) {
  return std::ranges::none_of(tonight.runs, [&](const judged_run& each) {
    return each.run.info.id == finding.worst().run;
  });
}

void print_open_findings(std::ostream& out, const night& tonight, format style) {
  if (tonight.open.empty()) return;
  const std::size_t listed = std::min(most_listed, tonight.open.size());
  print_heading(out, "Open findings", style);
  print_findings(out, std::span(tonight.open).last(listed), tonight.started_at, style);
  if (listed < tonight.open.size()) {
    print_note(out,
               fmt::format("and {} older ones, which `gpusweep findings` lists",
                           tonight.open.size() - listed),
               style);
  }
}

std::string headline(const night& tonight) {
  std::map<change_verdict, std::size_t> counts;
  std::size_t standing = 0;
  for (const run_record* each : runs_with_changes(tonight)) {
    for (const change_record& change : one_for_each_finding(*each)) ++counts[change.verdict];
  }
  std::size_t new_cells = 0;
  for (const judged_run& each : tonight.runs) {
    standing += standing_failures(each.run).size();
    new_cells += each.new_cells;
  }
  if (!tonight.gaps.empty()) counts[change_verdict::not_compared] += tonight.gaps.size();
  counts.erase(change_verdict::unconfirmed);
  std::vector<std::string> parts;
  if (!tonight.troubles.empty()) parts.push_back(counted(tonight.troubles.size(), "problem"));
  for (const auto& [verdict, count] : counts)
    parts.push_back(fmt::format("{} {}", count, replace_all(name_of(verdict), "_", " ")));
  if (parts.empty()) parts.emplace_back("nothing changed");
  if (new_cells > 0) parts.push_back(counted(new_cells, "cell") + " with no history yet");
  const auto slowdowns = std::ranges::count_if(tonight.open, [&](const finding_record& each) {
    return each.worst().kind == finding_kind::regression && is_earlier(each, tonight);
  });
  if (slowdowns > 0)
    parts.push_back(counted(static_cast<std::size_t>(slowdowns), "regression") + " still open");
  if (standing > 0) parts.push_back(fmt::format("{} still failing", standing));
  return fmt::format("gpusweep nightly, {} UTC: {}", readable_time(tonight.started_at),
                     join(parts, ", "));
}

void print_changes(std::ostream& out, const run_record& run, format style) {
  const std::vector<change_record> changes = one_for_each_finding(run);
  if (changes.empty()) return;
  table rows{{"verdict", "experiment", "cell", "metric", "before", "now", "change", "note"}, {}};
  for (const change_record& each :
       std::span(changes).first(std::min(most_listed, changes.size()))) {
    const auto figure = [&](const std::optional<double>& value) {
      return value ? readable(*value, each.unit) : field();
    };
    const auto ratio = each.ratio();
    rows.rows.push_back({name_of(each.verdict), each.experiment, each.cell, maybe(each.metric),
                         figure(each.before), figure(each.after),
                         ratio ? readable_change(*ratio) : field(), maybe(each.note_and_cause())});
  }
  drop_empty_columns(rows);
  print_table(out, rows, style);
  if (changes.size() <= most_listed) return;
  print_note(out,
             fmt::format("and {} more, in the view nightly_changes", changes.size() - most_listed),
             style);
}

void print_run(std::ostream& out, const judged_run& judged, format style) {
  const run_record& run = judged.run;
  const auto count = [&](cell_status status) {
    return static_cast<std::size_t>(std::ranges::count(run.cells, status, &cell_record::status));
  };
  const std::size_t ok = count(cell_status::ok);
  const std::size_t unsupported = count(cell_status::unsupported);
  print_heading(out, describe_run(run.info), style);
  print_note(out,
             fmt::format("{} ok, {} unsupported, {} failed", ok, unsupported,
                         run.cells.size() - ok - unsupported),
             style);
  print_changes(out, run, style);
  std::vector<std::string> standing = standing_failures(run);
  standing.resize(std::min(most_listed, standing.size()));
  for (const std::string& each : standing) print_note(out, "still failing: " + each, style);
  print_environment(out, judged.environment, "before", "now", style);
}

}  // namespace

void print_night(std::ostream& out, const night& tonight, format style) {
  if (!is_for_people(style)) {
    print_table(out, exact_rows(tonight), style);
    return;
  }
  if (style == format::markdown) out << "## ";
  print_note(out, headline(tonight), style);
  for (const trouble& each : tonight.troubles) {
    print_note(
        out,
        fmt::format("Problem{}{}: {}", each.target.empty() ? "" : " on ", each.target, each.cause),
        style);
  }
  for (const gap& each :
       std::span(tonight.gaps).first(std::min(most_listed, tonight.gaps.size()))) {
    print_note(out,
               fmt::format("Not compared on {}: {}, {}: {}", each.target, each.experiment,
                           each.cell, each.cause),
               style);
  }
  for (const run_record& each : tonight.undelivered) {
    print_heading(out, "Not delivered on its night: " + describe_run(each.info), style);
    print_changes(out, each, style);
  }
  for (const judged_run& each : tonight.runs) print_run(out, each, style);
  print_open_findings(out, tonight, style);
}

std::string describe_change(const change_record& change) {
  if (!change.before || !change.after) return change.note;
  const auto ratio = change.ratio();
  return fmt::format("{} {} to {}{}, {}", change.metric, readable(*change.before, change.unit),
                     readable(*change.after, change.unit),
                     ratio ? " (" + readable_change(*ratio) + ")" : "", change.note_and_cause());
}

}  // namespace gpusweep
