#include "report/commands/bisect_report.hpp"

#include <fmt/format.h>

#include "model/readable.hpp"
#include "report/commands/diff_report.hpp"

namespace gpusweep {
namespace {

constexpr std::size_t most_figures_told = 8;

table commit_rows(const bisection& found, format style) {
  const bool for_people = is_for_people(style);
  table rows{{"commit", "subject", "ratio", "verdict", "first_bad", "note"}, {}};
  for (const auto& [commit, ratio, outcome, note] : found.tried) {
    const bool is_first = std::ranges::count(found.culprits, commit.hash, &culprit::first_bad) > 0;
    rows.rows.push_back({for_people ? commit.hash.substr(0, 12) : commit.hash, commit.subject,
                         for_people && ratio ? field(readable_change(*ratio)) : maybe(ratio),
                         name_of(outcome),
                         for_people ? maybe(std::string(is_first ? "yes" : ""))
                                    : raw_json{is_first ? "true" : "false"},
                         maybe(note)});
  }
  if (for_people) drop_empty_columns(rows);
  return rows;
}

void tell_figures(std::ostream& out, std::string_view lead, const std::vector<diff_row>& rows,
                  format style) {
  for (const diff_row& row : std::span(rows).first(std::min(most_figures_told, rows.size()))) {
    print_note(out, fmt::format("{}{}, {}: {}", lead, row.experiment, row.cell, describe_row(row)),
               style);
  }
  if (rows.size() > most_figures_told)
    print_note(out, fmt::format("{}{} more", lead, rows.size() - most_figures_told), style);
}

std::string why_no_search(const std::vector<diff_row>& ends) {
  const auto has = [&](verdict outcome) {
    return std::ranges::any_of(
        ends, [&](const diff_row& row) { return row.measured.decides && row.outcome == outcome; });
  };
  if (has(verdict::improved))
    return "Nothing is worse at the bad end, and some figures are better.";
  if (has(verdict::inconclusive))
    return "The two ends don't clearly differ. More --rounds would show a smaller change.";
  return "The two ends don't differ.";
}

}  // namespace

std::string describe_commits(const culprit& found) {
  if (found.commits.size() == 1) return "first bad is " + found.commits.front().title();
  return fmt::format("first bad is one of {}, from {} to {}, since {}",
                     counted(found.commits.size(), "commit"), found.commits.front().title(),
                     found.commits.back().title(), found.obstacle);
}

void print_bisection(std::ostream& out, const bisection& found, format style) {
  print_table(out, commit_rows(found, style), style);
  std::vector<diff_row> unjudged = found.ends;
  std::erase_if(unjudged, [](const diff_row& row) {
    return !is_finding(row) || row.outcome == verdict::regressed || row.breaks_claim;
  });
  if (!unjudged.empty()) {
    print_heading(out, "The two ends can't be compared in these cells", style);
    tell_figures(out, "", unjudged, style);
  }
  if (!found.has_finding()) {
    print_heading(out, why_no_search(found.ends), style);
  } else if (!found.slowed.empty() && found.culprits.empty()) {
    print_heading(out, "The bad end is worse, but no single commit is by more than the margin",
                  style);
    tell_figures(out, "", found.slowed, style);
  }
  for (const culprit& each : found.culprits) {
    print_heading(out, "The " + describe_commits(each), style);
    tell_figures(out, "", each.slowed, style);
    tell_figures(out, "also ", each.others, style);
  }
}

}  // namespace gpusweep
