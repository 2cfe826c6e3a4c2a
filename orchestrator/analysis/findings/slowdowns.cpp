#include "analysis/findings/slowdowns.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "analysis/findings/origins.hpp"
#include "analysis/history/change_points.hpp"
#include "analysis/statistics.hpp"

namespace gpusweep {
namespace {

using point_list = std::vector<history_point>;

// What the move would make of another level.
double moved(double level, const figure_move& by) {
  const std::optional<double> ratio = ratio_between(by.before, by.after);
  return ratio && level > 0 ? level * *ratio : level + by.after - by.before;
}

// The other points at which a change point may as well lie, the nearest first. Noise puts one
// change a run or two apart in different cells.
std::vector<std::size_t> other_onsets(const point_list& points, const figure_move& move) {
  constexpr double least_log_likelihood = -6;
  const auto at = static_cast<std::ptrdiff_t>(move.index);
  const auto reach = static_cast<std::ptrdiff_t>(shortest_segment) * (move.is_gradual ? 4 : 1);
  const auto value = [&](std::ptrdiff_t i) { return points[static_cast<std::size_t>(i)].value; };
  std::vector<double> steps{0};
  for (auto i = std::max<std::ptrdiff_t>(1, at - 20); i < std::min(at + 20, std::ssize(points));
       ++i)
    steps.push_back(value(i) - value(i - 1));
  const double twice_variance = std::pow(robust_deviation(steps), 2);
  std::multimap<std::ptrdiff_t, std::size_t> by_distance;
  for (const std::ptrdiff_t way : {-1, 1}) {
    double loss = 0;
    for (auto i = at + way; i > 0 && i < std::ssize(points) && std::abs(i - at) < reach; i += way) {
      const double passed = value(way > 0 ? i - 1 : i);
      loss += static_cast<double>(way) *
              (std::pow(passed - move.before, 2) - std::pow(passed - move.after, 2));
      if (move.is_gradual || -loss > least_log_likelihood * twice_variance)
        by_distance.emplace(std::abs(i - at), static_cast<std::size_t>(i));
    }
  }
  return transformed(by_distance, [](const auto& each) { return each.second; });
}

// A slowdown whose figure isn't back yet.
struct lasting {
  std::size_t place;       // among the symptoms
  figure_move move;        // its levels follow what is fixed beneath it
  double level;            // to which the moves since have taken it
  bool is_seen;            // in each run's value or mean; otherwise only an improvement ends it
  std::size_t streak = 0;  // of points that were back, but not for long enough
  std::size_t longest_streak = 0;
};

class slowdown_finder {
 public:
  slowdown_finder(const figure_past& past, const mean_source& mean_in)
      : series_(&past.history.series),
        points_(&past.history.points),
        margin_(past.history.margin),
        mean_in_(&mean_in),
        found_(moves_of(past)) {}

  std::vector<symptom> find() {
    auto move = found_.moves.begin();
    for (std::size_t i = 0; i < points_->size(); ++i) {
      for (; move != found_.moves.end() && move->index == i; ++move) {
        if (is_worse(series_->measured, move->after, move->before)) {
          begin(*move);
        } else {
          improve(*move);
        }
      }
      // In a cycle the figure comes back without any repair.
      if (!found_.has_cycle) end_those(i, [&](lasting& each) { return stays_back(each, i); });
    }
    return std::move(symptoms_);
  }

 private:
  [[nodiscard]] const history_point& point(std::size_t index) const { return (*points_)[index]; }
  [[nodiscard]] const run_info* run_before(std::size_t index) const {
    return index > 0 ? point(index - 1).run : nullptr;
  }

  [[nodiscard]] symptom symptom_of(const figure_move& move) const {
    symptom made;
    made.experiment = series_->cell.experiment;
    made.cell = series_->cell.key;
    made.metric = series_->measured.name;
    made.unit = series_->measured.unit;
    made.before = move.before;
    made.after = move.after;
    begin_with(made, *point(move.index).run, run_before(move.index));
    std::vector<std::size_t> others;
    if (move.reported != nullptr) {
      made.note = move.reported->note;
      made.behind = move.reported->behind.value_or(attribution());
      for (std::size_t i = move.index + 1; i <= move.reported_at; ++i) others.push_back(i);
    } else {
      made.note = move.is_gradual ? "a gradual change in its history" : "a step in its history";
      others = other_onsets(*points_, move);
    }
    for (const std::size_t i : others) add_origins(*point(i).run, run_before(i), made.origins);
    if (move.accepted != nullptr) {
      made.why = move.accepted->why;
      made.accepted_at = move.accepted->accepted_at;
    }
    return made;
  }

  void begin(const figure_move& move) {
    for (lasting& each : lasting_) each.level = moved(each.level, move);
    symptoms_.push_back(symptom_of(move));
    const std::optional<figure_move> seen = move.is_hidden ? in_means(move) : move;
    const figure_move followed = seen.value_or(move);
    lasting_.push_back({symptoms_.size() - 1, followed, followed.after, seen.has_value()});
  }

  // None if the means don't show it either.
  [[nodiscard]] std::optional<figure_move> in_means(figure_move move) const {
    std::vector<double> earlier;
    for (std::size_t i = move.index - std::min(move.index, shortest_segment); i < move.index; ++i) {
      if (const std::optional<double> mean = (*mean_in_)(*point(i).run)) earlier.push_back(*mean);
    }
    move.after = (*mean_in_)(*point(move.index).run).value_or(0);
    move.before = earlier.empty() ? move.after : median(earlier);
    const bool shows = is_worse(series_->measured, move.after, move.before) &&
                       differ_by(move.before, move.after, margin_);
    return shows ? std::optional(move) : std::nullopt;
  }

  // Whether the improvement is of just the slowdown's size, as a factor or as a difference.
  [[nodiscard]] bool undoes(const figure_move& better, const figure_move& worse) const {
    const double tolerance =
        std::min(margin_ * std::abs(worse.before), std::abs(worse.after - worse.before) / 2);
    return std::abs(moved(worse.after, better) - worse.before) <= tolerance ||
           std::abs(worse.after + better.after - better.before - worse.before) <= tolerance;
  }

  // Nothing in the code is mended while the commit stays the same.
  [[nodiscard]] bool may_end_at(const lasting& each, std::size_t index) const {
    const run_info& run = *point(index).run;
    const run_info& bad = *point(each.move.reported_at).run;
    return symptoms_[each.place].behind.cause != change_cause::code ||
           run.git_commit != bad.git_commit || run.git_dirty != false || bad.git_dirty != false;
  }

  // The place of the newest slowdown that it undoes. With a new commit, the code's come first.
  [[nodiscard]] std::size_t undone_by(const figure_move& move) const {
    const run_info* before = run_before(move.index);
    const bool has_new_code =
        before != nullptr && before->git_commit != point(move.index).run->git_commit;
    std::optional<std::pair<bool, std::size_t>> best;
    for (const lasting& each : lasting_) {
      const bool is_of_machine = symptoms_[each.place].behind.cause == change_cause::machine;
      const std::optional rank = std::pair(is_of_machine != has_new_code, each.place);
      if (undoes(move, each.move) && may_end_at(each, move.index)) best = std::max(best, rank);
    }
    return best ? best->second : symptoms_.size();
  }

  void improve(const figure_move& move) {
    const std::size_t place = undone_by(move);
    end_those(move.index, [&](lasting& each) {
      figure_move& own = each.move;
      each.level = moved(each.level, move);
      // Something else has been taken out from beneath this one.
      if (each.place > place || !may_end_at(each, move.index)) {
        own.before = moved(own.before, move);
        own.after = moved(own.after, move);
        return false;
      }
      return each.place == place || is_back(each.level, own.before, own.after, margin_);
    });
  }

  // None for a point that says nothing of it.
  [[nodiscard]] std::optional<bool> is_back_at(const figure_move& move, std::size_t index) const {
    if (!is_measured_alike(point(move.index), point(index))) return std::nullopt;
    const std::optional<double> value =
        move.is_hidden ? (*mean_in_)(*point(index).run) : point(index).value;
    return value ? std::optional(is_back(*value, move.before, move.after, margin_)) : std::nullopt;
  }

  // Whether the figure is slow again by the next move, or else by the end.
  [[nodiscard]] bool relapses(const figure_move& move, std::size_t from) const {
    const auto next = std::ranges::upper_bound(found_.moves, from, {}, &figure_move::index);
    const std::size_t end = next != found_.moves.end() ? next->index : points_->size();
    const double middle = (move.before + move.after) / 2;
    std::size_t slow = 0;
    for (std::size_t i = end - std::min(shortest_segment, end - from); i < end; ++i) {
      const bool is_slow = is_back_at(move, i) == false &&
                           (move.is_hidden || is_worse(series_->measured, point(i).value, middle));
      slow += is_slow ? 1 : 0;
    }
    return slow > shortest_segment / 2;
  }

  // One lucky run ends nothing. The figure must be back in four of five runs, or in all five if the
  // slowdown shows only now and then. At the end of the history fewer will do, if they are more
  // than chance has given so far. One is not enough where `nightly` has seen it and found no
  // improvement.
  bool stays_back(lasting& each, std::size_t from) const {
    const figure_move& move = each.move;
    if (!each.is_seen || from <= move.reported_at || !may_end_at(each, from)) return false;
    const std::optional<bool> first = is_back_at(move, from);
    if (first != true) {
      if (first) each.streak = 0;
      return false;
    }
    std::size_t seen = 0;
    std::size_t back = 0;
    for (std::size_t i = from; i < points_->size() && seen < shortest_segment; ++i) {
      const std::optional<bool> now = is_back_at(move, i);
      seen += now ? 1 : 0;
      back += now == true ? 1 : 0;
    }
    const bool is_intermittent = move.is_hidden || move.before == 0;
    const std::size_t needed =
        std::max<std::size_t>(each.longest_streak + 1, point(from).run->is_judged ? 2 : 1);
    each.longest_streak = std::max(each.longest_streak, ++each.streak);
    if (seen == shortest_segment)
      return back + (is_intermittent ? 0 : 1) >= seen && !relapses(move, from);
    return !is_intermittent && back == seen && back >= needed;
  }

  template <class Test>
  void end_those(std::size_t index, Test has_ended) {
    const run_info& run = *point(index).run;
    std::vector<lasting> left;
    for (lasting& each : lasting_) {
      if (has_ended(each)) {
        symptoms_[each.place].fixed = {run.started_at, run.git_commit};
      } else {
        left.push_back(each);
      }
    }
    lasting_ = std::move(left);
  }

  const series_info* series_;
  const point_list* points_;
  double margin_;
  const mean_source* mean_in_;
  figure_moves found_;
  std::vector<symptom> symptoms_;
  std::vector<lasting> lasting_;
};

}  // namespace

std::vector<symptom> slowdowns_in(const figure_past& past, const mean_source& mean_in) {
  return slowdown_finder(past, mean_in).find();
}

}  // namespace gpusweep
