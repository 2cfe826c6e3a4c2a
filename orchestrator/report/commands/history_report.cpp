#include "report/commands/history_report.hpp"

#include <cmath>

#include "analysis/history/history_changes.hpp"
#include "analysis/statistics.hpp"
#include "model/readable.hpp"

namespace gpusweep {
namespace {

std::vector<field> row_for(const series_info& series, std::initializer_list<field> rest) {
  std::vector<field> row{series.cell.experiment, series.target, series.cell.key,
                         series.measured.name};
  row.insert(row.end(), rest);
  return row;
}

// At most `width` bars, each the median of its share of the values. The bars span at least 10%, so
// that noise looks flat.
std::string sparkline(std::span<const double> values, std::size_t width) {
  constexpr std::array bars{"\u2581", "\u2582", "\u2583", "\u2584",
                            "\u2585", "\u2586", "\u2587", "\u2588"};
  std::vector<double> levels(std::min(width, values.size()));
  const auto edge = [&](std::size_t i) {
    return values.begin() + static_cast<std::ptrdiff_t>(i * values.size() / levels.size());
  };
  for (std::size_t i = 0; i < levels.size(); ++i) levels[i] = median({edge(i), edge(i + 1)});
  const auto [low, high] = std::ranges::minmax(levels);
  const double range = std::max({high - low, 0.1 * std::abs(low), 1e-300});
  std::string line;
  for (const double level : levels)
    line += bars.at(static_cast<std::size_t>(std::lround(7 * (level - low) / range)));
  return line;
}

}  // namespace

history_report::history_report(std::ostream& out, bool only_changes, format style)
    : out_(&out), only_changes_(only_changes), style_(style) {
  if (is_for_people(style)) return;
  std::vector<std::string> columns{"experiment", "target",     "cell",       "metric", "run_id",
                                   "label",      "started_at", "git_commit", "unit"};
  if (only_changes) {
    columns.insert(columns.end(), {"before", "after", "ratio", "cause", "kind", "difference"});
  } else {
    columns.emplace_back("value");
  }
  stream_.emplace(out, columns, style);
}

void history_report::add(const series_history& history) {
  if (history.points.empty()) return;
  if (!only_changes_) add_overview(history);
  if (only_changes_ || !stream_) add_changes(history);
}

void history_report::add_overview(const series_history& history) {
  const std::string& unit = history.series.measured.unit;
  std::vector<double> values;
  for (const auto& [run, method, value, verdict] : history.points) {
    values.push_back(value);
    if (!stream_) continue;
    stream_->write(row_for(history.series, {run->id, maybe(run->label), run->started_at,
                                            maybe(run->git_commit), unit, value}));
  }
  if (stream_) return;
  overview_.rows.push_back(row_for(
      history.series, {std::ssize(values), sparkline(values, 40), readable(values.back(), unit)}));
}

void history_report::add_changes(const series_history& history) {
  const std::string& unit = history.series.measured.unit;
  for (const auto& [point, run, cause] : changes_in(history)) {
    const auto ratio = point.ratio();
    if (stream_) {
      stream_->write(row_for(history.series,
                             {run->id, maybe(run->label), run->started_at, maybe(run->git_commit),
                              unit, point.before, point.after, maybe(ratio), maybe(cause),
                              name_of(point.kind), point.after - point.before}));
    } else {
      changes_.rows.push_back(
          row_for(history.series,
                  {readable(point.before, unit), readable(point.after, unit),
                   readable_change(point.before, point.after, unit), run->id, maybe(run->label),
                   readable_time(run->started_at), maybe(short_commit(*run)), maybe(cause)}));
    }
  }
}

void history_report::finish() {
  if (stream_) {
    stream_->finish();
    return;
  }
  if (!only_changes_) print_table(*out_, overview_, style_);
  print_heading(*out_, changes_.rows.empty() ? "No change points" : "Change points", style_);
  drop_empty_columns(changes_);
  if (!changes_.rows.empty()) print_table(*out_, changes_, style_);
}

}  // namespace gpusweep
