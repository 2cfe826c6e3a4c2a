#include "engine/diagnose/program_diagnosis.hpp"

#include <fmt/format.h>

#include "engine/diagnose/program_runs.hpp"
#include "engine/target_programs.hpp"
#include "experiment/subjects/program/command_section.hpp"
#include "model/secrets/secrets.hpp"

namespace gpusweep {
namespace {

namespace fs = std::filesystem;
using protocol::execution_end;

constexpr const char* empty_input_note =
    "Its standard input was empty. If it reads one, redirect gpusweep's from a file, or diagnose "
    "`sh -c 'PROGRAM <FILE'`.";

bool has_work(const own_recording& recorded) {
  return std::ranges::any_of(recorded.file.recorded.events, &trace_event::is_work);
}

// CUPTI is missing, or refuses, or the program's own profiler has taken the records.
bool has_lost_trace(const own_recording& recorded) {
  return !recorded.refusal.empty() && !has_work(recorded);
}

// Unless its calls were counted beside the tracer, that takes another execution.
diagnosis without_trace(program_runs& runs, const diagnose_settings& settings,
                        own_recording& recorded) {
  const std::string lack = "There is no trace, since " + recorded.refusal;
  if (!recorded.is_counted && settings.tries_changes && recorded.end == execution_end::succeeded) {
    settings.notify("there is no trace; running the program again to count its calls");
    recorded = runs.record(program_runs::instrument::calls, settings.duration);
  }
  recorded.lacks.clear();
  diagnosis found;
  found.has_trace = false;
  found.calls = recorded.calls;
  found.notes = {lack + (recorded.is_counted
                             ? ". So this is only what the host's calls show."
                             : ". Counting its calls would take another execution.")};
  return found;
}

std::vector<std::string> notes_on_execution(const own_recording& recorded, bool has_used_gpu,
                                            bool has_input) {
  std::vector<std::string> notes;
  if (recorded.end == execution_end::failed) {
    notes.push_back(
        fmt::format("The program failed, so this is only what it did until then: it {}.",
                    masked_output(recorded.failure)));
  }
  if (recorded.end == execution_end::stopped)
    notes.emplace_back("The program was stopped, so this is only what it did until then.");
  if (!has_used_gpu) {
    notes.emplace_back(recorded.traced_processes > 0
                           ? "The program started CUDA, but no kernel and no copy was recorded."
                           : "The program never used CUDA. A process isn't seen if it has another "
                             "environment, as under sudo or in a container, and one that is left "
                             "in the background is killed as the program ends.");
  }
  if (!has_input && (recorded.end == execution_end::failed || !has_used_gpu))
    notes.emplace_back(empty_input_note);
  notes.insert(notes.end(), recorded.lacks.begin(), recorded.lacks.end());
  return notes;
}

void advise_on_places(diagnosis& found) {
  if (found.findings.empty() || found.findings.front().place.find("+0x") == std::string::npos)
    return;
  found.notes.emplace_back(
      found.findings.front().place.find(" in libtorch") != std::string::npos
          ? "For the script's own line, record it with PyTorch's profiler and with_stack=True, and "
            "diagnose that file."
          : "For a call's file and line, build the program with -g, which doesn't slow it. The "
            "target then needs addr2line, from binutils.");
}

void measure_gains(program_runs& runs, const own_recording& recorded,
                   const diagnose_settings& settings, diagnosis& found) {
  const std::vector<protocol::change> changes = changes_to_try(found);
  if (changes.empty() || !settings.tries_changes || !runs.can_change()) return;
  if (recorded.end != execution_end::succeeded) {
    found.notes.emplace_back("No change was tried, since that needs a program that ends well.");
    return;
  }
  const int rounds = settings.rounds.value_or(program_runs::usual_rounds_for(changes.size()));
  const auto names =
      transformed(changes, [](auto each) -> std::string { return name_of_change(each); });
  settings.notify(fmt::format("trying {}, which runs the program up to {} more times",
                              join(names, ", "),
                              program_runs::executions_for(changes.size(), rounds)));
  try {
    add_gains(found,
              runs.try_changes(changes, rounds, std::chrono::nanoseconds(recorded.file.end_ns)));
  } catch (const interrupted_error&) {
    found.notes.emplace_back("No gain was measured, since that was interrupted.");
  } catch (const environment_error& error) {
    found.notes.push_back(fmt::format("No gain was measured: {}.", error.what()));
  }
}

// Every execution reads the file anew, which a pipe or a terminal doesn't allow.
std::optional<fs::path> file_of_input() {
  std::error_code unreadable;
  const fs::path path = fs::canonical("/proc/self/fd/0", unreadable);
  return fs::is_regular_file(path, unreadable) ? std::optional(path) : std::nullopt;
}

}  // namespace

diagnosed_program program_of_command(const std::vector<std::string>& words,
                                     const plugin_catalog& plugins, const target& where) {
  const bool is_here = where.ssh.empty();
  const std::optional<fs::path> input = is_here ? file_of_input() : std::nullopt;
  std::vector<std::string> command;
  if (input) command = {"sh", "-c", R"(exec "$@" <"$0")", input->string()};
  command.insert(command.end(), words.begin(), words.end());
  const manifest_ptr plugin =
      program_in_place(*plugins.named("command"), command, is_here ? fs::current_path() : ".");
  const auto shown = transformed(words, [](const std::string& each) { return shell_quote(each); });
  return {fs::path(words.front()).filename(),
          masked(join(shown, " ")),
          plugin,
          make_cell(*plugin, {}),
          {},
          input.has_value()};
}

diagnosed_program program_of_experiments(const std::vector<experiment>& experiments) {
  std::vector<diagnosed_program> all;
  for (const experiment& each : experiments) {
    if (!each.plugin->takes_program) continue;
    const bool has_unchanged = std::ranges::any_of(each.cells, is_as_written);
    for (const cell& one : each.cells) {
      if (has_unchanged && !is_as_written(one)) continue;
      all.push_back({each.info.name + (one.key == "default" ? "" : " " + one.key), each.info.path,
                     each.plugin, one, each.info.measure, true});
    }
  }
  if (all.empty()) {
    throw input_error(
        "only an experiment of `plugin: command` has a program to diagnose; for kernels, use "
        "`gpusweep run` and `gpusweep explain`");
  }
  if (all.size() > 1) {
    throw input_error(fmt::format(
        "that is {}; choose one with --only or --experiment, from those that `plan` lists",
        counted(all.size(), "cell")));
  }
  return all.front();
}

finished_diagnosis diagnose_program(const diagnosed_program& program, const target& where,
                                    diagnose_settings settings) {
  const std::vector<manifest_ptr> plugins{program.plugin};
  fact_map facts;
  target_connection connected(where, programs_of(where, plugins), {std::nullopt, settings.notify},
                              [&](const fact_map& of_device) { facts = of_device; });
  program_runs runs(connected, program.plugin, program.which, program.measure);
  settings.notify(fmt::format(
      "recording {} on {}; Ctrl-C ends that early{}", program.name, where.name,
      settings.tries_changes
          ? ". To measure its fixes, it will then run several times more, unless you pass "
            "--no-what-if"
          : ""));
  own_recording recorded = runs.record(program_runs::instrument::trace, settings.duration);
  if (recorded.end == execution_end::never_started) {
    throw input_error(
        fmt::format("{} can't be started on {}: {}", program.source, where.name, recorded.failure));
  }
  diagnosed_trace diagnosed;
  diagnosis& found = diagnosed.found;
  if (has_lost_trace(recorded)) found = without_trace(runs, settings, recorded);
  recorded.file.facts = facts;
  if (found.has_trace) diagnosed = diagnosis_of(recorded.file);
  if (found.has_trace && !has_work(recorded)) found.notes.clear();
  const bool may_have_used_gpu =
      has_work(recorded) || !found.calls.empty() || (!found.has_trace && !recorded.is_counted);
  const std::vector<std::string> notes =
      notes_on_execution(recorded, may_have_used_gpu, program.has_input);
  found.notes.insert(found.notes.begin(), notes.begin(), notes.end());
  advise_on_places(found);
  measure_gains(runs, recorded, settings, found);

  if (settings.names.target.empty()) settings.names.target = where.name;
  // An experiment of the same name has untraced times, which mustn't share a history with these.
  if (settings.names.experiment.empty()) settings.names.experiment = "diagnose " + program.name;
  run_record run = run_of_diagnosis(recorded.file, diagnosed, program.source, settings.names);
  run.info.source = run_source::measured;
  run.info.hardware = hardware_of(facts);
  run.info.power_mode = fact_or_empty(facts, "power_mode");
  run.is_from_other_tool = false;
  return {std::move(found), program.source, std::move(run)};
}

}  // namespace gpusweep
