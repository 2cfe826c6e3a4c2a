#include "exchange/run_builder.hpp"

#include <fmt/format.h>
#include <cmath>

#include "analysis/statistics.hpp"
#include "analysis/summary.hpp"
#include "base/units.hpp"
#include "base/uuid.hpp"
#include "exchange/json/run_json.hpp"

namespace gpusweep {
namespace {

result& result_for(cell_record& in, const metric& measured) {
  const result* known = in.find(measured.name);
  return known != nullptr ? in.results[static_cast<std::size_t>(known - in.results.data())]
                          : in.results.emplace_back(result{measured, {}, {}});
}

}  // namespace

run_builder::run_builder(run_info info) {
  run_.info = std::move(info);
  run_.info.status = run_status::complete;
  run_.info.hardware = run_.info.device;
}

run_builder::run_builder(const import_settings& settings, const std::string& target, sampling how)
    : run_builder(run_info()) {
  run_.info.source = run_source::imported;
  run_.info.target = !settings.target.empty() ? settings.target : target;
  if (run_.info.target.empty()) run_.info.target = settings.stand_in;
  run_.is_from_other_tool = true;
  sampling_ = how;
}

cell_record& run_builder::cell_for(const std::string& experiment,
                                   const std::vector<setting_ptr>& parameters) {
  const manifest none;
  return cell_for(experiment, none, make_cell(none, parameters));
}

cell_record& run_builder::cell_for(const std::string& experiment, const manifest& plugin,
                                   const cell& which) {
  if (const experiment_info* known = run_.find_experiment(experiment); known == nullptr) {
    run_.experiments.push_back({experiment, plugin.name, plugin.method, "", "", nullptr, {}, {}});
  } else if (known->plugin != plugin.name) {
    throw input_error(
        fmt::format("the experiment {} has the plugin {} here, but {} earlier in its run",
                    experiment, json_quote(plugin.name), json_quote(known->plugin)));
  }
  const auto [position, is_new] =
      positions_.try_emplace({experiment, which.key}, run_.cells.size());
  if (is_new) {
    run_.cells.emplace_back().identity = identify(experiment, plugin.name, which);
    run_.cells.back().status = cell_status::ok;
  }
  return run_.cells[position->second];
}

cell_record& run_builder::new_cell(const std::string& experiment,
                                   std::vector<setting_ptr> parameters) {
  add_occurrence(parameters, ++occurrences_[{experiment, make_cell({}, parameters).key}]);
  return cell_for(experiment, parameters);
}

round_record& run_builder::round_for(cell_record& in, const metric& measured, int round) {
  std::vector<round_record>& rounds = result_for(in, measured).rounds;
  const auto place = std::ranges::lower_bound(rounds, round, {}, &round_record::round);
  return place != rounds.end() && place->round == round ? *place
                                                        : *rounds.insert(place, {round, NAN, {}});
}

void run_builder::add_sample(cell_record& to, const metric& measured, int round, double value) {
  const std::string& unit = result_for(to, measured).measured.unit;
  const auto factor = unit_factor(measured.unit, unit);
  if (!factor) {
    throw input_error(fmt::format("{} is in {} here, but in {} earlier", measured.name,
                                  json_quote(measured.unit), json_quote(unit)));
  }
  if (!std::isfinite(value * *factor)) throw input_error(measured.name + " is too large");
  round_for(to, measured, round).samples.push_back(value * *factor);
}

void run_builder::add_reported(cell_record& to, const metric& measured, double value,
                               double deviation, std::int64_t samples) {
  if (!std::isfinite(value)) throw input_error(measured.name + " is too large");
  result& made = result_for(to, measured);
  made.rounds = {{1, value, {value}}};
  made.total = summarise(made.rounds);
  made.total->samples = std::max<std::int64_t>(1, samples);
  allow_for_other_processes(*made.total, deviation);
}

void run_builder::fail(cell_record& which, cell_status status, const std::string& detail,
                       const metric& measured) {
  which.status = status;
  which.detail = detail;
  which.results = {{measured, {}, {}}};
}

void run_builder::add_total(result& to) const {
  for (round_record& round : to.rounds) {
    if (std::isnan(round.value)) round.value = typical_of(round.samples, to.measured.summary);
  }
  to.total = summarise(to.rounds, to.measured.summary);
  if (!std::isfinite(to.total->value)) throw input_error(to.measured.name + " is too large");
  if (sampling_ == sampling::one_process && to.measured.decides && to.rounds.size() == 1)
    allow_for_other_processes(*to.total, std::sqrt(variance(to.rounds.front().samples)));
}

run_record run_builder::finish(const std::string& now) {
  if (run_.cells.empty()) throw input_error("the file holds no timing");
  if (run_.info.hardware.empty()) run_.info.hardware = run_.info.device;
  for (cell_record& each : run_.cells) {
    for (result& measured : each.results) {
      if (each.status != cell_status::ok) measured.rounds.clear();
      std::erase_if(measured.rounds,
                    [](const round_record& round) { return round.samples.empty(); });
      each.rounds_done = std::max(each.rounds_done, static_cast<int>(measured.rounds.size()));
      if (!measured.rounds.empty() && !measured.total) add_total(measured);
    }
  }
  if (run_.info.uuid.empty()) run_.info.uuid = uuid_of(run_to_json(run_));
  if (run_.info.started_at.empty()) run_.info.started_at = now;
  return std::move(run_);
}

void add_occurrence(std::vector<setting_ptr>& parameters, std::size_t number) {
  if (number > 1) parameters.push_back(untyped_setting("occurrence", std::to_string(number)));
}

converted_metric metric_for(const manifest& plugin, const std::string& name,
                            const std::string& unit) {
  const std::optional<declared_metric> known = plugin.describe_metric(name);
  if (!known) {
    const auto microseconds = unit_factor(unit, "us");
    return {{name, microseconds ? "us" : unit, direction_of(unit), true}, microseconds.value_or(1)};
  }
  const auto factor = unit_factor(unit, known->unit);
  if (!factor) {
    throw input_error(fmt::format("{} is in {}, which {} doesn't convert to", known->name,
                                  known->unit, json_quote(unit)));
  }
  return {static_cast<const metric&>(*known), *factor};
}

}  // namespace gpusweep
