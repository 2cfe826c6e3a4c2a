#include <iostream>

#include "analysis/history/history_line.hpp"
#include "base/quantity.hpp"
#include "cli/result_options.hpp"
#include "engine/run/run_origin.hpp"
#include "report/commands/history_report.hpp"
#include "store/database.hpp"
#include "store/reading/history_reader.hpp"
#include "store/reading/run_reader.hpp"

namespace gpusweep {
namespace {

exit_status history(workspace& here, const arguments& given) {
  const auto margin = given.parsed("--margin", parse_fraction);
  connection db = open_existing(here.database_path());
  db.read([&] {
    const auto all =
        list_series(db, given.has("--target") ? resolve_target(db, given.one("--target")) : "");
    const std::set<std::int64_t> chosen = choose_series(here, given, all);
    history_reader reader(db, runs_on_line(list_runs(db), line_to_show(db, given.one("--branch"))));
    history_report report(std::cout, given.has("--changes"), given.style());
    for (const series_info& series : all) {
      if (!chosen.contains(series.id)) continue;
      series_history values = reader.read(series);
      values.margin = margin.value_or(values.margin);
      report.add(values);
    }
    report.finish();
  });
  return exit_status::ok;
}

}  // namespace

command history_command() {
  std::vector<option> options = series_options();
  options.insert(options.end(), {{"--target", arity::one, "NAME", "Only this target"},
                                 branch_option(),
                                 {"--changes", arity::flag, "", "List only the change points"},
                                 {"--margin", arity::one, "SHARE",
                                  "The smallest change, instead of each experiment's own"}});
  return {"history",
          "Show each cell over time, and when it changed",
          {"history --target orin --only kernel=fma", "history --changes --format json"},
          std::move(options),
          history};
}

}  // namespace gpusweep
