#pragma once

#include <algorithm>
#include <cmath>
#include <optional>

#include "analysis/statistics.hpp"
#include "analysis/summary.hpp"

namespace gpusweep {

// A stored round keeps the figure that it was given, though its metric's `summary` may have changed
// since. This takes the figures from the samples again. None if they are already so taken.
inline std::optional<result> summarised_anew(const cell_record& cell, const result& stored,
                                             metric_summary wanted) {
  // Another tool's figure needn't follow from its samples.
  if (cell.identity.plugin.empty() || !stored.total) return std::nullopt;
  const metric_summary other =
      wanted == metric_summary::mean ? metric_summary::median : metric_summary::mean;
  const auto fits = [](double value, std::span<const double> parts, metric_summary taken) {
    return !differ_by(value, typical_of(parts, taken), 1e-6);
  };
  const auto is_stale = [&](double value, std::span<const double> parts) {
    return parts.size() > 2 && !fits(value, parts, wanted) && fits(value, parts, other);
  };
  const auto is_stale_round = [&](const round_record& each) {
    return is_stale(each.value, each.samples);
  };
  if (std::ranges::none_of(stored.rounds, is_stale_round) &&
      !is_stale(stored.total->value, round_values(stored.rounds)))
    return std::nullopt;
  result made = stored;
  made.measured.summary = wanted;
  for (round_record& each : made.rounds) {
    if (is_stale_round(each)) each.value = typical_of(each.samples, wanted);
  }
  summary total = summarise(made.rounds, wanted);
  if (stored.total->resolution) set_resolution(total, *stored.total->resolution);
  made.total = total;
  return made;
}

// Without its samples, a round can't be taken anew.
inline bool lacks_samples(const std::optional<result>& anew) {
  return anew && std::ranges::any_of(anew->rounds, [](auto& each) { return each.samples.empty(); });
}

}  // namespace gpusweep
