#include "experiment/measure_section.hpp"

#include "base/quantity.hpp"
#include "experiment/instrument_switches.hpp"

namespace gpusweep {
namespace {

void read_margins(const yaml::node& margin, const manifest& plugin, measure_settings& into) {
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

}  // namespace

measure_settings read_measure(const yaml::node& section, manifest_ptr& plugin,
                              measure_settings defaults, std::vector<std::string>& warnings) {
  measure_settings read = std::move(defaults);
  if (section.type == yaml::kind::null) return read;
  std::vector<std::string> keys{"rounds",      "timeout", "min_samples",
                                "max_samples", "budget",  "margin"};
  for (const pass& each : all_passes) keys.emplace_back(each.name);
  const yaml::fields fields(section, "measure", keys);
  if (const auto* rounds = fields.find("rounds"))
    read.rounds = rounds->integer("rounds", 1, measure_settings::most_rounds);
  if (const auto* timeout = fields.find("timeout")) {
    read.timeout = timeout->read("timeout", parse_duration);
    if (read.timeout.count() == 0) timeout->fail("timeout must be above 0");
  }
  read.budget = fields.parsed("budget", parse_duration).value_or(read.budget);
  const yaml::node* least = fields.find("min_samples");
  if (least != nullptr) {
    read.min_samples = least->integer("min_samples", 1, measure_settings::most_samples);
    read.max_samples = std::max(read.max_samples, read.min_samples);
  }
  if (const auto* most = fields.find("max_samples")) {
    read.max_samples = most->integer("max_samples", least != nullptr ? read.min_samples : 1,
                                     measure_settings::most_samples);
    read.min_samples = std::min(read.min_samples, read.max_samples);
  }
  plugin = with_instruments(fields, plugin, warnings);
  if (const auto* margin = fields.find("margin")) read_margins(*margin, *plugin, read);
  for (const pass& each : all_passes) read.passes.emplace(each.name, read_switch(fields, each));
  return read;
}

}  // namespace gpusweep
