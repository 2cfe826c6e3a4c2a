#include "analysis/history/alerts.hpp"

#include <fmt/format.h>

#include "analysis/findings/figure_moves.hpp"
#include "analysis/history/baseline.hpp"
#include "analysis/statistics.hpp"
#include "base/utc.hpp"
#include "model/readable.hpp"

namespace gpusweep {
namespace {

constexpr std::size_t runs_that_set_the_pace = 10;

double in_days(std::chrono::duration<double> span) {
  return span / std::chrono::days(1);
}

std::string went_from(const metric& measured, double before, double after) {
  return fmt::format("{} went from {} to {} ({})", measured.name, readable(before, measured.unit),
                     readable(after, measured.unit), readable_change(before, after, measured.unit));
}

// Empty unless the runs were regular, and have missed their turn twice by that time.
std::string missed_turns(std::span<const run_info> runs, const std::string& now) {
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
  if (gaps.size() < 2) return "";
  const double days = in_days(seconds_of(now) - starts.back());
  return days > 2 * std::max(1.0, median(gaps))
             ? fmt::format("no complete run for {:.0f} days", days)
             : "";
}

}  // namespace

known_symptoms::known_symptoms(std::span<const finding_record> findings) {
  for (const finding_record& finding : findings) {
    for (const symptom& each : finding.symptoms) {
      if (!each.is_fixed())
        levels_.insert({{each.target, each.experiment, each.cell, each.metric}, each.after});
    }
  }
}

bool known_symptoms::explains(const name& figure, const metric& measured, double before,
                              double after) const {
  const auto [first, end] = levels_.equal_range(figure);
  return std::any_of(first, end, [&](const auto& each) {
    return is_worse(measured, each.second.value_or(before), (before + after) / 2);
  });
}

std::vector<alert> alerts_in(const run_record& run, const std::string& experiment,
                             std::span<const diff_row> since_previous,
                             const known_symptoms& known) {
  const std::string& target = run.info.target;
  std::vector<alert> all;
  for (const diff_row& row : since_previous) {
    const auto is_judged = [&](const change_record& each) {
      return each.experiment == experiment && each.cell == row.cell;
    };
    if (row.experiment != experiment || row.outcome != verdict::regressed ||
        !row.measured.decides || std::ranges::any_of(run.changes, is_judged) ||
        known.explains({target, experiment, row.cell, row.measured.name}, row.measured, *row.a,
                       *row.b))
      continue;
    all.push_back({alert_kind::regression, target,
                   went_from(row.measured, *row.a, *row.b) + " since the run before", experiment,
                   row.cell, row.measured.name});
  }
  for (const cell_record& each : run.cells) {
    if (each.identity.experiment != experiment || !run.has_lasting_failure(each) ||
        known.has({target, experiment, each.identity.key, ""}))
      continue;
    all.push_back({alert_kind::failed_cell, target, name_of(each.status) + ": " + each.detail,
                   experiment, each.identity.key});
  }
  for (const claim_record& each : run.claims) {
    if (each.experiment != experiment || each.verdict != claim_verdict::fails ||
        known.has({target, experiment, each.cell, each.as_metric()}))
      continue;
    all.push_back({alert_kind::failed_claim, target,
                   fmt::format("{}: {}, claimed {}", each.claim,
                               readable(each.value.value_or(0), each.unit), each.bound),
                   experiment, each.cell});
  }
  return all;
}

std::optional<alert> recent_regression(const series_history& history, const known_symptoms& known) {
  constexpr double significant = 0.01;
  const auto& [id, target, cell, measured] = history.series;
  const std::vector<history_point>& points = history.points;
  if (points.size() <= shortest_segment + 1 || points.back().run->is_judged || !measured.decides ||
      measured.better == direction::neither)
    return std::nullopt;
  const auto lies_beyond = [&, &of = measured](double usual, const history_point& point) {
    return is_worse(of, point.value, usual) && differ_by(usual, point.value, history.margin);
  };
  // Most series end where they were, and need no baseline.
  if (!lies_beyond(points[points.size() - shortest_segment - 1].value, points.back()))
    return std::nullopt;
  const std::optional<baseline> against = baseline_of(history);
  if (!against || !against->cause.empty() || against->steady.size() < shortest_segment)
    return std::nullopt;
  const double usual = median(against->steady);
  const double now = points.back().value;
  std::size_t count = 0;
  while (count < shortest_segment && lies_beyond(usual, points[points.size() - 1 - count])) ++count;
  const comparison found =
      judge_rounds(against->steady, std::vector{now},
                   {history.margin, history.resolution, measured.summary, relation::history});
  if (count < 2 || count >= shortest_segment || found.p.value_or(1) >= significant ||
      known.explains({target, cell.experiment, cell.key, measured.name}, measured, usual, now))
    return std::nullopt;
  return alert{alert_kind::regression,
               target,
               fmt::format("{} in its last {} runs", went_from(measured, usual, now), count),
               cell.experiment,
               cell.key,
               measured.name};
}

std::optional<alert> silence_of(std::span<const run_info> runs, const std::string& now) {
  const run_info& last = runs.back();
  if (last.status == run_status::interrupted && last.kind == run_kind::full) {
    return alert{alert_kind::silent_target, last.target,
                 fmt::format("run {} didn't finish{}{}", last.id, last.detail.empty() ? "" : ": ",
                             last.detail)};
  }
  const std::string text = missed_turns(runs, now);
  if (text.empty()) return std::nullopt;
  return alert{alert_kind::silent_target, last.target, text};
}

std::optional<alert> silence_of(const std::string& experiment, std::span<const run_info> runs,
                                const std::string& now) {
  const std::string text = missed_turns(runs, now);
  if (text.empty()) return std::nullopt;
  return alert{alert_kind::silent_target, runs.back().target,
               text + ", while other experiments have run there", experiment};
}

}  // namespace gpusweep
