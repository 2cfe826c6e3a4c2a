#include "analysis/alerts.hpp"

#include <fmt/format.h>

#include "analysis/statistics.hpp"
#include "base/utc.hpp"
#include "model/readable.hpp"

namespace gpusweep {
namespace {

constexpr int recent_days = 14;
constexpr std::size_t runs_that_set_the_pace = 10;

double in_days(std::chrono::duration<double> span) {
  return span / std::chrono::days(1);
}

std::string moved(const std::string& metric, const std::string& unit, double before, double after) {
  return fmt::format("{} went from {} to {} ({})", metric, readable(before, unit),
                     readable(after, unit), readable_change(before, after, unit));
}

void add_regressions(const run_record& run, const std::string& experiment,
                     std::span<const diff_row> since_previous, std::vector<alert>& to) {
  for (const change_record& each : run.changes) {
    if (each.experiment != experiment || each.verdict != change_verdict::regressed ||
        !each.before || !each.after)
      continue;
    to.push_back(
        {alert_kind::regression, run.info.target,
         moved(each.metric, each.unit, *each.before, *each.after) + ", " + each.note_and_cause(),
         experiment, each.cell, each.metric});
  }
  for (const diff_row& row : since_previous) {
    const auto is_judged = [&](const change_record& each) {
      return each.experiment == experiment && each.cell == row.cell;
    };
    if (row.experiment != experiment || row.outcome != verdict::regressed ||
        !row.measured.decides || std::ranges::any_of(run.changes, is_judged))
      continue;
    to.push_back(
        {alert_kind::regression, run.info.target,
         moved(row.measured.name, row.measured.unit, *row.a, *row.b) + " since the run before",
         experiment, row.cell, row.measured.name});
  }
}

}  // namespace

std::vector<alert> alerts_in(const run_record& run, const std::string& experiment,
                             std::span<const diff_row> since_previous) {
  std::vector<alert> all;
  add_regressions(run, experiment, since_previous, all);
  for (const cell_record& each : run.cells) {
    if (each.identity.experiment != experiment || !run.has_lasting_failure(each)) continue;
    all.push_back({alert_kind::failed_cell, run.info.target,
                   name_of(each.status) + ": " + each.detail, experiment, each.identity.key});
  }
  for (const claim_record& each : run.claims) {
    if (each.experiment != experiment || each.verdict != claim_verdict::fails) continue;
    all.push_back({alert_kind::failed_claim, run.info.target,
                   fmt::format("{}: {}, claimed {}", each.claim,
                               readable(each.value.value_or(0), each.unit), each.bound),
                   experiment, each.cell});
  }
  return all;
}

std::optional<alert> recent_regression(const series_history& history,
                                       std::span<const history_change> changes) {
  const auto& [id, target, cell, measured] = history.series;
  if (changes.empty() || !measured.decides || measured.better == direction::neither)
    return std::nullopt;
  const auto& [point, run, cause] = changes.back();
  const bool is_worse = (point.after > point.before) == (measured.better == direction::lower);
  if (!is_worse || point.kind == change_kind::boundary || point.kind == change_kind::cycle ||
      run->started_at <= days_before(history.points.back().run->started_at, recent_days))
    return std::nullopt;
  const std::string text = moved(measured.name, measured.unit, point.before, point.after) +
                           " with " + describe_run(*run);
  return alert{alert_kind::regression, target, text, cell.experiment, cell.key, measured.name};
}

std::optional<alert> silence_of(std::span<const run_info> runs, const std::string& now) {
  const run_info& last = runs.back();
  if (last.status == run_status::interrupted && last.kind == run_kind::full) {
    return alert{alert_kind::silent_target, last.target,
                 fmt::format("run {} didn't finish{}{}", last.id, last.detail.empty() ? "" : ": ",
                             last.detail)};
  }
  std::vector<std::chrono::seconds> starts;
  for (const run_info& each : runs) {
    if (each.status == run_status::complete && each.kind == run_kind::full &&
        each.source != run_source::published)
      starts.push_back(seconds_of(each.started_at));
  }
  // Runs on one day are one turn, as when somebody tries things out.
  std::vector<double> gaps;
  for (std::size_t i = starts.size(); i > 1 && gaps.size() < runs_that_set_the_pace; --i) {
    const double days = in_days(starts[i - 1] - starts[i - 2]);
    if (days > 0.5) gaps.push_back(days);
  }
  if (gaps.size() < 2) return std::nullopt;
  const double days = in_days(seconds_of(now) - starts.back());
  if (days <= 2 * std::max(1.0, median(gaps))) return std::nullopt;
  return alert{alert_kind::silent_target, last.target,
               fmt::format("no complete run for {:.0f} days", days)};
}

}  // namespace gpusweep
