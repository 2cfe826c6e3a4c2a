#include "model/results/run.hpp"

#include <fmt/format.h>

namespace gpusweep {

void result::scale(double factor) {
  for (round_record& round : rounds) {
    round.value *= factor;
    for (double& sample : round.samples) sample *= factor;
  }
  if (!total) return;
  total->value *= factor;
  for (auto* figure : {&total->ci_low, &total->ci_high, &total->p99, &total->resolution}) {
    if (*figure) **figure *= factor;
  }
}

const result* cell_record::find(std::string_view metric_name) const {
  return results_by_name.find(results, metric_name, [](const result& each) -> const std::string& {
    return each.measured.name;
  });
}

std::string cell_record::throttle() const {
  for (const telemetry& read : sensors) {
    if (!read.throttle.empty()) return read.throttle;
  }
  return "";
}

const experiment_info* run_record::find_experiment(std::string_view name) const {
  return experiments_by_name.find(experiments, name, &experiment_info::name);
}

cell_index::cell_index(const run_record* run) {
  if (run == nullptr) return;
  for (const cell_record& each : run->cells)
    cells_[{each.identity.key, each.identity.experiment, each.identity.plugin}] = &each;
}

const cell_record* cell_index::find_cell(const cell_identity& cell) const {
  const auto found = cells_.find({cell.key, cell.experiment, cell.plugin});
  return found == cells_.end() ? nullptr : found->second;
}

std::string change_record::note_and_cause() const {
  return behind ? fmt::format("{}; cause: {} ({})", note, name_of(behind->cause), behind->evidence)
                : note;
}

bool run_record::has_lasting_failure(const cell_record& cell) const {
  return is_failure(cell.status) && std::ranges::none_of(changes, [&](const change_record& each) {
           return each.verdict == change_verdict::unconfirmed && each.is_about(cell.identity);
         });
}

bool run_record::has_findings() const {
  // A search expects some of its tries to fail.
  if (info.kind == run_kind::tuning)
    return std::ranges::count(searches, search_stage::lost, &search_record::stage) > 0;
  return std::ranges::any_of(cells,
                             [&](const cell_record& cell) { return has_lasting_failure(cell); }) ||
         std::ranges::count(claims, claim_verdict::fails, &claim_record::verdict) > 0;
}

std::vector<run_record> split_by_experiment(run_record run) {
  std::vector<run_record> parts = transformed(run.experiments, [&](const experiment_info& each) {
    return run_record{run.info, run.environment, {each}, {}, {}, {}, {}, {}};
  });
  const auto part_of = [&](const std::string& name) -> run_record& {
    return parts.at(static_cast<std::size_t>(run.find_experiment(name) - run.experiments.data()));
  };
  for (cell_record& each : run.cells) {
    run_record& part = part_of(each.identity.experiment);
    part.cells.push_back(std::move(each));
  }
  for (const claim_record& each : run.claims) part_of(each.experiment).claims.push_back(each);
  for (const change_record& each : run.changes) {
    // One that is `removed` may be of an experiment that is gone.
    if (run.find_experiment(each.experiment) != nullptr)
      part_of(each.experiment).changes.push_back(each);
  }
  for (const search_record& each : run.searches) part_of(each.experiment).searches.push_back(each);
  return parts;
}

std::string machine_difference(const fact_map& a, const fact_map& b) {
  // Clock rates are left out, since they follow the load.
  for (const char* key : {"machine", "cpu", "num_cpus", "caches", "number_of_sms"}) {
    if (a.contains(key) && b.contains(key) && a.at(key) != b.at(key))
      return fmt::format("{} is {} in one and {} in the other", key, a.at(key), b.at(key));
  }
  return "";
}

cell_identity identify(const std::string& experiment, const std::string& plugin,
                       const cell& which) {
  return {experiment, plugin, which.key, which.settings_text(), which.params_json()};
}

std::string short_commit(const run_info& run) {
  if (run.git_commit.empty()) return "";
  return run.git_commit.substr(0, 7) + (run.git_dirty.value_or(false) ? "+" : "");
}

std::string hardware_of(const fact_map& facts) {
  std::vector<std::string> parts;
  const auto add = [&](const char* key, std::string_view before, std::string_view after) {
    if (const auto fact = facts.find(key); fact != facts.end()) {
      parts.push_back(fmt::format("{}{}{}", before, fact->second, after));
    }
  };
  add("device", "", "");
  add("sm_count", "", " SMs");
  add("memory_mib", "", " MiB");
  add("host", "on ", "");
  return join(parts, ", ");
}

void check_label(std::string_view label) {
  const std::string word = lower(trim(label));
  std::string_view reading;
  if (word.empty()) reading = "nothing";
  if (is_digits(word)) reading = "a run's id";
  if (word == "latest" || word.starts_with("latest~")) reading = "the latest run";
  if (word.find('@') != std::string::npos) reading = "TARGET@RUN";
  if (!reading.empty()) {
    throw input_error(
        fmt::format("the label {} would read as {}; choose another", json_quote(label), reading));
  }
}

}  // namespace gpusweep
