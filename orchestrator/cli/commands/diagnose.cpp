#include <fmt/format.h>
#include <iostream>

#include "cli/command.hpp"
#include "engine/diagnose/diagnose_job.hpp"
#include "report/commands/diagnosis_report.hpp"

namespace gpusweep {
namespace {

exit_status diagnose_trace(workspace& here, const arguments& given) {
  const format style = given.style();
  import_settings settings;
  settings.target = given.one("--as-target");
  settings.experiment = given.one("--as-experiment");
  diagnosed_file made = diagnose_file(given.one("FILE"), settings);
  const std::string& device = made.run.info.device;
  print_note(std::cout, made.source + (device.empty() ? "" : ", on " + device), style);
  print_diagnosis(std::cout, made.found, style);
  std::cout.flush();
  if (!is_for_people(style))
    std::ranges::for_each(made.found.notes, [](auto& each) { inform(each); });
  const std::int64_t id = store_diagnosis(here.database_path(), std::move(made.run));
  inform(fmt::format("stored as run {0}; `gpusweep timeline {0}` writes its timeline", id));
  return exit_status::ok;
}

}  // namespace

command diagnose_command() {
  return {"diagnose",
          "Say where a traced program's time goes, why, and the most that each fix could win",
          {"diagnose trace.json.gz", "diagnose report.sqlite --format json"},
          {{"FILE", arity::required, "",
            "A trace of PyTorch's profiler, or a SQLite export of Nsight Systems"},
           {"--as-target", arity::one, "NAME", "The target of the stored run (default: trace)"},
           {"--as-experiment", arity::one, "NAME", "Its experiment (default: the file's name)"}},
          diagnose_trace};
}

}  // namespace gpusweep
