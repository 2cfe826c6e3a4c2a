#include <fmt/format.h>
#include <algorithm>

#include "analysis/history/history_line.hpp"
#include "base/system/files.hpp"
#include "cli/result_options.hpp"
#include "engine/report_page.hpp"
#include "engine/run/run_origin.hpp"
#include "store/database.hpp"
#include "store/reading/run_reader.hpp"

namespace gpusweep {
namespace {

void require_experiments(connection& db, const page_scope& scope) {
  if (scope.experiments.empty()) return;
  const std::vector<run_info> line = runs_on_line(list_runs(db), scope.branch);
  std::vector<std::string> known;
  for (const std::string& target : scope.targets.empty() ? list_targets(db) : scope.targets) {
    for (const newest_run& each : newest_runs(db, target, line)) known.push_back(each.experiment);
  }
  for (const std::string& name : scope.experiments) {
    if (std::ranges::count(known, name) > 0) continue;
    throw input_error(fmt::format("no complete run has the experiment {}{}", json_quote(name),
                                  suggest(name, known)));
  }
}

exit_status report(workspace& here, const arguments& given) {
  if (const std::string cause = why_no_report_page(); !cause.empty())
    throw environment_error(cause);
  page_scope scope;
  scope.nights = static_cast<int>(given.integer("--nights", 1, 100'000).value_or(scope.nights));
  scope.experiments = given.all("--experiment");
  connection db = open_existing(here.database_path());
  for (const std::string& name : given.all("--target"))
    scope.targets.push_back(resolve_target(db, name));
  scope.branch = line_to_show(db, given.one("--branch"));
  require_experiments(db, scope);

  const std::string file = given.has("--output") ? given.one("--output") : "report.html";

  write_whole(file, report_page(db, here.manifests(), scope, {}));
  inform("wrote " + file);
  return exit_status::ok;
}

}  // namespace

command report_command() {
  return {"report",
          "Write the latest results, their history and their findings as one HTML page",
          {"report -o report.html", "report -o orin.html --target orin --nights 365"},
          {{"-o,--output", arity::one, "FILE", "Where to write it (default: report.html)"},
           {"--nights", arity::one, "N", "How far back the history goes (default: 90)"},
           {"--target", arity::many, "NAME", "Only this target; repeats"},
           {"--experiment", arity::many, "NAME", "Only this experiment; repeats"},
           branch_option()},
          report};
}

}  // namespace gpusweep
