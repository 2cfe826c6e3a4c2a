#include "model/run.hpp"

#include <fmt/format.h>

namespace gpusweep {

const result* cell_record::find(std::string_view metric_name) const {
  for (const result& each : results) {
    if (each.measured.name == metric_name) return &each;
  }
  return nullptr;
}

std::string cell_record::throttle() const {
  for (const telemetry& read : sensors) {
    if (!read.throttle.empty()) return read.throttle;
  }
  return "";
}

const experiment_info* run_record::find_experiment(std::string_view name) const {
  const auto found = std::ranges::find(experiments, name, &experiment_info::name);
  return found == experiments.end() ? nullptr : &*found;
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

bool run_record::has_lasting_failure(const cell_record& cell) const {
  return is_failure(cell.status) && std::ranges::none_of(changes, [&](const change_record& each) {
           return each.verdict == change_verdict::unconfirmed && each.is_about(cell.identity);
         });
}

bool run_record::has_findings() const {
  return std::ranges::any_of(cells,
                             [&](const cell_record& cell) { return has_lasting_failure(cell); }) ||
         std::ranges::count(claims, claim_verdict::fails, &claim_record::verdict) > 0;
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
