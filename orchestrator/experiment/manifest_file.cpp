#include "experiment/manifest_file.hpp"

#include <fmt/format.h>
#include <limits>

#include "base/embedded.hpp"
#include "base/quantity.hpp"
#include "experiment/yaml/yaml_parser.hpp"
#include "model/pass.hpp"

namespace gpusweep {
namespace {

template <class Enum>
Enum read_named(const yaml::node& value, std::string_view what) {
  return value.read(what, [&](const std::string& text) { return parse_named<Enum>(text, what); });
}

const std::string& checked_name(const yaml::node& key) {
  if (!is_plain(key.text, "_"))
    key.fail(json_quote(key.text) + " is no valid name; use letters, digits and underscores");
  return key.text;
}

condition read_condition(const manifest& plugin, const yaml::entry& source) {
  const parameter* other = plugin.find_parameter(source.key->text);
  if (other == nullptr)
    source.key->fail("applies_when can only name a parameter that is declared above it");
  condition read{other->name, {}, source.value->type == yaml::kind::mapping};
  const yaml::node* values = source.value.get();
  if (read.negated) values = &yaml::fields(*values, "a condition", {"not"}).at("not");
  for (const yaml::node* value : values->as_list()) {
    read.values.push_back(value->read(
        other->name, [&](const std::string& text) { return other->parse(text)->text; }));
  }
  return read;
}

parameter parameter_from(const yaml::node& key, const yaml::fields& fields,
                         const parameter* kernel_axis = nullptr) {
  parameter spec;
  spec.name = checked_name(key);
  spec.description = fields.text_or("description", "");
  spec.noun = fields.text_or("noun", "");
  spec.names_kernel = fold(fields.at("type").text) == "kernel";
  if (spec.names_kernel && kernel_axis == nullptr)
    fields.at("type").fail("only a plugin with `axes: true` may have a parameter of this type");
  if (spec.names_kernel) spec.words = kernel_axis->words;
  spec.type = spec.names_kernel ? parameter_type::choice
                                : read_named<parameter_type>(fields.at("type"), "type");
  if (const auto* scope = fields.find("scope"))
    spec.scope = read_named<parameter_scope>(*scope, "scope");
  if (const auto* role = fields.find("role")) spec.role = read_named<parameter_role>(*role, "role");
  for (const yaml::node* word : fields.list("values")) spec.words.push_back(word->scalar("values"));
  if (spec.type == parameter_type::choice && spec.words.empty())
    key.fail("a choice needs a list of `values`");
  spec.per_sm = fields.flag("per_sm");
  const auto number = [&](const std::string& text) { return spec.to_number(text); };
  spec.minimum = fields.parsed("min", number);
  spec.maximum = fields.parsed("max", number);
  spec.default_value =
      fields.at("default").read("default", [&](const auto& text) { return spec.parse(text); });
  for (const yaml::node* value : fields.list("own_worker")) {
    spec.own_worker.push_back(
        value->read("own_worker", [&](const auto& text) { return spec.parse(text)->text; }));
  }
  return spec;
}

void add_parameter(manifest& plugin, const yaml::entry& source) {
  const std::string& name = source.key->text;
  if (plugin.accepts(name) || name == "include" || name == "exclude") {
    source.key->fail(fmt::format("the name {} is already taken", json_quote(name)));
  }
  const yaml::fields fields(*source.value, "a parameter",
                            {"description", "noun", "type", "scope", "values", "per_sm", "min",
                             "max", "default", "applies_when", "own_worker", "role"});
  parameter spec = parameter_from(*source.key, fields,
                                  plugin.takes_axes ? plugin.find_parameter("kernel") : nullptr);
  for (const yaml::entry& each : fields.mapping("applies_when"))
    spec.applies_when.push_back(read_condition(plugin, each));
  plugin.parameters.push_back(std::move(spec));
}

declared_metric read_metric(const manifest& plugin, const yaml::entry& source) {
  declared_metric read;
  read.name = checked_name(*source.key);
  const yaml::fields fields(*source.value, "a metric",
                            {"description", "unit", "better", "decides", "traced", "pass", "kind",
                             "repeats", "against", "clock", "limit", "summary"});
  read.description = fields.text_or("description", "");
  read.unit = fields.text_or("unit", read.unit);
  if (read.unit != "us" && microseconds_per(read.unit))
    fields.at("unit").fail("times are stored in us; report them in that unit");
  if (const auto* better = fields.find("better"))
    read.better = read_named<direction>(*better, "direction");
  read.decides = fields.flag("decides");
  if (fields.flag("traced")) read.pass = "trace";
  if (const auto* name = fields.find("pass")) {
    read.pass = name->scalar("pass");
    const auto known = std::ranges::find(all_passes(), read.pass, &pass::name);
    if (known == all_passes().end() || !known->has_metrics())
      name->fail("no pass of that name records metrics");
  }
  if (const auto* clock = fields.find("clock"))
    read.clock = read_named<metric_clock>(*clock, "clock");
  if (const auto* kind = fields.find("kind")) read.kind = read_named<metric_kind>(*kind, "kind");
  read.repeats = fields.parsed("repeats", [&](auto& n) { return plugin.parameter_named(n).name; })
                     .value_or("");
  const auto other_metric = [&](const std::string& name) { return plugin.metric_named(name).name; };
  read.against = fields.parsed("against", other_metric).value_or("");
  read.limit = fields.parsed("limit", other_metric).value_or("");
  if (const auto* summary = fields.find("summary"))
    read.summary = read_named<metric_summary>(*summary, "summary");
  return read;
}

build_recipe read_recipe(const yaml::node& source) {
  const yaml::fields fields(source, "build", {"cuda", "cpu", "libraries"});
  const auto names = [&](const std::string& key) {
    std::vector<std::string> all;
    for (const yaml::node* each : fields.list(key)) all.push_back(each->scalar(key));
    return fields.find(key) != nullptr ? std::optional(all) : std::nullopt;
  };
  return {names("cuda"), names("cpu"), names("libraries").value_or(std::vector<std::string>())};
}

void add_axes(manifest& plugin) {
  const embedded_file& file = embedded::axes().front();
  const auto documents = yaml::parse(std::string(file.text), std::string(file.name));
  for (const yaml::entry& each : documents.front()->entries) add_parameter(plugin, each);
  for (parameter& each : plugin.parameters) {
    each.is_axis = true;
    each.names_kernel = each.name == "kernel";
  }
  plugin.takes_axes = true;
}

}  // namespace

parameter read_parameter(const yaml::node& key, const yaml::node& value) {
  return parameter_from(
      key,
      {value, "a parameter", {"description", "type", "values", "min", "max", "default", "role"}});
}

manifest parse_manifest(const std::string& text, const std::string& file) {
  const auto documents = yaml::parse(text, file);
  if (documents.size() != 1) throw input_error(file + ":1:1: a manifest is one YAML document");
  const yaml::fields fields(*documents.front(), "a manifest",
                            {"name", "description", "method", "axes", "program", "parameters",
                             "metrics", "series", "build"});
  manifest plugin;
  plugin.text = text;
  plugin.name = checked_name(fields.at("name"));
  plugin.description = fields.text_or("description", "");
  if (const auto* method = fields.find("method"))
    plugin.method = method->integer("method", 1, std::numeric_limits<int>::max());
  if (fields.flag("axes")) add_axes(plugin);
  plugin.takes_program = fields.flag("program");
  for (const yaml::entry& each : fields.mapping("parameters")) add_parameter(plugin, each);
  for (const yaml::entry& each : fields.at("metrics").mapping("metrics"))
    plugin.metrics.push_back(read_metric(plugin, each));
  for (const yaml::entry& each : fields.mapping("series"))
    plugin.series.push_back(read_metric(plugin, each));
  if (const auto* build = fields.find("build")) plugin.build = read_recipe(*build);
  return plugin;
}

}  // namespace gpusweep
