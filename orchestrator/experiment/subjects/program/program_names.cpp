#include "experiment/subjects/program/program_names.hpp"

#include <fmt/format.h>

#include "base/units.hpp"
#include "experiment/manifest_file.hpp"
#include "experiment/subjects/program/printed_direction.hpp"
#include "experiment/tune_fields.hpp"
#include "program_spec/output_pattern.hpp"
#include "protocol/worker.hpp"

namespace gpusweep {
namespace {

// Each keeps up to 100,000 samples of an execution.
constexpr std::size_t most_printed_metrics = 64;

const std::string& plain_name(const yaml::node& key, std::string_view what) {
  const std::string& name = key.scalar(what);
  if (!is_plain(name, "_") || is_digits(name.substr(0, 1)))
    key.fail(json_quote(name) + " is no valid name; use letters, digits and underscores");
  return name;
}

void declare_parameter(const yaml::node& key, const yaml::node* value, manifest& plugin) {
  parameter spec;
  spec.name = plain_name(key, "a parameter's name");
  if (plugin.accepts(spec.name) || fold(spec.name) == "include" || fold(spec.name) == "exclude")
    key.fail(fmt::format("the name {} is already taken", json_quote(spec.name)));
  if (value != nullptr && value->type == yaml::kind::mapping) spec = read_parameter(key, *value);
  spec.is_own = spec.is_verbatim = true;
  if (value == nullptr || value->type == yaml::kind::null) {
    spec.default_value = spec.parse(protocol::unset_define);
  } else if (value->type != yaml::kind::mapping) {
    spec.default_value = value->read(spec.name + ", whose other values go in the matrix,",
                                     [&](const std::string& text) { return spec.parse(text); });
  }
  plugin.parameters.push_back(std::move(spec));
}

own_program::printed_metric declare_metric(const yaml::entry& source, const yaml::node* tune,
                                           manifest& plugin, std::vector<std::string>& warnings) {
  const yaml::fields fields(*source.value, "a metric",
                            {"pattern", "unit", "better", "summary", "parts", "description"});
  const yaml::node& pattern = fields.at("pattern");
  try {
    const sdk::output_pattern checked(pattern.scalar("pattern"));
  } catch (const std::invalid_argument& error) {
    pattern.fail(fmt::format("the pattern is not valid: {}", error.what()));
  }

  declared_metric made;
  made.name = plain_name(*source.key, "a metric's name");
  if (plugin.find_metric(made.name) != nullptr)
    source.key->fail(fmt::format("the name {} is already taken", json_quote(made.name)));
  made.description = fields.text_or("description", "");
  made.unit = fields.text_or("unit", "count");
  if (unit_factor(made.unit, "us")) made.unit = "us";
  const auto better = [](const auto& text) { return parse_named<direction>(text, "direction"); };
  const std::optional<direction> stated = fields.parsed("better", better);
  std::optional<direction> known = stated;
  if (!known && tune != nullptr) known = direction_sought(*tune, made.name);
  if (!known) known = printed_direction(made, pattern.text);
  if (!known) {
    warnings.push_back(fmt::format(
        "{}: nothing shows which way {} is better, so no change in it can pass a comparison; give "
        "it `better: lower` or `better: higher`",
        source.key->where(), made.name));
  }
  made.better = known.value_or(direction::lower);
  made.origin = known ? metric_origin::printed : metric_origin::printed_without_direction;
  const auto taken = [](const auto& text) { return parse_named<metric_summary>(text, "summary"); };
  made.summary = fields.parsed("summary", taken).value_or(made.summary);
  made.decides = true;
  made.clock = metric_clock::none;
  plugin.metrics.push_back(made);
  // A count without `better` declares nothing, so its direction is held against the printed unit.
  const bool is_open = made.unit == "count" && !stated;
  return {made.name, pattern.text, is_open ? "" : fields.text_or("unit", "count"),
          fields.flag("parts", true)};
}

}  // namespace

void add_program_parameters(const yaml::fields& section, manifest& plugin) {
  for (const yaml::node* item : section.list("parameters")) {
    if (item->type != yaml::kind::mapping) declare_parameter(*item, nullptr, plugin);
    for (const yaml::entry& each : item->entries)
      declare_parameter(*each.key, each.value.get(), plugin);
  }
}

std::vector<own_program::printed_metric> add_program_metrics(const yaml::fields& section,
                                                             const yaml::node* tune,
                                                             manifest& plugin,
                                                             std::vector<std::string>& warnings) {
  const std::vector<yaml::entry> entries = section.mapping("metrics");
  if (entries.size() > most_printed_metrics)
    section.at("metrics").fail(fmt::format("the limit is {} metrics", most_printed_metrics));
  const bool has_results = section.find("results") != nullptr;
  for (declared_metric& each : plugin.metrics) {
    if (each.name != failed_benchmarks_metric && each.pass != "trace" &&
        (has_results || !entries.empty()))
      each.decides = false;
  }
  auto printed = transformed(
      entries, [&](const auto& each) { return declare_metric(each, tune, plugin, warnings); });
  // First, since tables and rankings start from the first.
  std::ranges::rotate(plugin.metrics, plugin.metrics.end() - std::ssize(printed));
  const bool is_traced = section.flag("trace");
  std::erase_if(plugin.metrics, [&](const declared_metric& each) {
    return (each.pass == "trace" && !is_traced) ||
           (each.name == failed_benchmarks_metric && !has_results);
  });
  return printed;
}

}  // namespace gpusweep
