#include "report/page_data.hpp"

#include <fmt/format.h>
#include <set>

#include "analysis/statistics.hpp"
#include "analysis/summary.hpp"
#include "base/utc.hpp"
#include "model/diagnosis.hpp"
#include "model/secrets/secrets.hpp"
#include "report/commands/explanation_report.hpp"
#include "report/page_findings.hpp"
#include "report/page_timeline.hpp"
#include "report/page_winner.hpp"

namespace gpusweep {
namespace {

using nlohmann::json;

constexpr std::string_view placeholder = "GPUSWEEP_DATA";
constexpr std::size_t bins = 40;
constexpr std::size_t most_steps = 500;

// Where there are many values, five digits are more than a chart can show.
double rounded(double value) {
  return std::strtod(fmt::format("{:.5g}", value).c_str(), nullptr);
}

template <class Value>
json json_of(const Value& value) {
  json made;
  if constexpr (requires { Value::page_name; }) {
    for_each_page_field(
        value, [&](const std::string& name, const auto& member) { made[name] = json_of(member); });
  } else if constexpr (std::is_enum_v<Value>) {
    made = name_of(value);
  } else if constexpr (requires { value.has_value(); }) {
    if (value) made = json_of(*value);
  } else if constexpr (requires { typename Value::mapped_type; }) {
    made = json::object();
    for (const auto& [name, each] : value) made[name] = json_of(each);
  } else if constexpr (requires { value.capacity(); } && !std::is_same_v<Value, std::string>) {
    made = json::array();
    for (const auto& each : value) made.push_back(json_of(each));
    // NOLINTNEXTLINE(modernize-type-traits): tuple_size_v would be an error for any other type
  } else if constexpr (requires { std::tuple_size<Value>::value; }) {
    made = std::apply([](const auto&... each) { return json::array({json_of(each)...}); }, value);
  } else {
    made = value;
  }
  return made;
}

// A few slow samples would squeeze all others into one bin, so those are only counted.
std::optional<page_histogram> histogram_of(const std::vector<round_record>& rounds) {
  const std::vector<double> all = all_samples(rounds);
  if (all.empty()) return std::nullopt;
  const double least = std::ranges::min(all);
  const double most =
      all.size() < fewest_samples_for_p99 ? std::ranges::max(all) : quantile(all, 0.99);
  if (most <= least) return std::nullopt;
  std::vector<int> counts(bins);
  int beyond = 0;
  for (const double each : all) {
    ++(each > most ? beyond
                   : counts[std::min(bins - 1, static_cast<std::size_t>((each - least) /
                                                                        (most - least) * bins))]);
  }
  return page_histogram{least, most, counts, beyond};
}

// A series with a limit is of all rounds, and a long one becomes the greatest values of equal
// stretches, so that no miss is lost. Any other is of the first round, and becomes their means.
std::map<std::string, page_steps> steps_of(const cell_record& cell, const manifest& declared) {
  std::map<std::string, std::pair<std::vector<double>, const result*>> joined;
  for (const series_record& each : cell.series) {
    const auto known = std::ranges::find(declared.series, each.name, &metric::name);
    auto& [values, limit] = joined[each.name];
    limit = known != declared.series.end() ? cell.find(known->limit) : nullptr;
    if (values.empty() || limit != nullptr)
      values.insert(values.end(), each.values.begin(), each.values.end());
  }
  std::map<std::string, page_steps> all;
  for (const auto& [name, series] : joined) {
    const auto& [values, limit] = series;
    if (values.empty()) continue;
    const std::size_t stride = (values.size() + most_steps - 1) / most_steps;
    page_steps& made = all[name] = {stride, values.size(), {}, {}};
    for (std::size_t i = 0; i < values.size(); i += stride) {
      const auto stretch = std::span(values).subspan(i, std::min(stride, values.size() - i));
      made.values.push_back(rounded(limit != nullptr ? std::ranges::max(stretch) : mean(stretch)));
    }
    if (limit == nullptr || !limit->total) continue;
    const double allowed = limit->total->value;
    made.beyond = std::ranges::count_if(values, [&](double each) { return each > allowed; });
    for (int i = 0; i <= 100; ++i) made.percentiles.push_back(rounded(quantile(values, i / 100.0)));
  }
  return all;
}

decltype(page_cell::shares) shares_of(const cell_record& cell) {
  decltype(page_cell::shares) all;
  for (const std::string& share : all_names<time_share>()) {
    const result* found = cell.find(share + "_time");
    if (found == nullptr || !found->total) return {};
    all.emplace_back(share, found->total->value);
  }
  return all;
}

page_charts chart_hints(const manifest& declared) {
  page_charts hints;
  for (const declared_metric& each : declared.metrics) {
    if (each.kind == metric_kind::phase) hints.phases.push_back({each});
  }
  for (const declared_metric& each : declared.series) hints.series.push_back({each});
  return hints;
}

page_placement placement_of(const placement& each) {
  return {each.time.cell,
          each.time.value,
          each.bytes,
          each.flops,
          each.memory_share,
          each.arithmetic_share,
          replace_all(name_of(each.by), "_", " "),
          each.why};
}

// By key. A key leaves defaults out, so it can't say which memory mode a cell has. A name has all
// the parameters that tell the experiment's cells apart, and no others.
value_map names_of(const run_record& run, const std::string& experiment) {
  std::map<std::string, value_map> settings;
  std::map<std::string, std::set<std::string>> values;
  for (const cell_record& each : run.cells) {
    if (each.identity.experiment != experiment) continue;
    settings[each.identity.key] = parse_settings(each.identity.settings);
    for (const auto& [name, value] : settings[each.identity.key]) values[name].insert(value);
  }
  std::vector<std::string> varying;
  for (const auto& [name, seen] : values) {
    if (seen.size() > 1) varying.push_back(name);
  }
  value_map names;
  std::set<std::string> taken;
  for (const auto& [key, own] : settings) {
    const std::string name = values_named(own, join(varying, ","));
    names[key] = name.empty() || !taken.insert(name).second ? key : name;
  }
  return names;
}

page_finding finding_of(const finding& found, const value_map& names) {
  page_finding made{found, {}};
  for (const evidence& proof : found.proof) {
    evidence named = proof;
    for (std::string* key : {&named.cell, &named.over}) {
      if (const auto name = names.find(*key); name != names.end()) *key = name->second;
    }
    made.evidence.push_back({proof, describe(named)});
  }
  return made;
}

void add_overview(const explanation& found, page_measurement& to) {
  for (const auto* some : {&found.overviews, &found.unremarkable}) {
    const auto seen = std::ranges::find(*some, to.experiment, &overview::experiment);
    if (seen == some->end()) continue;
    for (const auto* groups : {&seen->best, &seen->all_tied}) {
      for (const best_cell& each : *groups)
        to.best.push_back({each, each.best.cell, each.best.metric});
    }
    to.sizes.assign(seen->sizes.begin(), seen->sizes.end());
    to.axes = describe_axes(*seen);
    to.roofline = transformed(seen->roofline, placement_of);
  }
}

}  // namespace

std::int64_t page_data::note(const run_info& run) {
  if (const std::string id = std::to_string(run.id); !contents_.runs.contains(id))
    contents_.runs[id] = {run, short_commit(run), run.is_on_side_branch ? run.git_branch : ""};
  return run.id;
}

// `columns` gives each run its place in the measurement's list of them.
page_result page_data::result_of(const result& measured, const recent_series& past,
                                 std::map<std::int64_t, std::size_t>& columns) {
  page_result made;
  if (const auto& total = measured.total)
    made.figure = {total->value, total->ci_low, total->ci_high, total->p99};
  for (const round_record& each : measured.rounds) made.rounds.push_back(rounded(each.value));
  made.histogram = histogram_of(measured.rounds);
  for (const history_point& each : past.points) {
    const std::size_t column = columns.try_emplace(note(*each.run), columns.size()).first->second;
    made.history.resize(std::max(made.history.size(), column + 1));
    made.history[column] = rounded(each.value);
  }
  for (const history_change& each : past.changes)
    made.changes.push_back({each.run->id, each.point.before, each.point.after, each.cause});
  return made;
}

void page_data::add(const run_record& run, const experiment_info& experiment,
                    const manifest& declared, const explanation& found,
                    const history_source& history) {
  page_measurement& made = contents_.measurements.emplace_back();
  made.experiment = experiment.name;
  made.description = experiment.description;
  made.target = run.info.target;
  made.run = note(run.info);
  if (experiment.text) {
    const auto [known, is_new] = text_places_.try_emplace(*experiment.text, text_places_.size());
    if (is_new) contents_.texts.push_back(*experiment.text);
    made.text = known->second;
  }
  made.charts = chart_hints(declared);
  contents_.environments.try_emplace(std::to_string(run.info.id), run.environment);

  std::set<std::string> listed;
  std::map<std::int64_t, std::size_t> columns;
  const value_map names = names_of(run, experiment.name);
  for (const cell_record& cell : run.cells) {
    const cell_identity& id = cell.identity;
    if (id.experiment != experiment.name) continue;
    std::map<std::string, page_result> results;
    for (const result& each : cell.results) {
      results[each.measured.name] = result_of(each, history(id, each.measured), columns);
      if (listed.insert(each.measured.name).second) made.metrics.push_back({each.measured});
    }
    const auto shares = shares_of(cell);
    made.cells.push_back({.key = id.key,
                          .name = names.at(id.key),
                          .settings = parse_settings(id.settings),
                          .params = json::parse(id.params).get<decltype(page_cell::params)>(),
                          .status = cell.is_unverified() ? "unverified" : name_of(cell.status),
                          .detail = cell.detail,
                          .results = std::move(results),
                          .steps = steps_of(cell, declared),
                          .timeline = shares.empty() ? timeline_of(cell, spans_shown_)
                                                     : frame_of(cell, spans_shown_),
                          .shares = shares});
  }
  made.history_runs.resize(columns.size());
  for (const auto& [id, column] : columns) made.history_runs[column] = id;

  for (const finding& each : found.findings) {
    if (each.experiment == experiment.name) made.findings.push_back(finding_of(each, names));
  }
  for (const claim_record& each : run.claims) {
    if (each.experiment == experiment.name) made.claims.push_back({each});
  }
  add_overview(found, made);
}

void page_data::add_winner(const winner& won, const std::vector<run_record>& runs,
                           const manifest_source& manifest_of) {
  const page_winner& made = contents_.winners.emplace_back(winner_of(won, runs, manifest_of));
  for (const run_record& run : runs) {
    if (run.info.id == made.run) note(run.info);
  }
}

void page_data::add_finding(const finding_record& finding) {
  contents_.findings.push_back(page_finding_of(finding, utc_now()));
}

std::string page_data::fill(const std::string& page, std::vector<alert> alerts) {
  const std::size_t place = page.find(placeholder);
  if (place == std::string::npos)
    throw environment_error("the report's page is damaged; build or install gpusweep again");
  std::ranges::sort(alerts, {}, [](const alert& each) {
    return std::tie(each.kind, each.target, each.experiment, each.cell, each.metric, each.text);
  });
  for (alert& each : alerts) each.text = masked(each.text);
  contents_.alerts = transformed(alerts, [](const alert& each) { return page_alert{each}; });
  contents_.written_at = utc_now();
  // Without a "<", no name can end the script element or open a comment in it.
  const std::string text = replace_all(
      json_of(contents_).dump(-1, ' ', false, json::error_handler_t::replace), "<", "\\u003c");
  return page.substr(0, place) + text + page.substr(place + placeholder.size());
}

}  // namespace gpusweep
