#include "experiment/instrument_switches.hpp"

#include <fmt/format.h>

#include "model/instruments.hpp"

namespace gpusweep {
namespace {

constexpr std::size_t most_counters = 256;

bool lists_names(const yaml::node& value, const pass& which) {
  if (which.leaves != pass::product::chosen_metrics) return false;
  return value.type == yaml::kind::list || find_counter(fold(value.text)) ||
         find_counter(value.text);
}

std::vector<instrument_metric> listed_metrics(const yaml::node& list, const pass& which,
                                              std::vector<std::string>& warnings) {
  if (list.items.size() > most_counters)
    list.fail(fmt::format("the limit is {} counters", most_counters));
  const std::span<const instrument_metric> usual = which.metrics;
  const auto names = transformed(usual, [](const auto& each) { return std::string(each.name); });
  std::vector<instrument_metric> all;
  for (const yaml::node* each : list.as_list()) {
    const std::string& name = each->scalar("a counter");
    if (const auto at = std::ranges::find(names, fold(name)); at != names.end()) {
      all.push_back(usual[static_cast<std::size_t>(at - names.begin())]);
    } else if (const auto own = find_counter(name)) {
      all.push_back(*own);
    } else {
      warnings.push_back(fmt::format("{}: the unknown counter {} is left out{}", each->where(),
                                     json_quote(name), suggest(name, names)));
    }
  }
  return all;
}

}  // namespace

bool read_switch(const yaml::fields& measure, const pass& which) {
  const std::string key(which.name);
  const yaml::node* value = measure.find(key);
  return (value != nullptr && lists_names(*value, which)) || measure.flag(key, which.is_default());
}

manifest_ptr with_instruments(const yaml::fields& measure, const manifest_ptr& plugin,
                              std::vector<std::string>& warnings) {
  manifest made = *plugin;
  for (const pass& each : all_passes()) {
    const yaml::node* value = measure.find(std::string(each.name));
    if (value == nullptr || !read_switch(measure, each)) continue;
    for (const instrument_metric& wanted :
         lists_names(*value, each) ? listed_metrics(*value, each, warnings)
                                   : std::vector(each.metrics.begin(), each.metrics.end())) {
      const declared_metric* taken = made.find_metric(wanted.name);
      if (taken == nullptr) {
        made.metrics.push_back(wanted.declared());
      } else if (taken->pass != each.name) {
        value->fail(
            fmt::format("this gives the metric {}, and the experiment already has one of that name",
                        wanted.name));
      }
    }
  }
  if (made.metrics.size() == plugin->metrics.size()) return plugin;
  return std::make_shared<const manifest>(std::move(made));
}

}  // namespace gpusweep
