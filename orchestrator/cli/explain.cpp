#include "explain/explain.hpp"

#include <iostream>

#include "cli/command.hpp"
#include "report/explanation_report.hpp"
#include "store/database.hpp"
#include "store/run_reader.hpp"

namespace gpusweep {
namespace {

exit_status explain_run(context& shared, const arguments& given) {
  connection db = open_existing(shared.database_path());
  const std::int64_t id = resolve_run(db, given.has("RUN") ? given.one("RUN") : "latest");
  const run_record run = load_run(db, id, run_detail::everything);
  print_explanation(std::cout, run, explain(run), shared.style());
  return exit_status::ok;
}

}  // namespace

command explain_command() {
  return {"explain",
          "Say why a run's figures are what they are, and what to change",
          {"explain latest", "explain orin@latest --format json"},
          {{"RUN", arity::one, "",
            "An id, a label, latest (the default) or latest~N; TARGET@ may go in front"}},
          explain_run};
}

}  // namespace gpusweep
