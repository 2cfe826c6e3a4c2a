#include "model/manifest.hpp"

#include <fmt/format.h>

#include "model/results/part.hpp"

namespace gpusweep {
namespace {

template <class Named>
const Named* find_in(const std::vector<Named>& all, std::string_view wanted) {
  auto found = std::ranges::find(all, wanted, &Named::name);
  if (found == all.end()) {
    found = std::ranges::find(all, fold(wanted), [](const Named& one) { return fold(one.name); });
  }
  return found == all.end() ? nullptr : &*found;
}

}  // namespace

const parameter* manifest::find_parameter(std::string_view wanted) const {
  return takes_axes && wanted == "grid" ? nullptr : find_in(parameters, wanted);
}

const declared_metric* manifest::find_metric(std::string_view wanted) const {
  return find_in(metrics, wanted);
}

std::vector<std::string> manifest::metrics_of_pass(std::string_view pass_name) const {
  std::vector<std::string> names;
  for (const declared_metric& each : metrics) {
    if (each.pass == pass_name) names.push_back(each.name);
  }
  return names;
}

const parameter& manifest::parameter_named(std::string_view wanted) const {
  if (const parameter* found = find_parameter(wanted)) return *found;
  auto names = transformed(parameters, &parameter::name);
  if (takes_axes) names.emplace_back("grid");
  throw input_error(fmt::format("unknown parameter {} for the plugin {}{}", json_quote(wanted),
                                name, suggest(wanted, names)));
}

std::optional<declared_metric> manifest::describe_metric(std::string_view wanted) const {
  const std::string_view part = part_of(wanted);
  const declared_metric* whole = find_metric(part.empty() ? wanted : whole_of(wanted));
  if (whole == nullptr) return std::nullopt;
  declared_metric made = *whole;
  if (!part.empty()) {
    made.name = metric_of_part(whole->name, part);
    made.decides = false;
    made.kind = metric_kind::plain;
  }
  return made;
}

declared_metric manifest::metric_named(std::string_view wanted) const {
  if (auto found = describe_metric(wanted)) return std::move(*found);
  if (subject->has_open_metrics()) {
    declared_metric unknown;
    unknown.name = wanted;
    unknown.unit.clear();
    return unknown;
  }
  throw input_error(fmt::format("unknown metric {} for the plugin {}{}", json_quote(wanted), name,
                                suggest(wanted, transformed(metrics, &metric::name))));
}

bool manifest::is_grid(std::string_view key) const {
  return takes_axes && fold(key) == "grid" && find_parameter(key) == nullptr;
}

bool manifest::accepts(std::string_view key) const {
  return is_grid(key) || find_parameter(key) != nullptr;
}

std::string manifest::canonical(std::string_view key) const {
  const parameter* spec = find_parameter(key);
  return spec != nullptr ? spec->name : fold(key);
}

std::vector<setting_ptr> manifest::parse(std::string_view key, std::string_view value) const {
  if (!is_grid(key)) return {parameter_named(key).parse(value)};
  const auto halves = split(replace_all(lower(value), "\u00D7", "x"), 'x');
  if (halves.size() != 2) {
    throw input_error(json_quote(value) +
                      " is not a grid; write blocks x threads, like 16x512, 2/sm x 256 or "
                      "{blocks: auto, threads: [16, 16]}");
  }
  return {parameter_named("blocks").parse(trim(halves[0])),
          parameter_named("threads").parse(trim(halves[1]))};
}

}  // namespace gpusweep
