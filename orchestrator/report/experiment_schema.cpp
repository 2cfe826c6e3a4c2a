#include "report/experiment_schema.hpp"

#include <nlohmann/json.hpp>

#include "base/embedded.hpp"
#include "model/pass.hpp"

namespace gpusweep {
namespace {

using nlohmann::ordered_json;

ordered_json reference(const std::string& name) {
  return {{"$ref", "#/definitions/" + name}};
}

ordered_json one_or_list(const ordered_json& item) {
  return {{"anyOf",
           ordered_json::array({item, {{"type", "array"}, {"minItems", 1}, {"items", item}}})}};
}

ordered_json value_schema(const parameter& spec) {
  ordered_json forms = ordered_json::array();
  if (!spec.words.empty()) forms.push_back({{"enum", spec.words}});
  if (spec.per_sm) forms.push_back(reference("per_sm"));
  if (spec.type != parameter_type::choice) {
    ordered_json typed = {{"allOf", ordered_json::array({reference(name_of(spec.type))})}};
    if (spec.minimum && spec.type != parameter_type::duration) typed["minimum"] = *spec.minimum;
    if (spec.maximum && spec.type != parameter_type::duration) typed["maximum"] = *spec.maximum;
    forms.push_back(typed);
  }
  if (spec.is_numeric()) forms.push_back(reference("range"));
  return {{"anyOf", forms}};
}

// Defines NAME.settings, a mapping of the plugin's parameters, and NAME.matrix.
void define_plugin(const manifest& plugin, ordered_json& definitions) {
  const ordered_json settings = reference(plugin.name + ".settings");
  ordered_json in_mapping = ordered_json::object();
  ordered_json as_axis = ordered_json::object();
  const auto add = [&](const std::string& name, const ordered_json& value,
                       const std::string& description) {
    in_mapping[name] = one_or_list(value);
    as_axis[name] = one_or_list({{"anyOf", ordered_json::array({value, settings})}});
    in_mapping[name]["description"] = as_axis[name]["description"] = description;
  };
  for (const parameter& spec : plugin.parameters) {
    const std::string name = (spec.is_axis ? "axes" : plugin.name) + ".value." + spec.name;
    definitions[name] = value_schema(spec);
    add(spec.name, reference(name),
        spec.description + " Default: " + spec.default_value->text + ".");
  }
  if (plugin.takes_axes) add("grid", reference("grid"), "Short for blocks and threads: 16x512.");
  as_axis["exclude"] = as_axis["include"] = one_or_list(settings);

  definitions[plugin.name + ".settings"] = {
      {"type", "object"}, {"additionalProperties", false}, {"properties", in_mapping}};
  // An axis of mappings may have any name.
  definitions[plugin.name + ".matrix"] = {{"additionalProperties", one_or_list(settings)},
                                          {"properties", as_axis}};
}

}  // namespace

std::string experiment_schema(std::span<const manifest_ptr> plugins) {
  ordered_json schema = ordered_json::parse(embedded::schema_outline().front().text);
  for (const pass& each : all_passes()) {
    ordered_json& key = schema["properties"]["measure"]["properties"][std::string(each.name)];
    key = {{"description", each.description}, {"type", "boolean"}, {"default", each.is_default()}};
    if (each.leaves == pass::product::chosen_metrics)
      key["type"] = ordered_json::array({"boolean", "string", "array"});
  }
  schema["definitions"]["instrument"]["anyOf"] = {
      {{"enum", transformed(instrument_metrics(), &instrument_metric::name)}},
      {{"type", "string"}, {"pattern", "__"}}};
  for (const manifest_ptr& plugin : plugins) {
    schema["properties"]["plugin"]["enum"].push_back(plugin->name);
    ordered_json rule;
    rule["if"]["properties"]["plugin"]["const"] = plugin->name;
    if (plugin->name != "throughput") rule["if"]["required"] = ordered_json::array({"plugin"});
    if (plugin->takes_program) {
      rule["then"]["required"] = ordered_json::array({"command"});
      schema["allOf"].push_back(rule);
      continue;
    }
    define_plugin(*plugin, schema["definitions"]);
    // A file's own kernels bring names that no schema can know.
    rule["if"]["not"]["required"] = ordered_json::array({"kernels"});
    rule["then"]["properties"]["command"]["not"] = ordered_json::object();
    rule["then"]["properties"]["matrix"] = reference(plugin->name + ".matrix");
    ordered_json& of_claim = rule["then"]["properties"]["expect"]["items"]["properties"];
    of_claim["metric"]["anyOf"] = {{{"enum", transformed(plugin->metrics, &metric::name)}},
                                   reference("part"),
                                   reference("instrument")};
    for (const char* key : {"of", "over"}) of_claim[key] = reference(plugin->name + ".settings");
    schema["allOf"].push_back(rule);
  }
  return schema.dump(1) + "\n";
}

}  // namespace gpusweep
