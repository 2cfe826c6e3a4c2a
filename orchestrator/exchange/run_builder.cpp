#include "exchange/run_builder.hpp"

#include <fmt/format.h>
#include <cmath>

#include "analysis/statistics.hpp"
#include "analysis/summary.hpp"
#include "base/quantity.hpp"
#include "base/uuid.hpp"
#include "exchange/run_json.hpp"

namespace gpusweep {
namespace {

bool is_rate(const std::string& unit) {
  const std::string text = lower(unit);
  return std::ranges::any_of(
      std::initializer_list<std::string_view>{"/s", "/sec", "/second", "/ms", "/us", "/ns", "/min",
                                              "/h", "per second", "per_second", "hz", "flops",
                                              "fps", "bps", "iops", "qps"},
      [&](std::string_view ending) { return text.ends_with(ending); });
}

// "MB/s" in "GB/s".
std::optional<double> prefix_factor(std::string_view from, std::string_view to) {
  const auto take_power = [](std::string_view& unit) {
    const auto position =
        unit.empty() ? std::string_view::npos : std::string_view("kMGT").find(unit.front());
    if (position == std::string_view::npos) return 0.0;
    unit.remove_prefix(1);
    return static_cast<double>(position + 1);
  };
  const double power = take_power(from) - take_power(to);
  return from == to ? std::optional(std::pow(1000.0, power)) : std::nullopt;
}

}  // namespace

run_builder::run_builder(run_info info) {
  run_.info = std::move(info);
  run_.info.status = run_status::complete;
  run_.info.hardware = run_.info.device;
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

void run_builder::add_sample(cell_record& to, const metric& measured, int round, double value) {
  if (!std::isfinite(value)) throw input_error(measured.name + " is too large");
  auto found = std::ranges::find(to.results, measured.name,
                                 [](const result& each) { return each.measured.name; });
  if (found == to.results.end()) found = to.results.insert(found, {measured, {}, {}});
  if (found->measured.unit != measured.unit) {
    throw input_error(fmt::format("{} is in {} here, but in {} earlier", measured.name,
                                  json_quote(measured.unit), json_quote(found->measured.unit)));
  }
  auto place = std::ranges::lower_bound(found->rounds, round, {}, &round_record::round);
  if (place == found->rounds.end() || place->round != round)
    place = found->rounds.insert(place, {round, 0, {}});
  place->samples.push_back(value);
}

run_record run_builder::finish(const std::string& now) {
  for (cell_record& each : run_.cells) {
    for (result& measured : each.results) {
      if (measured.rounds.empty() || each.status != cell_status::ok) continue;
      for (round_record& round : measured.rounds) round.value = median(round.samples);
      measured.total = summarise(measured.rounds);
      each.rounds_done = std::max(each.rounds_done, static_cast<int>(measured.rounds.size()));
    }
  }
  if (run_.info.uuid.empty()) run_.info.uuid = uuid_of(run_to_json(run_));
  if (run_.info.started_at.empty()) run_.info.started_at = now;
  return std::move(run_);
}

converted_metric metric_for(const manifest& plugin, const std::string& name,
                            const std::string& unit) {
  const auto microseconds =
      microseconds_per(unit.ends_with('.') ? unit.substr(0, unit.size() - 1) : unit);
  const metric* known = plugin.find_metric(name);
  if (known == nullptr) {
    return {{name, microseconds ? "us" : unit, is_rate(unit) ? direction::higher : direction::lower,
             true},
            microseconds.value_or(1)};
  }
  const auto factor = known->unit == "us" ? microseconds : prefix_factor(unit, known->unit);
  if (!factor) {
    throw input_error(fmt::format("{} is in {}, which {} doesn't convert to", known->name,
                                  known->unit, json_quote(unit)));
  }
  return {*known, *factor};
}

}  // namespace gpusweep
