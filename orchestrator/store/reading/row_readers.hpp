#pragma once

#include "model/results/run.hpp"
#include "store/connection.hpp"

// Groups of columns that several queries select, each with the function that reads it. They are
// macros so that statements stay literals.
#define GPUSWEEP_CELL_COLUMNS "c.experiment, c.plugin, c.key, c.settings, c.params"
#define GPUSWEEP_METRIC_COLUMNS "s.metric, s.unit, s.better, s.decides, s.summary, s.origin"
#define GPUSWEEP_SUMMARY_COLUMNS \
  "v.value, v.ci_low, v.ci_high, v.p99, v.rounds, v.samples, v.resolution"

// A metric whose unit has changed in kind has several series. This holds for the series `s` that
// stands for it in the attempt `a`, whose result is `v`: the one with figures, or else the newest.
#define GPUSWEEP_IS_SERIES_OF_ATTEMPT                                                             \
  "(v.value IS NOT NULL OR EXISTS (SELECT 1 FROM _round WHERE run = a.run AND series = s.id) OR " \
  "NOT EXISTS (SELECT 1 FROM _series o WHERE o.cell = s.cell AND o.target = s.target AND "        \
  "o.metric = s.metric AND (o.id > s.id OR "                                                      \
  "EXISTS (SELECT 1 FROM _round WHERE run = a.run AND series = o.id) OR "                         \
  "EXISTS (SELECT 1 FROM _result WHERE run = a.run AND series = o.id))))"

namespace gpusweep {

template <class Enum>
Enum read_named(sql_row& row) {
  const std::string name = row.text();
  if (const auto value = find_named<Enum>(name)) return *value;
  throw environment_error("the database holds the unknown value " + json_quote(name));
}

inline cell_identity read_identity(sql_row& row) {
  return {row.text(), row.text(), row.text(), row.text(), row.text()};
}

inline metric read_metric(sql_row& row) {
  return {row.text(),
          row.text(),
          read_named<direction>(row),
          row.integer() != 0,
          read_named<metric_summary>(row),
          read_named<metric_origin>(row)};
}

// Empty where an outer join found no result.
inline std::optional<summary> read_summary(sql_row& row) {
  const auto value = row.maybe_real();
  const summary total{value.value_or(0), row.maybe_real(), row.maybe_real(), row.maybe_real(),
                      row.integer(),     row.integer(),    row.maybe_real()};
  return value ? std::optional(total) : std::nullopt;
}

}  // namespace gpusweep
