#include <fmt/format.h>
#include <unistd.h>
#include <iostream>

#include "base/quantity.hpp"
#include "base/system/interrupt.hpp"
#include "cli/experiment_options.hpp"
#include "engine/diagnose/program_diagnosis.hpp"
#include "report/commands/diagnosis_report.hpp"
#include "targets/transport.hpp"

namespace gpusweep {
namespace {

namespace fs = std::filesystem;

import_settings names_to_store(const arguments& given) {
  import_settings settings;
  settings.target = given.one("--as-target");
  settings.experiment = given.one("--as-experiment");
  return settings;
}

diagnosed_program chosen_program(workspace& here, const arguments& given, const target& where) {
  if (given.has("PROGRAM")) {
    refuse_beside(given, "a program after --", {"PATH", "--set", "--only", "--experiment"});
    if (std::error_code unreadable; fs::is_fifo("/proc/self/fd/0", unreadable))
      inform("the program can't read gpusweep's standard input, since that is a pipe and no file");
    return program_of_command(given.all("PROGRAM"), here.plugins(), where);
  }
  return program_of_experiments(experiments_of_that_name(here, given));
}

finished_diagnosis run_and_diagnose(workspace& here, const arguments& given) {
  diagnose_settings settings;
  settings.tries_changes = !given.has("--no-what-if");
  if (const auto rounds = given.integer("--rounds", 3, measure_settings::most_rounds))
    settings.rounds = static_cast<int>(*rounds);
  settings.duration = given.parsed("--duration", parse_duration);
  if (settings.duration && settings.duration->count() <= 0)
    throw input_error("--duration must be more than 0");
  settings.names = names_to_store(given);
  settings.notify = inform;
  const target where = chosen_target(here, given);
  const diagnosed_program program = chosen_program(here, given, where);
  defer_interrupts();
  return diagnose_program(program, where, settings);
}

finished_diagnosis read_and_diagnose(const arguments& given) {
  const std::string path = given.one("PATH");
  try {
    refuse_beside(given, "a trace has been recorded already, so it",
                  {"--target", "--duration", "--rounds", "--set", "--only", "--experiment"});
    return diagnose_file(path, names_to_store(given));
  } catch (const input_error& error) {
    if (access(path.c_str(), X_OK) != 0 || !fs::is_regular_file(path)) throw;
    throw input_error(fmt::format("{}. To run it, write `gpusweep diagnose -- {}`", error.what(),
                                  shell_quote(path)));
  }
}

exit_status diagnose_subject(workspace& here, const arguments& given) {
  const format style = given.style();
  if (!given.has("PATH") && !given.has("PROGRAM"))
    throw input_error("name a trace or an experiment's file, or a program after --");
  const bool runs_program = given.has("PROGRAM") || is_experiment_file(given.one("PATH"));
  finished_diagnosis made = runs_program ? run_and_diagnose(here, given) : read_and_diagnose(given);
  const std::string& device = made.run.info.device;
  print_note(std::cout, made.source + (device.empty() ? "" : ", on " + device), style);
  print_diagnosis(std::cout, made.found, style);
  std::cout.flush();
  if (!is_for_people(style))
    std::ranges::for_each(made.found.notes, [](auto& each) { inform(each); });
  const std::int64_t id = store_diagnosis(here.database_path(), std::move(made.run));
  inform(fmt::format("stored as run {}{}", id,
                     made.found.kernels.empty()
                         ? ""
                         : fmt::format("; `gpusweep timeline {}` writes its timeline", id)));
  throw_if_interrupted();
  return exit_status::ok;
}

}  // namespace

command diagnose_command() {
  return {
      "diagnose",
      "Say where a program's time goes, why, and what each fix would gain",
      {"diagnose -- ./app frame.png", "diagnose --duration 10s -- ./server",
       "diagnose app.yaml --only size=1024", "diagnose trace.json.gz --format json"},
      {{"PATH", arity::one, "",
        "An experiment of `plugin: command`, a trace of PyTorch's profiler, or a SQLite export of "
        "Nsight Systems"},
       {"PROGRAM", arity::rest, "", "After --: a program to run as it is, and its arguments"},
       {"--target", arity::one, "NAME", "Where the program runs (default: local)"},
       {"--no-what-if", arity::flag, "", "Don't run it again to measure what its fixes gain"},
       {"--rounds", arity::one, "N", "For those measurements (default: 4 to 8)"},
       {"--duration", arity::one, "TIME", "Stop the program after so long"},
       {"--set", arity::many, "K=V", "Replace an axis of the experiment; repeats"},
       {"--only", arity::many, "K=V", "Choose its cell; repeats"},
       {"--experiment", arity::one, "NAME", "Choose one of the file's experiments"},
       {"--as-target", arity::one, "NAME", "The target of the stored run (for a trace: trace)"},
       {"--as-experiment", arity::one, "NAME", "Its experiment (default: from the name)"}},
      diagnose_subject};
}

}  // namespace gpusweep
