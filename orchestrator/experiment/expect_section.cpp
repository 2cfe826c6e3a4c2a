#include "experiment/expect_section.hpp"

#include <fmt/format.h>
#include <set>

#include "base/quantity.hpp"
#include "experiment/matrix/axis.hpp"

namespace gpusweep {
namespace {

// A misspelt fact would make its claim not applicable for ever, and nobody would notice.
void read_condition(const yaml::entry& source, claim& into) {
  static const std::vector<std::string> flags{"integrated", "concurrent_managed_access"};
  static const std::vector<std::string> facts{"integrated",   "concurrent_managed_access",
                                              "device",       "compute_capability",
                                              "sm_count",     "threads_per_sm",
                                              "memory_mib",   "l2_bytes",
                                              "copy_engines", "concurrent_kernels",
                                              "driver",       "toolkit",
                                              "host",         "host_cores"};
  const std::string name = fold(source.key->text);
  if (std::ranges::count(facts, name) == 0)
    source.key->fail("unknown fact " + json_quote(name) + suggest(name, facts));
  for (const yaml::node* value : source.value->as_list()) {
    const bool is_flag = std::ranges::count(flags, name) > 0;
    into.when[name].push_back(is_flag ? fmt::format("{}", value->boolean(name))
                                      : value->scalar(name));
  }
}

// A metric of a `results` file has no unit until it is measured, so it takes its first bound's.
double read_limit(const yaml::node& source, claim& of) {
  const std::string& text = source.scalar("a bound");
  const auto parts = split_quantity(text);
  if (parts && of.measured.unit.empty()) {
    of.measured.unit = microseconds_per(parts->unit) ? "us" : parts->unit;
    if (parts->unit.empty()) of.measured.unit = "count";
  }
  const std::string unit = of.over.empty() ? of.measured.unit : "ratio";
  if (parts && unit == "us" && microseconds_per(parts->unit))
    return parts->number * *microseconds_per(parts->unit);
  const bool bare_will_do = unit == "ratio" || unit == "count";
  if (parts &&
      (parts->unit == unit || (bare_will_do && (parts->unit.empty() || parts->unit == "x"))))
    return parts->number;
  if (parts && unit == "1/s" && parts->unit == "/s") return parts->number;
  source.fail(
      bare_will_do
          ? fmt::format("{} is not a plain number, as a bound on a {} is", json_quote(text), unit)
          : fmt::format("without `over`, a bound on {} carries its unit, like \"5 {}\"",
                        of.measured.name, unit));
}

claim read_subject(const yaml::fields& fields, const manifest& plugin) {
  claim read;
  read.measured = fields.at("metric").read(
      "metric", [&](const auto& name) { return plugin.metric_named(name); });
  read.taken = fields.parsed("statistic", statistic::parse).value_or(read.taken);
  return read;
}

void read_limits(const yaml::node& source, const yaml::fields& fields, const std::string& what,
                 claim& into) {
  if (const auto* above = fields.find("above")) into.above = read_limit(*above, into);
  if (const auto* below = fields.find("below")) into.below = read_limit(*below, into);
  if (!into.above && !into.below) source.fail(what + " needs `above` or `below`");
  if (into.above && into.below && *into.above >= *into.below)
    source.fail("nothing is both above and below these bounds");
}

void require_cells(const yaml::fields& fields, const yaml::node& source, const claim& read,
                   const manifest& plugin, const std::vector<cell>& cells) {
  if (std::ranges::none_of(cells, [&](const cell& each) { return read.of.matches(each); }))
    fields.at("of").fail("this claim matches no cell; correct its values");
  if (fields.find("over") == nullptr) return;
  std::set<std::string_view> keys;
  for (const cell& each : cells) keys.insert(each.key);
  std::string wanted;
  for (const cell& each : cells) {
    if (!read.of.matches(each)) continue;
    wanted = read.baseline_of(plugin, each);
    if (wanted != each.key && keys.contains(wanted)) return;
  }
  source.fail(fmt::format(
      "this claim's `over` matches no cell other than its own; it would need \"{}\"", wanted));
}

}  // namespace

claim read_bound(const yaml::node& source, const yaml::fields& fields, const manifest& plugin) {
  claim read = read_subject(fields, plugin);
  read.text = read.measured.name;
  if (read.taken.is_pooled()) read.text = fmt::format("the {} of {}", read.taken.name, read.text);
  read_limits(source, fields, "a bound", read);
  return read;
}

claim read_claim(const yaml::node& source, const manifest& plugin, const std::vector<cell>& cells) {
  const yaml::fields fields(
      source, "a claim", {"claim", "when", "metric", "statistic", "of", "over", "above", "below"});
  const std::string text(trim(fields.at("claim").scalar("claim")));
  claim read = read_subject(fields, plugin);
  read.text = text;
  for (const yaml::entry& each : fields.mapping("when")) read_condition(each, read);

  axis_reader reader(plugin);
  if (const auto* of = fields.find("of")) read.of = reader.read_filter(*of, "of");
  if (const auto* over = fields.find("over")) {
    const std::vector<axis> values = reader.read_mapping(*over, "over");
    if (values.empty() || combinations(values) != 1)
      over->fail("`over` takes one value for each parameter");
    for_each_combination(values, [&](const choice& settings) { read.over = settings; });
  }
  read_limits(source, fields, "a claim", read);
  if (!cells.empty()) require_cells(fields, source, read, plugin, cells);
  return read;
}

}  // namespace gpusweep
