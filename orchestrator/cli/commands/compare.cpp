#include <fmt/format.h>
#include <iostream>

#include "cli/result_options.hpp"
#include "engine/run/run_origin.hpp"
#include "report/commands/compare_report.hpp"
#include "store/database.hpp"
#include "store/reading/history_reader.hpp"

namespace gpusweep {
namespace {

std::vector<target_results> load_targets(workspace& here, const arguments& given, connection& db) {
  std::vector<target_results> targets;
  std::vector<series_info> series;
  const std::string branch = line_to_show(db, given.one("--branch"));
  for (const std::string& name : given.has("TARGET") ? given.all("TARGET") : list_targets(db)) {
    const std::string target = resolve_target(db, name);
    targets.push_back({target, load_latest(db, target, branch), {}, {}});
    for (const latest_result& each : targets.back().results) series.push_back(each.series);
  }
  const std::set<std::int64_t> chosen = choose_series(here, given, series);
  for (auto& [target, results, shown, runs] : targets) {
    for (const latest_result& each : results) {
      if (!chosen.contains(each.series.id)) continue;
      shown.insert(each.series.id);
      if (!runs.contains(each.run_id)) runs[each.run_id] = load_run_info(db, each.run_id);
    }
  }
  if (!given.has("TARGET"))
    std::erase_if(targets, [](const auto& each) { return each.shown.empty(); });
  return targets;
}

exit_status compare(workspace& here, const arguments& given) {
  connection db = open_existing(here.database_path());
  db.read([&] {
    const std::vector<target_results> targets = load_targets(here, given, db);
    for (const target_results& each : targets) {
      if (const auto hardware = hardware_of_target(db, each.target); hardware.size() > 1) {
        inform(fmt::format("warning: the target {} has covered different hardware: {}", each.target,
                           join(hardware, "; ")));
      }
    }
    if (targets.empty()) inform("the database has no full run yet");
    print_comparison(std::cout, targets, given.style());
  });
  return exit_status::ok;
}

}  // namespace

command compare_command() {
  std::vector<option> options = series_options();
  options.push_back(branch_option());
  options.push_back({"TARGET", arity::many, "", "Which, the baseline first (default: all)"});
  return {"compare",
          "Show the latest results, one column for each target",
          {"compare tk1 tx2 orin --metric total_time"},
          std::move(options),
          compare};
}

}  // namespace gpusweep
