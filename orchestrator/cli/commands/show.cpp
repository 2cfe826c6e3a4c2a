#include <iostream>

#include "cli/result_options.hpp"
#include "report/commands/claim_report.hpp"
#include "report/commands/run_report.hpp"

namespace gpusweep {
namespace {

exit_status show(workspace& here, const arguments& given) {
  const run_record run = chosen_run(here, given, run_detail::rounds);
  if (given.has("--environment")) {
    table rows{{"key", "value"}, {}};
    for (const auto& [key, value] : run.environment) rows.rows.push_back({key, value});
    print_table(std::cout, rows, given.style());
  } else if (given.has("--claims")) {
    print_table(std::cout, claim_rows(run.claims), given.style());
  } else {
    print_runs(std::cout, {&run, 1}, given.style());
  }
  return exit_status::ok;
}

}  // namespace

command show_command() {
  return {"show",
          "Print one run's results",
          {"show latest", "show orin@latest~1 --format csv"},
          {run_argument(),
           {"--claims", arity::flag, "", "Print a row for each claim and cell instead"},
           {"--environment", arity::flag, "", "Print the device and host facts instead"}},
          show};
}

}  // namespace gpusweep
