// One run; an experiment for each benchmark family, a cell for each set of arguments, and a round
// for each repetition.
#include <fmt/format.h>
#include <set>

#include "base/quantity.hpp"
#include "exchange/tools/tool_json.hpp"

namespace gpusweep {
namespace {

struct entry_name {
  std::string run;
  std::string aggregate;  // empty for a repetition
};

// Before version 1.5, only a suffix marked an aggregate. A benchmark's own name may end the same
// way, but an aggregate's has the benchmark beside it, or at least the other aggregates.
entry_name name_of_entry(const json& entry, const std::set<std::string>& all) {
  const std::string name = entry.at("name");
  if (entry.contains("run_name")) return {entry["run_name"], entry.value("aggregate_name", "")};
  const std::size_t mark = name.rfind('_');
  if (mark == std::string::npos || entry.value("run_type", "") == "iteration") return {name, ""};
  const std::string stem = name.substr(0, mark);
  const std::string suffix = name.substr(mark + 1);
  const bool is_statistic = suffix == "mean" || suffix == "median" || suffix == "stddev";
  if (suffix == "BigO" || suffix == "RMS" ||
      (is_statistic && all.contains(stem + "_mean") && all.contains(stem + "_stddev")))
    return {stem, suffix};
  return {name, ""};
}

// A name may be registered several times. In newer files each registration has its indices,
// which a filter shifts but never reorders. In older ones, its repetitions are counted anew.
class occurrence_counter {
 public:
  void note(const json& entry, const entry_name& name) {
    if (entry.contains("family_index")) indices_[name.run][indices_of(entry)] = 0;
  }

  // For each entry once, in their order, after all have been noted.
  std::size_t number_of(const json& entry, const entry_name& name) {
    if (entry.contains("family_index")) {
      auto& numbers = indices_[name.run];
      if (numbers.begin()->second == 0) {
        for (std::size_t number = 0; auto& each : numbers) each.second = ++number;
      }
      return numbers[indices_of(entry)];
    }
    if (name.aggregate.empty() && !entry.contains("repetition_index")) return 1;
    return ++seen_[{name.run, name.aggregate, entry.value("repetition_index", 0)}];
  }

 private:
  static std::pair<int, int> indices_of(const json& entry) {
    return {entry["family_index"], entry.value("per_family_instance_index", 0)};
  }

  std::map<std::string, std::map<std::pair<int, int>, std::size_t>> indices_;
  std::map<std::tuple<std::string, std::string, int>, std::size_t> seen_;
};

// Repetitions are best. Without them the median stands in, else the mean. 0 is no timing at all.
int worth_of(const std::string& aggregate) {
  if (aggregate.empty()) return 3;
  if (aggregate == "median") return 2;
  return aggregate == "mean" ? 1 : 0;
}

// BM_copy/64/threads:2 is the experiment BM_copy, with arg1=64 and threads=2. A part that names
// the clock is no argument.
cell_record& cell_named(run_builder& run, const std::vector<std::string>& parts,
                        std::size_t occurrence) {
  std::vector<setting_ptr> given;
  add_occurrence(given, occurrence);
  for (std::size_t i = 1; i < parts.size(); ++i) {
    if (parts[i] == "manual_time" || parts[i] == "real_time" || parts[i] == "process_time")
      continue;
    const auto pair = split(parts[i], ':');
    given.push_back(pair.size() == 2 ? untyped_setting(pair[0], pair[1])
                                     : untyped_setting(fmt::format("arg{}", i), parts[i]));
  }
  return run.cell_for(parts[0], given);
}

std::optional<converted_metric> metric_of(const std::string& key, const std::string& time_unit,
                                          bool chose_its_clock) {
  static const std::set<std::string> bookkeeping{"family_index", "per_family_instance_index",
                                                 "repetitions",  "repetition_index",
                                                 "threads",      "iterations"};
  if (bookkeeping.contains(key)) return std::nullopt;
  if (key == "real_time" || key == "cpu_time") {
    const auto factor = microseconds_per(time_unit);
    if (!factor) throw input_error("unknown time_unit " + json_quote(time_unit));
    return converted_metric{time_metric(key, key == "real_time" || !chose_its_clock), *factor};
  }
  if (key == "bytes_per_second")
    return converted_metric{{key, "GB/s", direction::higher, false}, 1e-9};
  if (key == "items_per_second") return converted_metric{{key, "1/s", direction::higher, false}, 1};
  return converted_metric{{key, "count", direction::neither, false}, 1};
}

void add_entry(cell_record& to, const json& entry, int round, bool chose_its_clock,
               std::set<std::string>& without_value) {
  const bool failed = entry.value("error_occurred", false);
  if (failed || entry.value("skipped", false)) {
    run_builder::fail(to, failed ? cell_status::error : cell_status::unsupported,
                      entry.value(failed ? "error_message" : "skip_message", ""),
                      time_metric("real_time"));
  }
  if (to.status != cell_status::ok) return;
  number_in(entry.at("real_time"));
  for (const auto& [key, value] : entry.items()) {
    if (value.is_null()) without_value.insert(key);
    const auto converted = value.is_number()
                               ? metric_of(key, entry.value("time_unit", "ns"), chose_its_clock)
                               : std::nullopt;
    if (converted)
      run_builder::add_sample(to, converted->measured, round,
                              value.get<double>() * converted->factor);
  }
}

run_builder start_run(const json& context, const import_settings& settings) {
  run_builder run(settings, context.value("host_name", ""), sampling::rounds);
  if (context.contains("date")) run.record().info.started_at = date_in(context["date"], settings);
  add_facts(run, context, {"date"});
  std::vector<std::string> caches;
  for (const json& each : context.value("caches", json::array()))
    caches.push_back(fmt::format("L{} {}", text_of(each.at("level")), text_of(each.at("size"))));
  if (!caches.empty()) run.record().environment["caches"] = join(caches, ", ");
  return run;
}

void read_google_benchmark(const import_input& input, const import_settings& settings) {
  const json& entries = input.root->at("benchmarks");
  std::set<std::string> names;
  for_each_in(entries,
              [&](const json& entry) { names.insert(entry.at("name").get<std::string>()); });
  occurrence_counter occurrences;
  for_each_in(entries,
              [&](const json& entry) { occurrences.note(entry, name_of_entry(entry, names)); });
  using benchmark = std::pair<std::string, std::size_t>;   // its name, and which of that name
  std::map<const json*, std::pair<benchmark, int>> kinds;  // with what the entry is worth
  std::map<benchmark, int> best;
  for_each_in(entries, [&](const json& entry) {
    const entry_name name = name_of_entry(entry, names);
    const benchmark which{name.run, occurrences.number_of(entry, name)};
    kinds[&entry] = {which, worth_of(name.aggregate)};
    best[which] = std::max(best[which], worth_of(name.aggregate));
  });
  const json none = json::object();
  run_builder run = read_at(input.root->contains("context") ? input.root->at("context") : none,
                            [&](const json& context) { return start_run(context, settings); });
  std::map<benchmark, int> rounds;
  std::map<cell_name, std::string> owners;
  std::set<std::string> without_value;
  for_each_in(entries, [&](const json& entry) {
    const auto& [which, worth] = kinds[&entry];
    const auto& [name, occurrence] = which;
    if (best[which] == 0) settings.warn(entry["name"].dump() + " holds no timing, and is left out");
    if (best[which] == 0 || worth != best[which]) return;
    const std::vector<std::string> parts = split(name, '/');
    cell_record* cell = &cell_named(run, parts, occurrence);
    // One family may be registered under two clocks.
    if (owners.try_emplace({parts[0], cell->identity.key}, name).first->second != name)
      cell = &cell_named(run, {name}, occurrence);
    add_entry(*cell, entry, ++rounds[which],
              std::ranges::count(parts, "manual_time") + std::ranges::count(parts, "real_time") > 0,
              without_value);
  });
  if (!without_value.empty())
    settings.warn("these counters are not a finite number, and have no value there: " +
                  join({without_value.begin(), without_value.end()}, ", "));
  settings.deliver(run.finish(settings.now));
}

}  // namespace

import_format google_benchmark_format() {
  const auto recognises = [](const import_input& input) {
    return input.root->contains("benchmarks") &&
           (input.root->contains("context") ||
            input.root->contains("/benchmarks/0/name"_json_pointer));
  };
  return {"Google Benchmark", "google-benchmark", recognises, read_google_benchmark};
}

}  // namespace gpusweep
