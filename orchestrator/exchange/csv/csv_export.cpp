#include "exchange/csv/csv_export.hpp"

#include "analysis/summary.hpp"
#include "exchange/csv/csv_table.hpp"

namespace gpusweep {

namespace {

constexpr std::array extra_columns{
    "_cell",        "_kind",    "_status",     "_git_dirty",   "_method", "_better", "_decides",
    "_round_value", "_summary", "_git_branch", "_side_branch", "_origin", "_margin"};

bool has_usual_margins(const measure_settings& measure) {
  static const measure_settings usual;
  return measure.margin == usual.margin && measure.metric_margins.empty() &&
         measure.cell_margins.empty();
}

// What an import would get wrong unless it is told, in the order of those columns. The rest is
// null.
std::array<field, extra_columns.size()> extras_of(const run_record& run, const cell_record& cell,
                                                  const metric& measured, const round_record& round,
                                                  bool is_open) {
  const run_info& info = run.info;
  const experiment_info& experiment = *run.find_experiment(cell.identity.experiment);
  const bool is_foreign = experiment.plugin.empty();
  const auto unless = [](bool is_usual, const auto& value) {
    return is_usual ? field() : field(value);
  };
  const bool is_median = !is_foreign || round.samples.empty() ||
                         std::abs(typical_of(round.samples, measured.summary) - round.value) <=
                             1e-6 * std::abs(round.value);
  return {
      unless(experiment.files.empty() && !is_open, cell.identity.key),
      unless(info.kind == run_kind::full, name_of(info.kind)),
      unless(info.status == run_status::complete, name_of(run_status::interrupted)),
      unless(!info.git_dirty.value_or(false), std::int64_t{1}),
      unless(experiment.method == 1, std::int64_t{experiment.method}),
      unless(!is_open && (!is_foreign || measured.better == direction_of(measured.unit)),
             name_of(measured.better)),
      unless(!is_open && (!is_foreign || measured.decides), std::int64_t{measured.decides ? 1 : 0}),
      unless(is_median, round.value),
      unless((!is_open && !is_foreign) || measured.summary == metric_summary::median,
             name_of(measured.summary)),
      unless(info.git_branch.empty(), info.git_branch),
      unless(info.git_branch.empty(), std::int64_t{info.is_on_side_branch ? 1 : 0}),
      unless(!measured.is_printed(), name_of(measured.origin)),
      unless(has_usual_margins(experiment.measure),
             experiment.measure.margin_of(measured.name, cell.identity.settings))};
}

}  // namespace

void csv_export::add_columns_of(const run_record& run) {
  const std::vector<round_record> not_loaded(1);
  for (const cell_record& each : run.cells) {
    for (const auto& entry : parse_settings(each.identity.settings))
      parameters_.insert(entry.first);
    for (const result& measured : each.results) {
      for (const round_record& round : measured.rounds.empty() ? not_loaded : measured.rounds) {
        for (std::size_t i = 0;
             const field& extra : extras_of(run, each, measured.measured, round,
                                            open_plugins_.contains(each.identity.plugin))) {
          if (extra != field()) extras_.insert(i);
          ++i;
        }
      }
    }
  }
}

std::vector<std::string> csv_export::columns() const {
  std::vector<std::string> names{"run",    "started_at", "source", "target",
                                 "device", "experiment", "plugin"};
  for (const std::string& name : parameters_) names.push_back(parameter_column(name));
  names.insert(names.end(),
               {"metric", "unit", "round", "value", "note", "_uuid", "_git_commit", "_power_mode"});
  for (const std::size_t extra : extras_) names.emplace_back(extra_columns.at(extra));
  return names;
}

void csv_export::write(const run_record& run,
                       const std::function<void(const std::vector<field>&)>& emit) const {
  const run_info& info = run.info;
  for (const cell_record& each : run.cells) {
    if (each.status != cell_status::ok) continue;
    std::vector<field> row{info.label,  info.started_at,          name_of(info.source), info.target,
                           info.device, each.identity.experiment, each.identity.plugin};
    value_map values = parse_settings(each.identity.settings);
    for (const std::string& name : parameters_) row.emplace_back(values[name]);
    const std::size_t first = row.size();
    row.insert(row.end(),
               {{}, {}, {}, {}, each.detail, info.uuid, info.git_commit, info.power_mode});
    const std::size_t usual_size = row.size();
    for (const result& measured : each.results) {
      row[first] = measured.measured.name;
      row[first + 1] = measured.measured.unit;
      for (const round_record& round : measured.rounds) {
        row[first + 2] = std::int64_t{round.round};
        row.resize(usual_size);
        const auto extras = extras_of(run, each, measured.measured, round,
                                      open_plugins_.contains(each.identity.plugin));
        for (const std::size_t extra : extras_) row.push_back(extras.at(extra));
        for (const double value :
             round.samples.empty() ? std::vector{round.value} : round.samples) {
          row[first + 3] = value;
          emit(row);
        }
      }
    }
  }
}

}  // namespace gpusweep
