// One run; an experiment for each benchmark family, a cell for each set of arguments, and a round
// for each repetition.
#include <fmt/format.h>
#include <nlohmann/json.hpp>
#include <set>

#include "base/quantity.hpp"
#include "exchange/formats.hpp"
#include "exchange/run_builder.hpp"

namespace gpusweep {
namespace {

using nlohmann::json;

std::string name_of_run(const json& entry) {
  return entry.value("run_name", entry.at("name").get<std::string>());
}

// Repetitions are best. Without them the median stands in, else the mean. 0 is no timing at all.
int worth_of(const json& entry) {
  const std::string aggregate = entry.value("aggregate_name", "");
  if (aggregate.empty()) return 3;
  if (aggregate == "median") return 2;
  return aggregate == "mean" ? 1 : 0;
}

// BM_copy/64/threads:2 is the experiment BM_copy, with arg1=64 and threads=2.
cell_record& cell_named(run_builder& run, const std::string& name) {
  const std::vector<std::string> parts = split(name, '/');
  std::vector<setting_ptr> given;
  for (std::size_t i = 1; i < parts.size(); ++i) {
    const auto pair = split(parts[i], ':');
    given.push_back(pair.size() == 2 ? untyped_setting(pair[0], pair[1])
                                     : untyped_setting(fmt::format("arg{}", i), parts[i]));
  }
  const manifest none;
  return run.cell_for(parts[0], none, make_cell(none, given));
}

std::optional<converted_metric> metric_of(const std::string& key, const std::string& time_unit) {
  static const std::set<std::string> bookkeeping{"family_index", "per_family_instance_index",
                                                 "repetitions",  "repetition_index",
                                                 "threads",      "iterations"};
  if (bookkeeping.contains(key)) return std::nullopt;
  if (key == "real_time" || key == "cpu_time") {
    if (!microseconds_per(time_unit))
      throw input_error("unknown time_unit " + json_quote(time_unit));
    return metric_for({}, key, time_unit);
  }
  if (key == "bytes_per_second")
    return converted_metric{{key, "GB/s", direction::higher, false}, 1e-9};
  if (key == "items_per_second") return converted_metric{{key, "1/s", direction::higher, false}, 1};
  return converted_metric{{key, "count", direction::neither, false}, 1};
}

void add_entry(cell_record& to, const json& entry, int round) {
  const bool failed = entry.value("error_occurred", false);
  if (failed || entry.value("skipped", false)) {
    to.status = failed ? cell_status::error : cell_status::unsupported;
    to.detail = entry.value(failed ? "error_message" : "skip_message", "");
    to.results = {{metric_for({}, "real_time", "us").measured, {}, {}}};
    return;
  }
  if (!entry.at("real_time").is_number())
    throw input_error(name_of_run(entry) + ": real_time is not a number");
  for (const auto& [key, value] : entry.items()) {
    const auto converted =
        value.is_number() ? metric_of(key, entry.value("time_unit", "ns")) : std::nullopt;
    if (converted)
      run_builder::add_sample(to, converted->measured, round,
                              value.get<double>() * converted->factor);
  }
}

run_builder start_run(const json& context, const import_settings& settings) {
  run_info info;
  info.source = run_source::imported;
  info.target = settings.target.empty() ? context.value("host_name", "") : settings.target;
  if (info.target.empty()) info.target = "google-benchmark";
  if (context.contains("date"))
    info.started_at = parse_date(context["date"].get<std::string>(), settings.dates);
  run_builder run(info);
  for (const auto& [key, value] : context.items()) {
    if (key == "date" || !value.is_primitive()) continue;
    run.record().environment[key] = value.is_string() ? value.get<std::string>() : value.dump();
  }
  return run;
}

}  // namespace

void import_google_benchmark(const json& root, const import_settings& settings) {
  std::map<std::string, int> best;
  for (const json& entry : root.at("benchmarks"))
    best[name_of_run(entry)] = std::max(best[name_of_run(entry)], worth_of(entry));
  run_builder run = start_run(root.value("context", json::object()), settings);
  std::map<std::string, int> rounds;
  for (const json& entry : root["benchmarks"]) {
    const std::string name = name_of_run(entry);
    if (best[name] == 0)
      settings.warn(entry.at("name").dump() + " holds no timing, and is left out");
    if (best[name] > 0 && worth_of(entry) == best[name])
      add_entry(cell_named(run, name), entry, ++rounds[name]);
  }
  if (rounds.empty()) throw input_error("the file holds no timing");
  settings.deliver(run.finish(settings.now));
}

}  // namespace gpusweep
