#include "analysis/history/baseline.hpp"

#include "analysis/statistics.hpp"

namespace gpusweep {
namespace {

using points = std::vector<history_point>;

// Enough to know how often an execution is slow. Each must be read with its rounds.
constexpr std::size_t recent_runs = 10;

// Two hosts with the same card differ by more than the margin, so each has a history of its own.
// False if none is from this one, in which case all stay.
bool keep_own_hardware(points& all) {
  const std::string hardware = all.back().run->hardware;
  const auto is_foreign = [&](const history_point& each) {
    return !each.run->hardware.empty() && each.run->hardware != hardware;
  };
  if (std::all_of(all.begin(), all.end() - 1, is_foreign)) return false;
  std::erase_if(all, is_foreign);
  return true;
}

// A run by hand may be of any code, and nobody was told what it showed. So such runs count only
// from before the first night, and with uncommitted changes only if there are no others.
void keep_vetted(points& all) {
  const auto earlier = [&] { return std::ranges::subrange(all.begin(), all.end() - 1); };
  const auto is_judged = [](const history_point& each) { return each.run->is_judged; };
  const auto is_unjudged = std::not_fn(is_judged);
  const auto is_draft = [&](const history_point& each) {
    return !is_judged(each) && each.run->git_dirty.value_or(false);
  };
  all.erase(std::remove_if(std::ranges::find_if(earlier(), is_judged), all.end() - 1, is_unjudged),
            all.end() - 1);
  if (!std::ranges::all_of(earlier(), is_draft))
    all.erase(std::remove_if(all.begin(), all.end() - 1, is_draft), all.end() - 1);
}

// Drops the points before the last one that starts a segment. The newest isn't asked.
template <class Starts>
void cut_at_last(points& all, Starts starts) {
  auto start = all.end() - 2;
  while (start != all.begin() && !starts(start)) --start;
  all.erase(all.begin(), start);
}

std::vector<double> values_before_newest(const points& all) {
  return transformed(std::span(all).first(all.size() - 1), &history_point::value);
}

points last_few_before(const points& all, std::size_t end) {
  const auto few = std::span(all).first(end).last(std::min(recent_runs, end));
  return {few.begin(), few.end()};
}

// So that a slow weekend is judged against what weekends usually are. What was once reported, but
// has turned out to be the cycle, no longer starts a segment.
void follow_cycle(points& all, double margin) {
  constexpr std::size_t longest_memory = 400;
  const auto recent = std::span(all).last(std::min(all.size(), longest_memory));
  const std::vector<double> values = in_phase_with_last(transformed(recent, &history_point::value),
                                                        margin, seconds_of_points(recent));
  if (values.empty()) return;
  for (std::size_t i = 0; i < values.size(); ++i) {
    recent[i].value = values[i];
    if (i > 0 && !differ_by(values[i - 1], values[i], margin)) recent[i].verdict.reset();
  }
  all.erase(all.begin(), all.end() - std::ssize(values));
}

std::vector<history_change> lasting_changes(const series_history& history) {
  std::vector<history_change> changes = changes_in(history, trends::piece_by_piece);
  std::erase_if(changes,
                [](const history_change& each) { return each.point.kind == change_kind::cycle; });
  return changes;
}

// A change may have begun in runs that nobody judged, such as those made by hand. Left in, they
// would pass it off as the usual level, or as noise.
void drop_onset(points& all, double margin) {
  std::vector<double> values = values_before_newest(all);
  const double newest = all.back().value;
  for (std::size_t dropped = 1; dropped < shortest_segment && values.size() > 1; ++dropped) {
    const double last = values.back();
    values.pop_back();
    const double usual = median(values);
    if (!differ_by(usual, last, margin) || (last > usual) != (newest > usual)) return;
    all.erase(all.end() - 2);
  }
}

}  // namespace

std::optional<baseline> baseline_of(series_history history) {
  points& all = history.points;
  if (all.size() < 2) return std::nullopt;
  keep_vetted(all);
  baseline found;
  found.margin = history.margin;
  found.other_hardware = !keep_own_hardware(all);
  found.follows_unconfirmed = all.end()[-2].verdict == change_verdict::unconfirmed;
  found.cause = known_cause(all.end()[-2], all.back());
  cut_at_last(all, [](auto at) { return !known_cause(at[-1], *at).empty(); });
  if (found.cause.empty()) follow_cycle(all, history.margin);
  found.earlier = values_before_newest(all);
  cut_at_last(all,
              [](auto at) { return at->verdict && at->verdict != change_verdict::unconfirmed; });

  if (const auto now = lasting_changes(history); !now.empty()) {
    series_history until_yesterday = history;
    until_yesterday.points.pop_back();
    const auto known = lasting_changes(until_yesterday);
    const std::size_t start = known.empty() ? 0 : known.back().point.index;
    if (found.cause.empty() && now.back().point.index >= start + shortest_segment) {
      found.late_change = now.back();
      found.before_late_change = last_few_before(all, now.back().point.index);
    }
    all.erase(all.begin(), all.begin() + static_cast<std::ptrdiff_t>(start));
  }
  if (found.cause.empty()) drop_onset(all, history.margin);
  found.steady = values_before_newest(all);
  found.first = all.front();
  found.recent = last_few_before(all, all.size() - 1);
  found.before_recent = last_few_before(all, all.size() - 1 - found.recent.size());
  cut_at_last(all, [](auto at) { return at->verdict != change_verdict::unconfirmed; });
  found.previous = all.front();
  return found;
}

}  // namespace gpusweep
