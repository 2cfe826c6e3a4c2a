#include "experiment/measure_section.hpp"

#include "base/quantity.hpp"
#include "experiment/instrument_switches.hpp"
#include "experiment/matrix/axis.hpp"

namespace gpusweep {
namespace {

void read_shares(const yaml::node& margin, const manifest& plugin, measure_settings& into) {
  if (margin.type != yaml::kind::mapping) {
    into.margin = margin.read("margin", parse_fraction);
    into.states_margin = true;
    return;
  }
  for (const yaml::entry& each : margin.entries) {
    const std::string& name = each.key->text;
    const double share = each.value->read(name, parse_fraction);
    if (fold(name) == "default") {
      into.margin = share;
      into.states_margin = true;
    } else {
      into.metric_margins[each.key->locate([&] { return plugin.metric_named(name).name; })] = share;
    }
  }
}

cell_margin read_cell_margin(const yaml::node& source, const manifest& plugin) {
  constexpr double most_combinations = 1000;
  const yaml::fields fields(source, "a margin for some cells", {"of", "metric", "margin"});
  cell_margin made;
  made.margin = fields.at("margin").read("margin", parse_fraction);
  made.metric = fields.parsed("metric", [&](auto& name) { return plugin.metric_named(name).name; })
                    .value_or("");
  const std::vector<axis> values = axis_reader(plugin).read_mapping(fields.at("of"), "of");
  if (values.empty() || combinations(values) > most_combinations)
    fields.at("of").fail("`of` takes from 1 to 1000 combinations of values");
  for_each_combination(values, [&](const choice& settings) {
    auto& wanted = made.cells.emplace_back();
    for (const setting_ptr& each : settings) wanted[each->name] = each->text;
  });
  return made;
}

yaml::fields measure_fields(const yaml::node& section) {
  std::vector<std::string> keys{"rounds",      "timeout", "min_samples",
                                "max_samples", "budget",  "margin"};
  for (const pass& each : all_passes()) keys.emplace_back(each.name);
  return {section, "measure", keys};
}

}  // namespace

void read_margins(const yaml::node& section, const manifest& plugin, measure_settings& into) {
  if (section.type == yaml::kind::null) return;
  const yaml::node* margin = measure_fields(section).find("margin");
  if (margin == nullptr) return;
  for (const yaml::node* each : margin->as_list()) {
    const auto is_of = [](const yaml::entry& one) { return fold(one.key->text) == "of"; };
    if (std::ranges::any_of(each->entries, is_of)) {
      into.cell_margins.push_back(read_cell_margin(*each, plugin));
    } else {
      read_shares(*each, plugin, into);
    }
  }
}

measure_settings read_measure(const yaml::node& section, manifest_ptr& plugin,
                              measure_settings defaults, std::vector<std::string>& warnings) {
  measure_settings read = std::move(defaults);
  if (section.type == yaml::kind::null) return read;
  const yaml::fields fields = measure_fields(section);
  if (const auto* rounds = fields.find("rounds"))
    read.rounds = rounds->integer("rounds", 1, measure_settings::most_rounds);
  if (const auto* timeout = fields.find("timeout")) {
    read.timeout = timeout->read("timeout", parse_duration);
    if (read.timeout.count() == 0) timeout->fail("timeout must be above 0");
  }
  sampling_plan& plan = read.sampling;
  plan.budget = fields.parsed("budget", parse_duration).value_or(plan.budget);
  const yaml::node* least = fields.find("min_samples");
  if (least != nullptr) {
    plan.min_samples = least->integer("min_samples", 1, measure_settings::most_samples);
    plan.max_samples = std::max(plan.max_samples, plan.min_samples);
  }
  if (const auto* most = fields.find("max_samples")) {
    plan.max_samples = most->integer("max_samples", least != nullptr ? plan.min_samples : 1,
                                     measure_settings::most_samples);
    plan.min_samples = std::min(plan.min_samples, plan.max_samples);
  }
  if (least != nullptr || fields.find("max_samples") != nullptr || fields.find("budget") != nullptr)
    plan.is_brief = false;
  plugin = with_instruments(fields, plugin, warnings);
  for (const pass& each : all_passes()) {
    if (fields.find(std::string(each.name)) != nullptr)
      read.passes.emplace(each.name, read_switch(fields, each));
  }
  return read;
}

}  // namespace gpusweep
