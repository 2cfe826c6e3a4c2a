#include "analysis/findings/figure_moves.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "analysis/history/history_changes.hpp"
#include "analysis/statistics.hpp"
#include "base/sort_by.hpp"

namespace gpusweep {
namespace {

std::size_t distance(std::size_t a, std::size_t b) {
  return std::max(a, b) - std::min(a, b);
}

bool is_nearer(double value, double to, double than) {
  return std::abs(value - to) < std::abs(value - than);
}

// A slow change is reported some nights after it began. `floor` is where the last one was reported.
figure_move move_of(const reported_change& report, const std::vector<history_point>& points,
                    std::size_t floor) {
  const change_record& change = *report.change;
  figure_move made{report.index, report.index, change.before.value_or(0), change.after.value_or(0),
                   &change};
  const auto is_new = [&](std::size_t i) {
    return is_nearer(points[i].value, made.after, made.before);
  };
  while (made.index > floor && is_new(made.index - 1)) --made.index;
  // The figures of a position, or the means, lie beside the series, which then shows no move.
  made.is_hidden = !is_new(report.index) || (made.index == floor && floor < report.index);
  if (made.is_hidden) made.index = report.index;
  return made;
}

bool is_on_other_host(const history_point& before, const history_point& after) {
  return before.run->hardware != after.run->hardware && !before.run->hardware.empty() &&
         !after.run->hardware.empty();
}

bool is_in_doubt(const reported_change& report) {
  return report.change->verdict == change_verdict::not_compared;
}

// The indices of all points but those of a few short stretches between unmistakable jumps. Such a
// stretch is too short for a change point, and could hide or bend those beside it. Many of them are
// a cycle or a second mode, and stay.
std::vector<std::size_t> lasting_points(const series_history& history) {
  constexpr double unmistakable = 6;  // deviations of the steps from run to run
  const std::vector<history_point>& points = history.points;
  std::vector<double> steps{0};
  for (std::size_t i = 1; i < points.size(); ++i) {
    const double larger = std::max(std::abs(points[i].value), std::abs(points[i - 1].value));
    steps.push_back(larger > 0 ? (points[i].value - points[i - 1].value) / larger : 0);
  }
  const double least = std::max(history.margin, unmistakable * robust_deviation(steps));
  std::vector<std::size_t> kept;
  std::size_t dropped = 0;
  std::size_t start = 0;
  for (std::size_t end = 1; end <= points.size(); ++end) {
    if (end < points.size() && std::abs(steps[end]) <= least) continue;
    if (end - start < shortest_segment) {
      ++dropped;
      start = end;
    }
    while (start < end) kept.push_back(start++);
  }
  if (dropped > 2 + points.size() / 50 || kept.empty()) {
    kept.resize(points.size());
    std::iota(kept.begin(), kept.end(), 0);
  }
  return kept;
}

// Those of the lasting points. A short stretch that leads up to one is its beginning.
std::vector<change_point> lasting_change_points(const series_history& history) {
  const std::vector<std::size_t> kept = lasting_points(history);
  series_history lasting = history;
  lasting.points = transformed(kept, [&](std::size_t i) { return history.points[i]; });
  return transformed(changes_in(lasting), [&](const history_change& each) {
    change_point found = each.point;
    const std::size_t earliest = found.index > 0 ? kept[found.index - 1] + 1 : kept.front();
    const auto has_begun = [&](double value) {
      return (value > found.before) == (found.after > found.before) &&
             differ_by(found.before, value, history.margin);
    };
    found.index = kept[found.index];
    while (found.index > earliest && has_begun(history.points[found.index - 1].value))
      --found.index;
    return found;
  });
}

// `nightly` judges against the runs since its last report, and so may miss that a figure has gone
// on to get worse. That counts once the last five runs before `end` all show it.
std::optional<figure_move> creep_after(const figure_move& move, const series_history& history,
                                       std::size_t end) {
  const std::vector<history_point>& points = history.points;
  const auto is_beyond = [&](const history_point& each) {
    return is_measured_alike(points[move.reported_at], each) &&
           is_worse(history.series.measured, each.value, move.after) &&
           differ_by(move.after, each.value, history.margin);
  };
  std::size_t first = end;
  while (first > move.reported_at + 1 && is_beyond(points[first - 1])) --first;
  if (move.is_hidden || !is_worse(history.series.measured, move.after, move.before) ||
      end - first < shortest_segment)
    return std::nullopt;
  const auto last = std::span(points).first(end).last(shortest_segment);
  return figure_move{first,   first,   move.after, median(transformed(last, &history_point::value)),
                     nullptr, nullptr, true};
}

void add_creep(const series_history& history, std::vector<figure_move>& moves) {
  sort_by(moves, &figure_move::index);
  const std::vector<figure_move> known = moves;
  for (std::size_t i = 0; i < known.size(); ++i) {
    const std::size_t end = i + 1 < known.size() ? known[i + 1].index : history.points.size();
    if (known[i].reported == nullptr) continue;
    if (const auto creep = creep_after(known[i], history, end)) moves.push_back(*creep);
  }
}

// A night reports a move again if the run that first did had been removed, and that may come back.
bool repeats(const figure_move& move, const figure_move& earlier, const series_history& history) {
  return move.reported_at > earlier.reported_at &&
         !differ_by(move.before, earlier.before, history.margin) &&
         !differ_by(move.after, earlier.after, history.margin) &&
         is_nearer(history.points[move.reported_at - 1].value, move.after, move.before);
}

void add_change_points(const figure_past& past, figure_moves& to) {
  const series_history& history = past.history;
  const std::vector<history_point>& points = history.points;
  const std::vector<figure_move> reported = to.moves;
  for (const change_point& found : lasting_change_points(history)) {
    to.has_cycle = to.has_cycle || found.kind == change_kind::cycle;
    const auto is_the_same = [&](const figure_move& other) {
      return distance(other.index, found.index) < shortest_segment &&
             (other.after > other.before) == (found.after > found.before);
    };
    const auto leaves_it_open = [&](const reported_change& report) {
      return is_in_doubt(report) && distance(report.index, found.index) < shortest_segment;
    };
    const bool is_judged =
        points[found.index].run->is_judged && std::ranges::none_of(past.reported, leaves_it_open);
    if (found.kind == change_kind::cycle || found.kind == change_kind::boundary || is_judged ||
        std::ranges::any_of(reported, is_the_same) ||
        (found.index > 0 && is_on_other_host(points[found.index - 1], points[found.index])))
      continue;
    to.moves.push_back({found.index, found.index, found.before, found.after, nullptr, nullptr,
                        found.kind != change_kind::step});
  }
}

// A change point may shift as more runs come, so an acceptance goes to the nearest slowdown that
// began at a better level than was accepted. Null if there is none.
figure_move* accepted_by(const placed_acceptance& placed, const metric& measured, double margin,
                         std::vector<figure_move>& moves) {
  figure_move* nearest = nullptr;
  std::pair<std::size_t, double> least;
  for (figure_move& each : moves) {
    const double level = placed.acceptance->level.value_or(each.after);
    const std::size_t away =
        std::min(distance(each.index, placed.index), distance(each.reported_at, placed.index));
    const bool is_in_reach = (away == 0 || each.is_gradual || away < shortest_segment) &&
                             is_worse(measured, level, each.before) &&
                             (away == 0 || differ_by(level, each.before, margin / 2));
    const std::pair apart(away, std::abs(level - each.after));
    if (!is_in_reach || !is_worse(measured, each.after, each.before) ||
        (nearest != nullptr && apart >= least))
      continue;
    nearest = &each;
    least = apart;
  }
  return nearest;
}

// What a change point has grown by since it was accepted is a slowdown of its own.
void take_acceptance(const placed_acceptance& placed, const series_history& history,
                     std::vector<figure_move>& moves) {
  const metric& measured = history.series.measured;
  figure_move* const accepted = accepted_by(placed, measured, history.margin, moves);
  if (accepted == nullptr) return;
  if (accepted->accepted != nullptr &&
      accepted->accepted->accepted_at > placed.acceptance->accepted_at)
    return;
  accepted->accepted = placed.acceptance;
  const double level = placed.acceptance->level.value_or(accepted->after);
  const auto is_beyond = [&](double value) {
    return is_worse(measured, value, level) && differ_by(level, value, history.margin);
  };
  if (accepted->reported != nullptr || !is_beyond(accepted->after)) return;
  figure_move rest = *accepted;
  accepted->after = rest.before = level;
  rest.accepted = nullptr;
  while (rest.index + 1 < history.points.size() && !is_beyond(history.points[rest.index].value))
    ++rest.index;
  rest.reported_at = rest.index;
  moves.push_back(rest);
}

}  // namespace

bool is_worse(const metric& measured, double value, double than) {
  return measured.better == direction::higher ? value < than : value > than;
}

bool is_measured_alike(const history_point& a, const history_point& b) {
  return known_cause(a, b).empty() && !is_on_other_host(a, b);
}

bool is_back(double value, double before, double after, double margin) {
  const double left = after > before ? value - before : before - value;
  return left <= std::min(margin * std::abs(before), std::abs(after - before) / 2);
}

figure_moves moves_of(const figure_past& past) {
  figure_moves found;
  std::size_t floor = 0;
  for (const reported_change& each : past.reported) {
    if (is_in_doubt(each)) continue;
    const figure_move move = move_of(each, past.history.points, std::min(floor, each.index));
    if (!found.moves.empty() && repeats(move, found.moves.back(), past.history)) continue;
    found.moves.push_back(move);
    floor = each.index;
  }
  add_change_points(past, found);
  if (!found.has_cycle) add_creep(past.history, found.moves);
  for (const placed_acceptance& each : past.acceptances)
    take_acceptance(each, past.history, found.moves);
  sort_by(found.moves, &figure_move::index);
  return found;
}

}  // namespace gpusweep
