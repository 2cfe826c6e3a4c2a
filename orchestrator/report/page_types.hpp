#pragma once

#include <map>
#include <nlohmann/json.hpp>
#include <tuple>

#include "analysis/history/alerts.hpp"
#include "explain/finding.hpp"
#include "report/timeline.hpp"

// The one description of the data in the report's page. page_data.cpp writes these values as JSON,
// and scripts/generate writes their types as TypeScript, to web/src/page_types.ts.
namespace gpusweep {

// Gives a struct's name in TypeScript, and the members that the page gets.
#define GPUSWEEP_PAGE_TYPE(name, ...)                           \
  static constexpr std::string_view page_name = #name;          \
  static constexpr std::string_view page_fields = #__VA_ARGS__; \
  [[nodiscard]] auto page_values() const {                      \
    return std::tie(__VA_ARGS__);                               \
  }

// Calls `visit` with the name and the value of each of those members.
template <class Described, class Visit>
void for_each_page_field(const Described& value, Visit visit) {
  static const auto names = split(replace_all(std::string(Described::page_fields), " ", ""), ',');
  auto name = names.begin();
  std::apply([&](const auto&... member) { (visit(*name++, member), ...); }, value.page_values());
}

struct page_run : run_info {
  std::string commit;
  std::string branch;  // empty on the main line
  GPUSWEEP_PAGE_TYPE(Run, started_at, label, device, power_mode, commit, branch, kind, source)
};

struct page_metric : metric {
  GPUSWEEP_PAGE_TYPE(Metric, name, unit, better, decides)
};

struct page_figure {
  double value = 0;
  std::optional<double> low;
  std::optional<double> high;
  std::optional<double> p99;
  GPUSWEEP_PAGE_TYPE(Figure, value, low, high, p99)
};

struct page_histogram {
  double from = 0;
  double to = 0;
  std::vector<int> counts;
  int beyond = 0;
  GPUSWEEP_PAGE_TYPE(Histogram, from, to, counts, beyond)
};

struct page_change {
  std::int64_t run = 0;
  double before = 0;
  double after = 0;
  std::string cause;
  GPUSWEEP_PAGE_TYPE(Change, run, before, after, cause)
};

struct page_result {
  std::optional<page_figure> figure;
  std::vector<double> rounds;
  std::optional<page_histogram> histogram;
  std::vector<std::optional<double>> history;  // in the order of the measurement's `history_runs`
  std::vector<page_change> changes;
  GPUSWEEP_PAGE_TYPE(Result, figure, rounds, histogram, history, changes)
};

// Only a series with a limit has `percentiles`, from 0 to 100, and counts the values `beyond` it.
struct page_steps {
  std::size_t stride = 1;
  std::size_t count = 0;
  std::vector<double> values;
  std::vector<double> percentiles;
  std::int64_t beyond = 0;
  GPUSWEEP_PAGE_TYPE(Steps, stride, count, values, percentiles, beyond)
};

GPUSWEEP_ENUM(span_kind, range, call, wait, kernel, copy, block);

struct page_timeline_row {
  std::string name;
  // A start, a duration, a label, a kind and a place in the source. Names would double them.
  std::vector<std::tuple<double, double, std::string, span_kind, std::string>> spans;
  GPUSWEEP_PAGE_TYPE(TimelineRow, name, spans)
};

struct page_timeline_phase {
  std::string name;
  std::string label;  // the name, and how much of the phase was traced
  double start = 0;
  double length = 0;
  std::size_t left_out = 0;  // those of its spans that the page has no room for
  GPUSWEEP_PAGE_TYPE(TimelinePhase, name, label, start, length, left_out)
};

struct page_timeline {
  std::vector<page_timeline_phase> phases;
  std::vector<page_timeline_row> rows;
  GPUSWEEP_PAGE_TYPE(Timeline, phases, rows)
};

struct page_cell {
  std::string key;
  std::string name;  // the parameters that tell the experiment's cells apart, with defaults too
  value_map settings;
  std::map<std::string, nlohmann::json> params;
  std::string status;
  std::string detail;
  std::map<std::string, page_result> results;
  std::map<std::string, page_steps> steps;
  std::optional<page_timeline> timeline;
  // Of a diagnosed program: each use of its time, and the microseconds. They add up to the whole.
  std::vector<std::tuple<std::string, double>> shares;
  GPUSWEEP_PAGE_TYPE(Cell, key, name, settings, params, status, detail, results, steps, timeline,
                     shares)
};

struct page_phase : declared_metric {
  GPUSWEEP_PAGE_TYPE(Phase, name, repeats)
};

struct page_series : declared_metric {
  GPUSWEEP_PAGE_TYPE(Series, name, unit, against, limit)
};

struct page_charts {
  std::vector<page_phase> phases;
  std::vector<page_series> series;
  GPUSWEEP_PAGE_TYPE(Charts, phases, series)
};

struct page_evidence : evidence {
  std::string text;
  GPUSWEEP_PAGE_TYPE(Evidence, text, cell, over, metric)
};

struct page_finding : finding {
  std::vector<page_evidence> evidence;
  GPUSWEEP_PAGE_TYPE(Finding, rule, seen, cause, advice, axis_to_add, evidence)
};

struct page_claim : claim_record {
  GPUSWEEP_PAGE_TYPE(Claim, claim, cell, value, unit, bound, verdict)
};

struct page_best : best_cell {
  std::string cell;
  std::string metric;
  GPUSWEEP_PAGE_TYPE(Best, work, choice, cell, metric, tied, next, lead)
};

// For one run of a cell's kernel.
struct page_placement {
  std::string cell;
  double time = 0;  // in microseconds
  double bytes = 0;
  double flops = 0;
  double memory_share = 0;
  double arithmetic_share = 0;
  std::string bound;
  std::string why;
  GPUSWEEP_PAGE_TYPE(Placement, cell, time, bytes, flops, memory_share, arithmetic_share, bound,
                     why)
};

// One experiment on one target, in its newest run.
struct page_measurement {
  std::string experiment;
  std::string description;
  std::string target;
  std::int64_t run = 0;
  std::optional<std::size_t> text;  // its file's place among the `texts`
  std::vector<page_metric> metrics;
  page_charts charts;
  std::vector<page_cell> cells;
  std::vector<std::int64_t> history_runs;
  std::vector<page_finding> findings;
  std::vector<page_claim> claims;
  std::vector<page_best> best;     // one without a `next` is tied with all others
  std::vector<std::string> sizes;  // the parameters that vary and change the work
  std::vector<std::string> axes;   // sentences on which axes matter
  std::vector<page_placement> roofline;
  GPUSWEEP_PAGE_TYPE(Measurement, experiment, description, target, run, text, metrics, charts,
                     cells, history_runs, findings, claims, best, sizes, axes, roofline)
};

struct page_try {
  std::string settings;
  std::optional<double> value;  // of the objective
  std::string status;
  GPUSWEEP_PAGE_TYPE(Try, settings, value, status)
};

// The cell with the default values, as the finals measured it beside the winner.
struct page_defaults {
  std::string settings;
  page_figure figure;
  std::optional<page_figure> gain;  // how many times better the winner is
  GPUSWEEP_PAGE_TYPE(Defaults, settings, figure, gain)
};

// The newest winner of one search on one target.
struct page_winner {
  std::string experiment;
  std::string target;
  std::int64_t run = 0;
  std::string sizes;  // as in a cell's key; empty where the experiment has only one winner
  std::string settings;
  page_metric metric;
  page_figure figure;
  std::int64_t tried = 0;
  std::vector<page_try> tries;  // in turn
  std::optional<page_defaults> defaults;
  std::string what_mattered;  // empty after too few tries
  std::string note;
  GPUSWEEP_PAGE_TYPE(Winner, experiment, target, run, sizes, settings, metric, figure, tried, tries,
                     defaults, what_mattered, note)
};

struct page_alert : alert {
  GPUSWEEP_PAGE_TYPE(Alert, kind, target, experiment, cell, metric, text)
};

struct page_symptom {
  std::string target;
  std::string experiment;
  std::string cell;
  std::string metric;  // empty for a failure
  std::string since;
  std::optional<double> before;
  std::string text;
  bool is_fixed = false;
  GPUSWEEP_PAGE_TYPE(Symptom, target, experiment, cell, metric, since, before, text, is_fixed)
};

// One that is open or accepted, as in a finding_record.
struct page_tracked_finding {
  std::int64_t id = 0;
  finding_status status = finding_status::open;
  finding_kind kind = finding_kind::regression;
  std::size_t cells = 0;
  std::string since;
  std::string commit;  // that was measured then
  std::string age;
  change_cause cause = change_cause::unknown;
  std::string first_bad_commit;
  std::string evidence;
  std::string why;
  std::vector<page_symptom> symptoms;
  GPUSWEEP_PAGE_TYPE(TrackedFinding, id, status, kind, cells, since, commit, age, cause,
                     first_bad_commit, evidence, why, symptoms)
};

struct page_contents {
  std::string written_at;
  std::map<std::string, page_run> runs;  // by id, as are the environments
  std::map<std::string, fact_map> environments;
  std::vector<std::string> texts;
  std::vector<page_measurement> measurements;
  std::vector<page_winner> winners;
  std::vector<page_alert> alerts;
  std::vector<page_tracked_finding> findings;
  GPUSWEEP_PAGE_TYPE(Data, written_at, runs, environments, texts, measurements, winners, alerts,
                     findings)
};

}  // namespace gpusweep
