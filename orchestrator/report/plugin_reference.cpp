#include "report/plugin_reference.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "model/pass.hpp"

namespace gpusweep {
namespace {

using nlohmann::ordered_json;

std::string values_text(const parameter& spec) {
  std::vector<std::string> parts = spec.words;
  if (spec.per_sm) parts.emplace_back("N/sm");
  if (spec.type != parameter_type::choice) parts.push_back("(" + name_of(spec.type) + ")");
  return join(parts, ", ");
}

table parameter_table(const manifest& plugin, bool axes) {
  table rows{{"parameter", "default", "values", "meaning"}, {}};
  for (const parameter& spec : plugin.parameters) {
    if (spec.is_axis != axes) continue;
    const std::string condition = spec.applies_when_text();
    rows.rows.push_back(
        {spec.name, spec.default_value->text, values_text(spec),
         spec.description + (condition.empty() ? "" : " Applies when " + condition + ".")});
  }
  return rows;
}

table metric_table(const manifest& plugin) {
  table rows{{"metric", "unit", "better", "decides", "meaning"}, {}};
  for (const declared_metric& each : plugin.metrics) {
    rows.rows.push_back(
        {each.name, each.unit, name_of(each.better), each.decides ? "yes" : "", each.description});
  }
  for (const declared_metric& each : plugin.series) {
    rows.rows.push_back({each.name + " (series)", each.unit, "", "", each.description});
  }
  return rows;
}

table instrument_table() {
  table rows{{"metric", "unit", "better", "switch", "meaning"}, {}};
  for (const instrument_metric& instrument : instrument_metrics()) {
    const declared_metric each = instrument.declared();
    rows.rows.push_back({each.name, each.unit, name_of(each.better), each.pass, each.description});
  }
  return rows;
}

raw_json instruments_json() {
  ordered_json all = ordered_json::array();
  for (const instrument_metric& each : instrument_metrics()) {
    all.push_back({{"name", each.name},
                   {"unit", each.unit},
                   {"better", name_of(each.better)},
                   {"switch", each.pass},
                   {"description", each.description}});
  }
  return {all.dump()};
}

raw_json parameters_json(const manifest& plugin) {
  ordered_json all = ordered_json::array();
  for (const parameter& spec : plugin.parameters) {
    all.push_back({{"name", spec.name},
                   {"type", name_of(spec.type)},
                   {"default", ordered_json::parse(spec.default_value->json)},
                   {"values", spec.words},
                   {"scope", name_of(spec.scope)},
                   {"applies_when", spec.applies_when_text()},
                   {"description", spec.description}});
  }
  return {all.dump()};
}

raw_json metrics_json(const std::vector<declared_metric>& metrics) {
  ordered_json all = ordered_json::array();
  for (const declared_metric& each : metrics) {
    all.push_back({{"name", each.name},
                   {"unit", each.unit},
                   {"better", name_of(each.better)},
                   {"decides", each.decides},
                   {"description", each.description}});
  }
  return {all.dump()};
}

}  // namespace

void print_plugins(std::ostream& out, std::span<const manifest_ptr> plugins, format style) {
  if (!is_for_people(style)) {
    table rows{
        {"name", "description", "method", "parameters", "metrics", "series", "instrument_metrics"},
        {}};
    for (const manifest_ptr& plugin : plugins) {
      rows.rows.push_back({plugin->name, plugin->description, std::int64_t{plugin->method},
                           parameters_json(*plugin), metrics_json(plugin->metrics),
                           metrics_json(plugin->series), instruments_json()});
    }
    print_table(out, rows, style);
    return;
  }
  if (const auto any = std::ranges::find(plugins, true, &manifest::takes_axes);
      any != plugins.end()) {
    print_heading(out, "The four axes", style);
    print_table(out, parameter_table(**any, true), style);
  }
  for (const manifest_ptr& plugin : plugins) {
    print_heading(out, plugin->name, style);
    print_note(out,
               fmt::format("{} Method {}.{}", plugin->description, plugin->method,
                           plugin->takes_axes ? " Takes the four axes." : ""),
               style);
    if (const table own = parameter_table(*plugin, false); !own.rows.empty()) {
      print_table(out, own, style);
      if (style == format::table) out << '\n';
    }
    print_table(out, metric_table(*plugin), style);
  }
  print_heading(out, "The instruments", style);
  print_note(
      out,
      "A switch under `measure:` adds these to any plugin's cells, and none of them decides. "
      "An existing program or a resident kernel has no counters.",
      style);
  print_table(out, instrument_table(), style);
}

}  // namespace gpusweep
