#include <fmt/format.h>
#include <iostream>

#include "base/system/interrupt.hpp"
#include "cli/experiment_options.hpp"
#include "engine/nightly/nightly_job.hpp"
#include "report/commands/night_report.hpp"

namespace gpusweep {
namespace {

exit_status nightly(workspace& here, const arguments& given) {
  if (given.has("--directory")) {
    std::error_code error;
    std::filesystem::current_path(given.one("--directory"), error);
    if (error)
      throw input_error(
          fmt::format("--directory: {}: {}", given.one("--directory"), error.message()));
  }
  defer_interrupts();
  const night tonight =
      run_nightly_job(here, {[&] { return named_experiments(here, given); }, given.all("--target"),
                             given.has("--label") ? given.one("--label") : "nightly",
                             given.one("--reports"), given.has("--pull"), given.has("--deploy")});
  print_night(std::cout, tonight, given.style());
  return tonight.status();
}

}  // namespace

command nightly_command() {
  return {"nightly",
          "Measure on every target, judge against history, and report what changed",
          {"nightly", "nightly --pull --deploy --target orin"},
          {path_option(),
           {"--target", arity::many, "NAME", "Instead of gpusweep.yaml's targets; repeats"},
           {"--pull", arity::flag, "", "First fast-forward the experiments' repository"},
           {"--deploy", arity::flag, "", "Deploy to targets that need it"},
           {"--label", arity::one, "TEXT", "For the runs (default: nightly)"},
           {"--reports", arity::one, "DIR",
            "Where nightly.md, nightly.xml and report.html go (default: reports)"},
           {"--directory", arity::one, "DIR", "Start as if in this directory"}},
          nightly};
}

}  // namespace gpusweep
