#include "exchange/csv_export.hpp"

#include "exchange/csv_table.hpp"

namespace gpusweep {

void csv_export::add_parameters_of(const run_record& run) {
  for (const experiment_info& each : run.experiments)
    has_own_kernels_ = has_own_kernels_ || !each.files.empty();
  for (const cell_record& each : run.cells) {
    for (const auto& entry : parse_settings(each.identity.settings))
      parameters_.insert(entry.first);
  }
}

std::vector<std::string> csv_export::columns() const {
  std::vector<std::string> names{"run",    "started_at", "source", "target",
                                 "device", "experiment", "plugin"};
  for (const std::string& name : parameters_) names.push_back(parameter_column(name));
  names.insert(names.end(),
               {"metric", "unit", "round", "value", "note", "_uuid", "_git_commit", "_power_mode"});
  if (has_own_kernels_) names.emplace_back("_cell");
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
    if (has_own_kernels_)
      row.emplace_back(
          run.find_experiment(each.identity.experiment)->files.empty() ? "" : each.identity.key);
    for (const result& measured : each.results) {
      row[first] = measured.measured.name;
      row[first + 1] = measured.measured.unit;
      for (const round_record& round : measured.rounds) {
        row[first + 2] = std::int64_t{round.round};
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
