
#include <iostream>

#include "cli/result_options.hpp"
#include "report/commands/explanation_report.hpp"

namespace gpusweep {
namespace {

exit_status explain_run(workspace& here, const arguments& given) {
  const run_record run = chosen_run(here, given, run_detail::everything);
  print_explanation(std::cout, run, explain(run, here.manifests()), given.style());
  return exit_status::ok;
}

}  // namespace

command explain_command() {
  return {"explain",
          "Say why a run's figures are what they are, and what to change",
          {"explain latest", "explain orin@latest --format json"},
          {run_argument()},
          explain_run};
}

}  // namespace gpusweep
